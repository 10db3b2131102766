#include "insert/deduplication.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/split.hpp"
#include "types/sql_tokens.hpp"
#include "types/type_name.hpp"

namespace colwire::inserting {
namespace {

using Reach = Deduplication::Reach;

constexpr const char* views_setting = "deduplicate_blocks_in_dependent_materialized_views";
// Without it, 24.5 drops the rows of the second of two views that write to one table.
constexpr const char* token_for_each_view = "update_insert_deduplication_token_in_dependent_materialized_views";

struct TableName {
  /// Takes `database.name`.
  static TableName from(Tokens& tokens) {
    std::string database = name_in(tokens.next()).value_or("");
    tokens.accept(".");
    return {std::move(database), name_in(tokens.next()).value_or("")};
  }

  std::string quoted() const { return quote_text(database, '`') + '.' + quote_text(name, '`'); }

  std::string select(std::string_view columns) const {
    return fmt::format("SELECT {} FROM system.tables WHERE database = {} AND name = {}", columns, quote_text(database),
                       quote_text(name));
  }

  std::string database;
  std::string name;
};

/// The rest of a CREATE TABLE, from the name of its engine on.
Tokens from_engine(Tokens tokens) {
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

/// Follows a batch into its table, and on through materialized views. It is stored once only if all of them see to it.
class Survey {
 public:
  Survey(const Questions& questions, bool views_deduplicate, Deduplication& found)
      : questions_(questions), views_deduplicate_(views_deduplicate), found_(found) {}

  void visit_table(const std::string& table) try {
    if (!seen_.insert(table).second) return;
    const std::string statement = definition_of(table);
    Tokens tokens(statement);
    if (!tokens.accept("CREATE") || !tokens.accept("TABLE")) return other_engine(table);
    const TableName name = TableName::from(tokens);
    const Tokens engine = from_engine(tokens);
    if (!engine.peek().ends_with("MergeTree")) return other_engine(table);
    check_window(table, engine);
    visit_views_of(name);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::server || error.transient()) throw;
    found_.is_only_store = false;
    rule_out(
        fmt::format("whether {} and its views deduplicate is not known, since SHOW CREATE TABLE is refused", table));
  }

 private:
  std::string definition_of(const std::string& table) const {
    return questions_.ask("SHOW CREATE TABLE " + table).at(0).at(0);
  }

  void rule_out(std::string why) {
    if (std::exchange(found_.reach, Reach::none) != Reach::none) found_.why_not = std::move(why);
  }

  void other_engine(const std::string& table) {
    found_.is_only_store = false;
    rule_out(fmt::format(
        "{} is neither a MergeTree table with a non_replicated_deduplication_window nor a replicated one", table));
  }

  void check_window(const std::string& table, Tokens engine) {
    const bool replicated = engine.peek().starts_with("Replicated") || engine.peek().starts_with("Shared");
    const std::string name = fmt::format("{}replicated_deduplication_window", replicated ? "" : "non_");
    std::optional<std::string> window = table_setting(engine, name);
    if (!window) window = server_default(questions_, replicated, name);
    const bool is_open = window ? parse_number<std::uint64_t>(*window).value_or(0) != 0 : replicated;
    if (!is_open) {
      rule_out(fmt::format("the table would deduplicate after ALTER TABLE {} MODIFY SETTING {} = 1000", table, name));
    } else if (!replicated) {
      found_.reach = std::min(found_.reach, Reach::one_server);
    }
  }

  void visit_views_of(const TableName& source) {
    const std::string sql = fmt::format("SELECT d, t FROM ({}) ARRAY JOIN d, t",
                                        source.select("dependencies_database AS d, dependencies_table AS t"));
    for (const std::vector<std::string>& row : questions_.ask(sql)) {
      found_.is_only_store = false;
      const TableName view{row[0], row[1]};
      if (!views_deduplicate_) {
        rule_out(
            fmt::format("the view {} would get it again without the setting {} = 1", view.quoted(), views_setting));
      }
      if (found_.reach == Reach::none) return;
      if (seen_.insert(view.quoted()).second) visit_view(view);
    }
  }

  void visit_view(const TableName& view) {
    const std::string statement = definition_of(view.quoted());
    Tokens tokens(statement);
    if (!tokens.accept("CREATE") || !tokens.accept("MATERIALIZED") || !tokens.accept("VIEW")) {
      return other_engine(view.quoted());
    }
    TableName::from(tokens);
    if (tokens.accept("TO")) {
      visit_table(TableName::from(tokens).quoted());
    } else {
      const std::string uuid = questions_.ask(view.select("toString(any(uuid))")).at(0).at(0);
      visit_table(TableName{view.database, ".inner_id." + uuid}.quoted());
    }
    visit_views_of(view);
  }

  const Questions& questions_;
  bool views_deduplicate_;
  Deduplication& found_;
  std::set<std::string> seen_;
};

}  // namespace

Deduplication Deduplication::of(const Questions& questions, const std::string& table) {
  // Another host of the pool, or a later SET, may differ from this answer. Every server that takes tokens knows these.
  const Settings always{{"async_insert", "0"},
                        {"async_insert_max_data_size", "1"},  // A table's own `async_insert` overrides the query's.
                        {"insert_deduplicate", "1"}};
  Settings wanted{{"deduplicate_insert", "enable"},
                  {"deduplicate_insert_select", "enable_when_possible"},
                  {token_for_each_view, "1"},
                  {"input_format_connection_handling", "0"}};  // It would store the start of a cut batch.
  wanted.insert(always.begin(), always.end());
  std::string sql = fmt::format("SELECT name, value, currentDatabase() FROM system.settings WHERE name IN ('{}', '{}'",
                                token_setting, views_setting);
  for (const auto& setting : wanted) sql += fmt::format(", '{}'", setting.first);

  Deduplication found;
  bool views_deduplicate = false;
  for (const std::vector<std::string>& row : questions.ask(sql + ')')) {
    const std::string& name = row[0];
    found.database = row[2];
    found.takes_token |= name == token_setting;
    views_deduplicate |= name == views_setting && row[1] == "1";
    if (!wanted.contains(name)) continue;
    if (always.contains(name) || row[1] != wanted.at(name)) found.settings[name] = wanted.at(name);
  }
  if (!views_deduplicate) found.settings.erase(token_for_each_view);
  if (found.takes_token) {
    found.reach = Reach::replicas;
    Survey(questions, views_deduplicate, found).visit_table(table);
  } else {
    found.why_not = fmt::format("this server has no {}", token_setting);
  }
  return found;
}

}  // namespace colwire::inserting
