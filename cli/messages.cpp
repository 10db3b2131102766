#include "messages.hpp"

#include <colwire/options.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <sstream>

namespace colwire::cli {
namespace {

/// As one word of a shell's command.
std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '/' || c == '=' || c == '-';
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace

std::string as_flag(const Advice& advice) {
  if (advice.option == "session") return "put session=1 in the URL";
  std::string flag = "--" + advice.option;  // For those that are no option of a format, such as `create`.
  std::ranges::replace(flag, '_', '-');
  const formats::Option* option = formats::find_option(formats::OptionGroup::input, advice.option);
  if (option != nullptr) flag = option->flag;

  if (option != nullptr && option->kind == formats::OptionKind::boolean) {
    if (advice.value != "false") return "pass " + flag;
    return option->off_flag.empty() ? "leave out " + flag : fmt::format("pass {}", option->off_flag);
  }
  return "pass " + flag + (advice.value.empty() ? "" : " " + shell_word(advice.value));
}

std::string message_of(const Error& error) { return error.spelled(as_flag).what(); }

void complain(std::string_view message) {
  // A message may quote a file or a server, and neither gets to command the terminal.
  std::string text = "colwire: ";
  std::istringstream lines{std::string(message)};
  for (std::string line; std::getline(lines, line);) text += formats::TerminalText::of(line).text + '\n';
  std::fputs(text.c_str(), stderr);
}

void show_log(const LogEntry& entry) {
  complain(fmt::format("{} <{}> {}: {}", entry.event_time, to_string(entry.priority), entry.source, entry.text));
}

}  // namespace colwire::cli
