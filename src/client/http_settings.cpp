#include "client/http_settings.hpp"

#include <colwire/view.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "types/type_name.hpp"

namespace colwire::client {
namespace {

bool needs_lookup(const Assignment& assignment) {
  return !string_in(assignment.literal) && !assignment.name.starts_with("param_");
}

// The setting's row in system.settings. A custom setting has none.
std::optional<Block> row_of_setting(std::span<const Block> blocks, std::string_view name) {
  for (const Block& block : blocks) {
    const auto names = block.column("name").as<std::string_view>();
    for (std::size_t row = 0; row < block.rows(); ++row) {
      if (names[row] == name) return block.slice(row, 1);
    }
  }
  return std::nullopt;
}

}  // namespace

Settings as_arguments(const KeptState& kept) {
  Settings arguments;
  for (const Assignment& setting : kept.settings()) {
    if (!setting.is_default()) arguments[setting.name] = setting.text;
  }
  return arguments;
}

std::optional<std::string> settings_lookup(std::span<const Assignment> assignments) {
  std::string names;
  for (const Assignment& assignment : assignments) {
    if (needs_lookup(assignment)) names += (names.empty() ? "" : ", ") + quote_text(assignment.name);
  }
  if (names.empty()) return std::nullopt;
  return fmt::format("SELECT * FROM system.settings WHERE name IN ({})", names);  // Old servers have fewer columns.
}

void spell_out_for_urls(std::span<Assignment> assignments, std::span<const Block> lookup_result) {
  for (Assignment& assignment : assignments) {
    if (!needs_lookup(assignment)) continue;
    const std::optional<Block> row = row_of_setting(lookup_result, assignment.name);
    if (!row && !assignment.is_default()) {
      fail(ErrorCode::unsupported, "over HTTP without a session, the custom setting {} would become a string",
           excerpt(assignment.name));
    }
    if (!row || !assignment.is_default() || !row->column("changed").at(0).get<bool>()) continue;
    if (!row->schema().find("default")) {
      fail(ErrorCode::unsupported, "this server does not tell the default of {}", excerpt(assignment.name));
    }
    assignment.text = row->column("default").at(0).string();
    assignment.literal = quote_text(assignment.text);
  }
}

void check_order_for_urls(const KeptState& kept) {
  const std::span<const Assignment> settings = kept.settings();
  const auto is_profile = [](const Assignment& setting) { return setting.name == "profile"; };
  if (!settings.empty() && std::ranges::any_of(settings.subspan(1), is_profile)) {
    fail(ErrorCode::unsupported, "over HTTP without a session, a profile must be the first setting that is SET");
  }
}

std::string settings_clause(std::string_view format, const Settings& settings) {
  return fmt::format("\nFORMAT {} SETTINGS{}", format, set_statement(settings).substr(std::string_view("SET").size()));
}

}  // namespace colwire::client
