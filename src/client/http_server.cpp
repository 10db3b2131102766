#include "client/http_server.hpp"

#include <colwire/view.hpp>

#include <utility>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "client/attempt.hpp"
#include "types/type_name.hpp"

namespace colwire::client {
namespace {

// It changes no setting, so that any user may run it on any version.
constexpr std::string_view introduction =
    "SELECT version() AS version, timezone() AS timezone, name, value FROM system.settings WHERE name IN "
    "('readonly', 'extremes', 'framing_output_format', 'output_format_tsv_crlf_end_of_line', "
    "'date_time_output_format', 'format_tsv_null_representation', 'input_format_native_allow_types_conversion', "
    "'http_headers_progress_interval_ms')";

std::string text_at(const Block& block, std::string_view column, std::size_t row) {
  return std::string(block.column(column).as<std::string_view>()[row]);
}

}  // namespace

HttpServer::HttpServer(const Destination& destination, const Job& job)
    : options_(destination.options),
      channel_(destination, job),
      info_{destination.endpoint},
      compresses_(options_->compression != Compression::none) {
  if (const Assignment* profile = job.kept->find("profile")) profile_argument["profile"] = profile->text;
}

Task<HttpServer::Answer> HttpServer::ask(std::string_view sql, Settings arguments, Deadline patience, Watch& watch) {
  return ask({.arguments = std::move(arguments), .body = std::string(sql)}, patience, watch);
}

Task<HttpServer::Answer> HttpServer::ask(HttpRequest request, Deadline patience, Watch& watch) {
  const bool compressed = request.arguments.contains("compress");
  request.arguments["default_format"] = "Native";
  request.repeatable = true;
  co_await channel_.start(std::move(request), watch);
  Job job{Statement(""), {}, {}};
  HttpResponse response(channel_, job, watch, patience, compressed, options_->limits);
  const std::unique_ptr<HttpBlocks> blocks = native_blocks(decoding());
  Answer answer;
  while (true) {
    std::optional<Block> block = co_await response.next_block(*blocks);
    if (!block) break;
    answer.blocks.push_back(std::move(*block));
  }
  answer.timezone = job.info->timezone;
  co_return answer;
}

// Over TCP the server itself tries the certificate first, and then the password.
Task<> HttpServer::introduce(Deadline patience, Watch& watch) {
  const std::optional<Error> error = co_await attempt(read_introduction(patience, watch));
  if (!error) co_return;
  if (error->code() != ErrorCode::server || !channel_.logs_in_by_certificate()) throw Error(*error);
  channel_.log_in_by_password();
  co_await read_introduction(patience, watch);
}

Task<> HttpServer::read_introduction(Deadline patience, Watch& watch) {
  Answer answer;
  Settings arguments = profile_argument;
  if (compresses_) arguments["compress"] = "1";
  do {
    arguments["query_id"] = random_id();
    answer = co_await ask(introduction, arguments, patience, watch);
    // Asked to compress a small result, 18.16 answers with status 200 and no bytes, as if it were empty.
  } while (answer.blocks.empty() && arguments.erase("compress") != 0);
  compresses_ = arguments.contains("compress");
  for (const Block& block : answer.blocks) {
    for (std::size_t row = 0; row < block.rows(); ++row) {
      info_.version = text_at(block, "version", row);
      info_.timezone = text_at(block, "timezone", row);
      profile_[text_at(block, "name", row)] = text_at(block, "value", row);
    }
  }
  if (info_.version.empty()) fail(ErrorCode::io, "expected an answer from ClickHouse, found an empty one");
  info_.display_name = channel_.header("x-clickhouse-server-display-name").value_or("");
  info_.framing = options_->framing && may_set("framing_output_format");
  const std::string& id = arguments["query_id"];
  is_filtered_ = channel_.header("x-clickhouse-query-id").value_or(id) != id;
}

std::string HttpServer::own_setting(const std::string& name) const {
  const auto found = profile_.find(name);
  return found != profile_.end() ? found->second : "0";
}

bool HttpServer::may_set(const std::string& name) const {
  return profile_.contains(name) && own_setting("readonly") != "1";
}

Task<std::vector<std::string>> HttpServer::dropped(const Settings& arguments, Deadline patience, Watch& watch) {
  std::string sql = "SELECT name, value, changed FROM system.settings WHERE name IN (''";
  for (const auto& argument : arguments) sql += ", " + quote_text(argument.first);
  sql += ')';
  const Answer with = co_await ask(sql, arguments, patience, watch);
  const Answer without = co_await ask(sql, profile_argument, patience, watch);
  // The server spells some values its own way, so one that differs from ours has not always been dropped.
  const auto shown = [](const Answer& answer) {
    std::map<std::string, std::pair<std::string, bool>> rows;
    for (const Block& block : answer.blocks) {
      for (std::size_t row = 0; row < block.rows(); ++row) {
        rows[text_at(block, "name", row)] = {text_at(block, "value", row), block.column("changed").at(row).get<bool>()};
      }
    }
    return rows;
  };
  auto usual = shown(without);
  std::vector<std::string> names;
  for (const auto& [name, state] : shown(with)) {
    const std::string& wanted = arguments.at(name);
    const bool is_met = state.first == wanted || (parse_flag(wanted) && parse_flag(wanted) == parse_flag(state.first));
    if (!is_met && state == usual[name]) names.push_back(name);
  }
  co_return names;
}

}  // namespace colwire::client
