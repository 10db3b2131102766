#include "client/assignments.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "base/split.hpp"

namespace colwire::client {
namespace {

bool starts_number(std::string_view token) { return !token.empty() && (is_digit(token.front()) || token == "."); }

// SQL has more ways to write a number than a setting's text has: 0x10, 0b11, 1_000, 1e3.
std::string in_decimal_digits(std::string number) {
  std::erase(number, '_');
  if (std::ranges::all_of(number, is_digit)) return number;
  const std::string_view prefix = std::string_view(number).substr(0, 2);
  if (is_any(prefix, {"0x", "0b"})) {
    const auto value = parse_number<std::uint64_t>(number.substr(2), is_any(prefix, {"0x"}) ? 16 : 2);
    return value ? std::to_string(*value) : number;
  }
  const std::optional<double> value = parse_number<double>(number);
  return value ? fmt::format("{}", *value) : number;
}

// The bytes of x'4142' or b'01000001'.
std::string bytes_of_digits(std::string digits, bool hexadecimal) {
  const std::size_t per_byte = hexadecimal ? 2 : 8;
  digits.insert(0, (per_byte - digits.size() % per_byte) % per_byte, '0');
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += per_byte) {
    bytes += static_cast<char>(parse_number<unsigned>(digits.substr(at, per_byte), hexadecimal ? 16 : 2).value_or(0));
  }
  return bytes;
}

bool is_at_digit_string(const Tokens& tokens) { return is_any(tokens.rest().substr(0, 2), {"x'", "b'"}); }

std::string text_of_literal(std::string_view literal) {
  Tokens tokens(literal);
  if (std::optional<std::string> text = string_in(literal)) return std::move(*text);
  if (is_at_digit_string(tokens)) {
    const bool hexadecimal = is_any(tokens.next(), {"x"});
    return bytes_of_digits(string_in(tokens.next()).value_or(""), hexadecimal);
  }
  const std::string sign = tokens.accept("-") ? "-" : "";
  tokens.accept("+");
  if (starts_number(tokens.peek())) return sign + in_decimal_digits(std::string(tokens.next_number()));
  const std::optional<std::string> name = next_dotted_name(tokens);
  return name ? sign + *name : std::string(literal);
}

}  // namespace

std::vector<Assignment> read_assignments(Tokens& tokens, bool in_set) {
  std::vector<Assignment> assignments;
  do {
    std::optional<std::string> name = next_dotted_name(tokens);
    if (!name) break;
    const bool has_value = tokens.accept("=");
    if (!has_value && !in_set && assignments.empty()) break;
    const std::string_view literal = has_value ? next_literal(tokens) : "true";
    // Old servers read any word as 0 in a setting's text.
    const bool is_flag = is_any(literal, {"true", "false"}) && !name->starts_with("param_");
    std::string text = is_flag ? (is_any(literal, {"true"}) ? "1" : "0") : text_of_literal(literal);
    assignments.push_back({std::move(*name), std::string(literal), std::move(text)});
  } while (tokens.accept(","));
  return assignments;
}

std::string_view next_literal(Tokens& tokens) {
  const std::string_view first = tokens.peek();
  if (is_any(first, {"-", "+"}) || is_at_digit_string(tokens)) tokens.next();
  if (starts_number(tokens.peek())) return through(first, tokens.next_number());
  std::string_view last = tokens.next_group();
  while (tokens.accept(".")) last = tokens.next();
  return through(first, last);
}

std::vector<std::string> next_name_parts(Tokens& tokens) {
  std::vector<std::string> parts;
  do {
    std::optional<std::string> part = name_in(tokens.peek());
    if (!part) return {};
    tokens.next();
    parts.push_back(std::move(*part));
  } while (tokens.accept("."));
  return parts;
}

std::optional<std::string> next_dotted_name(Tokens& tokens) {
  const std::vector<std::string> parts = next_name_parts(tokens);
  if (parts.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(parts, "."));
}

}  // namespace colwire::client
