#include "client/kept_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "types/type_name.hpp"

namespace colwire::client {
namespace {

void add_to_set_statement(std::string& sql, std::string_view name, std::string_view literal) {
  sql += fmt::format("{} {} = {}", sql.empty() ? "SET" : ",", quote_text(name, '`'), literal);
}

}  // namespace

void KeptState::apply(std::span<const Assignment> assignments) {
  constexpr std::string_view parameter = "param_";
  // Within one statement, the server puts settings back to their defaults last.
  std::vector<Assignment> in_order(assignments.begin(), assignments.end());
  std::stable_partition(in_order.begin(), in_order.end(),
                        [](const Assignment& assignment) { return !assignment.is_default(); });
  for (Assignment& added : in_order) {
    if (added.name == "database") {
      database_ = added.text;
    } else if (added.name.starts_with(parameter)) {
      params_[added.name.substr(parameter.size())] = added.text;
    } else {
      // One profile does not undo another.
      std::erase_if(settings_, [&](const Assignment& old) {
        return old.name == added.name && (added.name != "profile" || old.text == added.text);
      });
      settings_.push_back(std::move(added));
    }
  }
}

const Assignment* KeptState::find(std::string_view name) const {
  for (auto setting = settings_.rbegin(); setting != settings_.rend(); ++setting) {
    if (setting->name == name) return &*setting;
    if (setting->name == "profile") break;
  }
  return nullptr;
}

Settings KeptState::still_holding(Settings options) const {
  for (const Assignment& setting : settings_) options.erase(setting.name);
  return options;
}

std::vector<std::string> KeptState::set_statements(const Settings& options) const {
  if (settings_.empty()) return {};
  // The options go with each query too. But after `readonly = 1` a query may only repeat what is set already.
  const Settings first = still_holding(options);
  std::vector<std::string> statements{first.empty() ? "" : set_statement(first)};
  for (const Assignment& setting : settings_) {
    // A profile stands alone, since it can change what the server allows.
    const bool is_profile = setting.name == "profile";
    if (is_profile) statements.emplace_back();
    add_to_set_statement(statements.back(), setting.name, setting.literal);
    if (is_profile) statements.emplace_back();
  }
  std::erase(statements, "");
  return statements;
}

std::string set_statement(const Settings& settings) {
  std::string sql;
  for (const auto& [name, value] : settings) {
    const bool number = !value.empty() && std::all_of(value.begin(), value.end(), is_digit);
    add_to_set_statement(sql, name, number ? value : quote_text(value));
  }
  return sql;
}

}  // namespace colwire::client
