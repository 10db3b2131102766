#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

#include "base/ascii.hpp"

// Taking short texts apart: URLs, headers, settings and names.

namespace colwire {

/// Removes and returns what precedes the first `separator`, or everything.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), front.size() + 1));
  return front;
}

/// Nothing unless all of `text` is a number that fits.
template <typename T, typename... Base>
std::optional<T> parse_number(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// `1`, `0`, `true` or `false`, in any letter case.
constexpr std::optional<bool> parse_flag(std::string_view text) {
  if (text == "1" || equal_ignoring_case(text, "true")) return true;
  if (text == "0" || equal_ignoring_case(text, "false")) return false;
  return std::nullopt;
}

}  // namespace colwire
