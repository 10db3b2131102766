#include <colwire/events.hpp>

#include <array>
#include <charconv>

namespace colwire {

std::string_view to_string(LogPriority priority) {
  static constexpr std::array<std::string_view, 10> names{"Unknown", "Fatal",       "Critical", "Error", "Warning",
                                                          "Notice",  "Information", "Debug",    "Trace", "Test"};
  const auto index = static_cast<std::size_t>(priority);
  return names[index < names.size() ? index : 0];
}

ServerException ServerException::from_message(std::string_view message) {
  constexpr std::string_view label = "Code: ";
  while (message.ends_with('\n') || message.ends_with('\r')) message.remove_suffix(1);
  int code = 0;
  if (message.starts_with(label)) std::from_chars(message.data() + label.size(), message.data() + message.size(), code);
  return {code, std::string(message)};
}

}  // namespace colwire
