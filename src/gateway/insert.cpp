#include "gateway/insert.hpp"

#include <utility>

#include "client/quoting.hpp"
#include "gateway/format_settings.hpp"
#include "gateway/sql.hpp"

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

// `old_list` is a part of `sql`.
std::string with_columns(const std::string& sql, std::string_view old_list, const Schema& schema) {
  std::vector<std::string> names;
  for (const Field& field : schema) names.push_back(field.name);
  return std::string(sql).replace(old_list.data() - sql.data(), old_list.size(), client::column_list(names));
}

}  // namespace

Progress stream_insert(const Client& client, QueryRequest& request, Response& response, const Limits& limits) {
  formats::InputOptions input = input_options(request);
  input.limits = limits;
  Progress progress;
  std::uint64_t inserted_bytes = 0;
  QueryOptions options = request.options;
  options.on_profile_events = [&](const ProfileEvents& events) {
    for (const ProfileEvent& event : events) {
      inserted_bytes += event.name == "InsertedBytes" && event.thread_id == 0 ? event.value : 0;
    }
    if (request.options.on_profile_events) request.options.on_profile_events(events);
  };
  const auto start = [&](const std::string& sql) { return std::get<Insert>(client.run(sql, options)); };

  // Over TCP the server computes defaults only for columns that the statement leaves out. So the data is
  // looked at first, and the statement is given the columns that it has.
  std::optional<Insert> insert;
  const std::optional<InsertTarget> target = request.statement.reads_input ? std::nullopt : insert_target(request.sql);
  const bool all_columns = target && target->columns.empty();
  if (all_columns || (target && !input.format->is_binary())) {
    TableInfo info = client.describe(target->table, {.settings = request.options.settings,
                                                     .login = request.options.login,
                                                     .on_start = request.options.on_start,
                                                     .on_wait = request.options.on_wait});
    input.structure = info.schema;
    input.timezone = info.timezone;
    input.optional_columns = std::move(info.with_default);
  }
  const bool has_defaults = !input.optional_columns.empty();
  if (!all_columns) {
    input.structure = insert.emplace(start(request.sql)).schema();
    input.timezone = insert->info().timezone;
  }
  if (std::string zone = request.text("session_timezone"); !zone.empty()) input.timezone = std::move(zone);

  Reader reader = formats::open(std::make_unique<InsertData>(request, progress.read_bytes), std::move(input));
  std::optional<Block> block = reader.next();
  if (insert && has_defaults && block && block->schema().size() < insert->schema().size()) {
    insert->finish();  // With no rows.
    insert.reset();
  }
  if (!insert) insert.emplace(start(block ? with_columns(request.sql, target->columns, block->schema()) : request.sql));
  for (; block; block = reader.next()) {
    insert->write(match_columns(*block, insert->schema()));
    progress.read_rows += block->rows();
    response.report(progress);
  }
  insert->finish();

  // Not every server counts the rows that it is sent.
  Progress total = insert->info().progress;
  total.read_rows = std::max(total.read_rows, progress.read_rows);
  total.read_bytes = std::max(total.read_bytes, progress.read_bytes);
  total.written_rows = std::max(total.written_rows, progress.read_rows);
  total.written_bytes = std::max(total.written_bytes, inserted_bytes);
  return total;
}

}  // namespace colwire::gateway
