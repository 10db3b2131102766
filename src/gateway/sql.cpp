#include "gateway/sql.hpp"

#include "client/assignments.hpp"

namespace colwire::gateway {
namespace {

bool is_at_setting(Tokens tokens) { return name_in(tokens.next()) && tokens.next() == "="; }

}  // namespace

std::string blank_settings(std::string sql, const std::function<bool(std::string_view)>& unwanted) {
  // Only text that the tokens have passed is changed.
  const auto blank = [&sql](std::string_view first, std::string_view last) {
    std::fill(sql.begin() + (first.data() - sql.data()), sql.begin() + (last.data() + last.size() - sql.data()), ' ');
  };
  Tokens tokens(sql);
  const char* const start = tokens.rest().data();
  int depth = 0;
  for (std::string_view keyword; !(keyword = tokens.next()).empty();) {
    depth += depth_change(keyword);
    if (depth != 0 || !is_any(keyword, {keyword.data() == start ? "SET" : "SETTINGS"}) || !is_at_setting(tokens))
      continue;
    bool kept = false;
    for (std::string_view comma; is_at_setting(tokens);) {
      const std::string_view name = tokens.next();
      tokens.next();
      const std::string_view last = client::next_literal(tokens);
      const bool keep = !unwanted(*name_in(name));
      if (!comma.empty() && !(kept && keep)) blank(comma, comma);
      if (!keep) blank(name, last);
      kept |= keep;
      if (tokens.peek() != ",") break;
      comma = tokens.next();
    }
    if (!kept) blank(keyword, keyword);
  }
  return sql;
}

bool may_reset_readonly(std::string_view sql) {
  std::string text(sql);
  std::ranges::transform(text, text.begin(), to_lower);
  const std::size_t clause = text.find("settings");
  const std::size_t name = std::min(text.find("readonly", clause), text.find('\\', clause));  // Or one with escapes.
  return text.find("default", name) != std::string::npos;
}

bool defines_settings(std::string_view sql) {
  Tokens tokens(sql);
  if (!is_any(tokens.next(), {"CREATE", "ALTER"})) return false;
  while (is_any(tokens.peek(), {"OR", "REPLACE"})) tokens.next();
  return is_any(tokens.next(), {"USER", "ROLE", "PROFILE", "SETTINGS"});
}

}  // namespace colwire::gateway
