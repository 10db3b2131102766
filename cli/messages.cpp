#include "messages.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "base/split.hpp"
#include "formats/output/terminal_text.hpp"

namespace colwire::cli {

void complain(std::string_view message) {
  // A message may quote a file or a server, and neither gets to command the terminal.
  std::string text = "colwire: ";
  while (!message.empty()) text += formats::TerminalText::of(take_until(message, '\n')).text + '\n';
  std::fputs(text.c_str(), stderr);
}

void show_log(const LogEntry& entry) {
  complain(fmt::format("{} <{}> {}: {}", entry.event_time, to_string(entry.priority), entry.source, entry.text));
}

}  // namespace colwire::cli
