#include "gateway/insert.hpp"

#include <utility>

#include "client/internals.hpp"
#include "gateway/format_settings.hpp"
#include "gateway/spool.hpp"
#include "insert/plan.hpp"

namespace colwire::gateway {
namespace {

// From about 21.11. Older servers ignore the data in an INSERT's text, and wait for blocks.
constexpr std::uint64_t revision_with_inline_data = 54451;

// A server reads no longer string, and so no longer query.
constexpr std::uint64_t longest_query_bytes = std::uint64_t{1} << 30;

bool server_can_parse(const Client& client, const QueryRequest& request) {
  if (request.statement.reads_input || request.flag("input_format_native_decode_types_in_binary_format")) return false;
  return client.server(request.options).revision >= revision_with_inline_data;
}

/// Moves the rest of the body into `held`, until the whole statement has more than `most` bytes. True if it all fits.
bool hold_rest(QueryRequest& request, Spool& held, std::uint64_t most) {
  if (request.more_data && request.body_bytes > most) return false;
  while (request.more_data) {
    if (request.sql.size() + request.data.size() + held.size() > most) return false;
    const std::string_view bytes = request.more_data->read();
    held.write(bytes);
    if (bytes.empty()) request.more_data.reset();
  }
  return true;
}

/// What was read along with the statement, then what has been held, and then the rest of the body.
class InsertData final : public Source {
 public:
  InsertData(QueryRequest& request, Spool& held, std::uint64_t& count)
      : first_(request.data), held_(&held), rest_(request.more_data.get()), count_(&count) {}

  std::string_view read() override {
    std::string_view bytes = std::exchange(first_, {});
    if (bytes.empty()) bytes = held_->read();
    if (bytes.empty() && rest_ != nullptr) bytes = rest_->read();
    *count_ += bytes.size();
    return bytes;
  }

  std::string name() const override { return "the INSERT's data"; }

 private:
  std::string_view first_;
  Spool* held_;
  Source* rest_;
  std::uint64_t* count_;
};

Progress stream_insert(const Client& client, QueryRequest& request, Spool& held, Response& response,
                       const Limits& limits) {
  formats::InputOptions input = input_options(request.settings, request.statement.format);
  input.limits = limits;
  if (input.format->family == formats::Family::native) {
    input.native.server_version = client.server(request.options).version;  // Clients go by the version that they see.
  }
  Progress progress;
  std::uint64_t inserted_bytes = 0;
  QueryOptions options = request.options;
  options.on_profile_events = [&](const ProfileEvents& events) {
    for (const ProfileEvent& event : events) {
      inserted_bytes += event.name == "InsertedBytes" && event.thread_id == 0 ? event.value : 0;
    }
    if (request.options.on_profile_events) request.options.on_profile_events(events);
  };
  input.timezone = request.text("session_timezone");

  const auto on_rows = [&](std::uint64_t sent, std::uint64_t /*confirmed*/) {
    if (std::exchange(progress.read_rows, sent) < sent) response.report(progress);
  };
  inserting::Plan plan =
      inserting::Plan::for_statement(client, request.sql, {.query = std::move(options), .on_rows = on_rows});
  const locations::InputFile body{
      "", [&](bool /*may_map*/) { return std::make_unique<InsertData>(request, held, progress.read_bytes); }};
  plan.send({&body, 1}, input);

  // Not every server counts the rows that it is sent.
  Progress total = plan.progress();
  total.read_rows = std::max(total.read_rows, progress.read_rows);
  total.read_bytes = std::max(total.read_bytes, progress.read_bytes);
  total.written_rows = std::max(total.written_rows, progress.read_rows);
  total.written_bytes = std::max(total.written_bytes, inserted_bytes);
  return total;
}

}  // namespace

Progress run_insert(const Client& client, QueryRequest& request, Response& response, const Options& gateway) {
  Spool held;
  const std::uint64_t most = std::min(gateway.max_held_insert_bytes, longest_query_bytes);
  const bool is_whole = server_can_parse(client, request) && hold_rest(request, held, most);
  const bool is_empty = request.statement.wants_rows && held.size() == 0;  // Then the server would wait for blocks.
  if (!is_whole || is_empty) return stream_insert(client, request, held, response, gateway.limits);
  const std::string start = request.sql + request.data;
  return detail::ClientInternals::execute_long(client, start, held, held.size(), request.options).progress;
}

}  // namespace colwire::gateway
