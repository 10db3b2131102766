#include "insert/deduplication.hpp"

#include <fmt/core.h>

#include <optional>
#include <tuple>
#include <utility>

#include "base/split.hpp"
#include "types/sql_tokens.hpp"

namespace colwire::inserting {
namespace {

using Reach = Deduplication::Reach;

/// The rest of a CREATE TABLE, from the name of its engine on. Empty for a view.
Tokens from_engine(std::string_view statement) {
  Tokens tokens(statement);
  if (!tokens.accept("CREATE") || !tokens.accept("TABLE")) return Tokens("");
  while (!tokens.peek().empty() && !(tokens.next_group() == "ENGINE" && tokens.accept("="))) {
  }
  return tokens;
}

std::optional<std::string> table_setting(Tokens tokens, std::string_view name) {
  while (!tokens.peek().empty()) {
    if (tokens.next_group() != name || !tokens.accept("=")) continue;
    const std::string_view value = tokens.next();
    return string_in(value).value_or(std::string(value));
  }
  return std::nullopt;
}

/// A server's configuration can set these for all of its tables. Nothing if the user may not see that.
std::optional<std::string> server_default(const Questions& questions, bool replicated, std::string_view name) try {
  const Questions::Rows rows = questions.ask(fmt::format(
      "SELECT value FROM system.{}merge_tree_settings WHERE name = '{}'", replicated ? "replicated_" : "", name));
  return rows.empty() ? std::nullopt : std::optional(rows.front().front());
} catch (const Error& error) {
  if (error.code() != ErrorCode::server || error.transient()) throw;
  return std::nullopt;
}

std::pair<Reach, std::string> reach_of(const Questions& questions, const std::string& table) try {
  const std::string statement = questions.ask("SHOW CREATE TABLE " + table).at(0).at(0);
  const Tokens definition = from_engine(statement);
  const std::string_view engine = definition.peek();
  if (!engine.ends_with("MergeTree")) {
    return {Reach::none,
            "only a MergeTree table with a non_replicated_deduplication_window, or a replicated one, deduplicates"};
  }
  const bool replicated = engine.starts_with("Replicated") || engine.starts_with("Shared");
  const std::string name = fmt::format("{}replicated_deduplication_window", replicated ? "" : "non_");
  std::optional<std::string> window = table_setting(definition, name);
  if (!window) window = server_default(questions, replicated, name);
  const bool is_open = window ? parse_number<std::uint64_t>(*window).value_or(0) != 0 : replicated;
  if (is_open) return {replicated ? Reach::replicas : Reach::one_server, ""};
  return {Reach::none,
          fmt::format("the table would deduplicate after ALTER TABLE {} MODIFY SETTING {} = 1000", table, name)};
} catch (const Error& error) {
  if (error.code() != ErrorCode::server || error.transient()) throw;
  return {Reach::none, "whether the table deduplicates is not known, since SHOW CREATE TABLE is refused"};
}

}  // namespace

Deduplication Deduplication::of(const Questions& questions, const std::string& table) {
  // Another host of the pool, or a later SET, may differ from this answer. Every server that takes tokens knows these.
  const Settings always{{"async_insert", "0"},
                        {"async_insert_max_data_size", "1"},  // A table's own `async_insert` overrides the query's.
                        {"insert_deduplicate", "1"}};
  Settings wanted{{"deduplicate_insert", "enable"},
                  {"deduplicate_insert_select", "enable_when_possible"},
                  {"input_format_connection_handling", "0"}};  // It would store the start of a cut batch.
  wanted.insert(always.begin(), always.end());
  std::string sql =
      fmt::format("SELECT name, value, currentDatabase() FROM system.settings WHERE name IN ('{}'", token_setting);
  for (const auto& setting : wanted) sql += fmt::format(", '{}'", setting.first);

  Deduplication found;
  for (const std::vector<std::string>& row : questions.ask(sql + ')')) {
    const std::string& name = row[0];
    found.database = row[2];
    found.takes_token |= name == token_setting;
    if (name == token_setting) continue;
    if (always.contains(name) || row[1] != wanted.at(name)) found.settings[name] = wanted.at(name);
  }
  found.why_not = fmt::format("this server has no {}", token_setting);
  if (found.takes_token) std::tie(found.reach, found.why_not) = reach_of(questions, table);
  return found;
}

}  // namespace colwire::inserting
