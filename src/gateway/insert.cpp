#include "gateway/insert.hpp"

#include <utility>

#include "gateway/format_settings.hpp"
#include "insert/plan.hpp"

namespace colwire::gateway {
namespace {

/// What was read along with the statement, and then the rest of the body.
class InsertData final : public Source {
 public:
  InsertData(QueryRequest& request, std::uint64_t& count)
      : first_(request.data), rest_(request.more_data.get()), count_(&count) {}

  std::string_view read() override {
    const std::string_view bytes = first_.empty() && rest_ != nullptr ? rest_->read() : std::exchange(first_, {});
    *count_ += bytes.size();
    return bytes;
  }

  std::string name() const override { return "the INSERT's data"; }

 private:
  std::string_view first_;
  Source* rest_;
  std::uint64_t* count_;
};

}  // namespace

Progress stream_insert(const Client& client, QueryRequest& request, Response& response, const Limits& limits) {
  formats::InputOptions input = input_options(request, request.statement.format);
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

  inserting::Plan plan = inserting::Plan::for_statement(client, request.sql, {.query = std::move(options)});
  plan.on_batch = [&](std::uint64_t rows) {
    progress.read_rows = rows;
    response.report(progress);
  };
  const auto open = [&](formats::InputOptions reading) {
    return formats::open(std::make_unique<InsertData>(request, progress.read_bytes), std::move(reading));
  };
  plan.send(open, std::move(input), {});

  // Not every server counts the rows that it is sent.
  Progress total = plan.progress();
  total.read_rows = std::max(total.read_rows, progress.read_rows);
  total.read_bytes = std::max(total.read_bytes, progress.read_bytes);
  total.written_rows = std::max(total.written_rows, progress.read_rows);
  total.written_bytes = std::max(total.written_bytes, inserted_bytes);
  return total;
}

}  // namespace colwire::gateway
