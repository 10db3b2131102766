#include "base/unescape.hpp"

#include <array>
#include <charconv>
#include <cstdint>

#include "base/fail.hpp"
#include "base/find.hpp"

namespace colwire {
namespace {

constexpr int no_escape = -1;
using EscapeTable = std::array<std::int16_t, 256>;

constexpr EscapeTable escape_table(std::string_view letters, std::string_view meanings) {
  EscapeTable table{};
  table.fill(no_escape);
  for (std::size_t i = 0; i < letters.size(); ++i) table[letters[i]] = static_cast<std::uint8_t>(meanings[i]);
  return table;
}

using namespace std::string_view_literals;
constexpr EscapeTable sql_escapes = escape_table("ntbfrave0\\'\"`/=\n\t", "\n\t\b\f\r\a\v\x1b\0\\'\"`/=\n\t"sv);
constexpr EscapeTable json_escapes = escape_table("ntbfr\\\"/", "\n\t\b\f\r\\\"/");

int meaning_of(std::string_view escape, const EscapeTable& table) {
  return escape.size() < 2 ? no_escape : table[static_cast<std::uint8_t>(escape[1])];
}

/// Takes `prefix` and exactly `digits` hexadecimal digits.
bool take_hex(std::string_view& text, std::string_view prefix, std::size_t digits, std::uint32_t& value) {
  if (!text.starts_with(prefix) || text.size() < prefix.size() + digits) return false;
  const char* const first = text.data() + prefix.size();
  if (std::from_chars(first, first + digits, value, 16).ptr != first + digits) return false;
  text.remove_prefix(prefix.size() + digits);
  return true;
}

std::uint32_t take_code_point(std::string_view& text) {
  const std::string_view start = text;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  if (!take_hex(text, "\\u", 4, first)) {
    fail(ErrorCode::corrupt, "expected a JSON escape, found {}", excerpt(text.substr(0, 6)));
  }
  if (first < 0xd800 || first > 0xdfff) return first;
  if (first >= 0xdc00 || !take_hex(text, "\\u", 4, second) || second < 0xdc00 || second > 0xdfff) {
    fail(ErrorCode::corrupt, "expected a surrogate pair, found half of one in {}", excerpt(start.substr(0, 12)));
  }
  return 0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00);
}

char* store_utf8(char* out, std::uint32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  *out++ = static_cast<char>(more == 0 ? code : (0xff80 >> more) | (code >> (6 * more)));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) *out++ = static_cast<char>(0x80 | ((code >> shift) & 63));
  return out;
}

/// Moves the bytes before the first of `marks` to `out`. False if those were all.
template <typename... Marks>
bool copy_until(std::string_view& text, char*& out, Marks... marks) {
  // Whole vectors are copied, which fit because the output is never ahead of the input.
  while (text.size() >= sizeof(Lanes)) {
    const unsigned plain = find_in_lanes(text.data(), marks...);
    store(out, load<Lanes>(text.data()));
    out += plain;
    text.remove_prefix(plain);
    if (plain != sizeof(Lanes)) return true;
  }
  for (; !text.empty() && ((text[0] != marks) && ...); text.remove_prefix(1)) *out++ = text[0];
  return !text.empty();
}

}  // namespace

char* unescape_backslashes(std::string_view text, char* out, std::optional<char> quote) {
  while (copy_until(text, out, '\\', quote.value_or('\\'))) {
    std::uint32_t byte = 0;
    if (text[0] != '\\') {
      *out++ = text[0];
      text.remove_prefix(std::min<std::size_t>(text.size(), 2));
    } else if (const int plain = meaning_of(text, sql_escapes); plain != no_escape) {
      *out++ = static_cast<char>(plain);
      text.remove_prefix(2);
    } else if (take_hex(text, "\\x", 2, byte)) {
      *out++ = static_cast<char>(byte);
    } else if (quote && text.starts_with("\\N")) {
      text.remove_prefix(2);  // The server drops it in a bare field too, where `C:\New` would lose a letter.
    } else {
      *out++ = '\\';  // An unknown escape keeps its backslash, so that patterns such as '\d' mean what they seem to.
      text.remove_prefix(1);
    }
  }
  return out;
}

char* unescape_json(std::string_view text, char* out) {
  while (copy_until(text, out, '\\')) {
    if (const int plain = meaning_of(text, json_escapes); plain != no_escape) {
      *out++ = static_cast<char>(plain);
      text.remove_prefix(2);
    } else {
      out = store_utf8(out, take_code_point(text));
    }
  }
  return out;
}

}  // namespace colwire
