#include "formats/output/terminal_text.hpp"

#include <colwire/formats.hpp>

#include <fmt/core.h>
#include <utf8proc.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace colwire::formats {
namespace {

bool is_harmless(utf8proc_int32_t code) {
  constexpr utf8proc_int32_t non_joiner = 0x200c, joiner = 0x200d;  // Persian and emoji are spelled with these.
  switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP: return false;
    case UTF8PROC_CATEGORY_CF: return code == non_joiner || code == joiner;
    default: return true;
  }
}

struct ByteSpelling {
  std::array<char, 4> text;
  std::uint32_t size;
};

/// For bytes that are no part of a longer character.
constexpr auto byte_spellings = [] {
  constexpr std::string_view hex = "0123456789ABCDEF", named("\0\t\n\r", 4);
  std::array<ByteSpelling, 256> all{};
  for (unsigned byte = 0; byte < all.size(); ++byte) all[byte] = {{'\\', 'x', hex[byte / 16], hex[byte % 16]}, 4};
  for (char byte = ' '; byte <= '~'; ++byte) all[byte] = {{byte}, 1};
  for (std::size_t i = 0; i < named.size(); ++i) all[named[i]] = {{'\\', "0tnr"[i]}, 2};
  return all;
}();

bool is_printable_ascii(PaddedView bytes) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  // The top bit of the first byte below ' ' or above '~' is set. Carries only reach the bytes after it.
  const auto faults = [bytes](std::size_t at) {
    const auto eight = load<std::uint64_t>(bytes.data + at);
    return (eight | (eight - ' ' * ones) | (eight + ones)) & 0x80 * ones;
  };
  std::uint64_t found = 0;
  for (std::size_t at = 0; at + 8 <= bytes.size; at += 8) found |= faults(at);
  const std::size_t rest = bytes.size % 8;
  return (found | (faults(bytes.size - rest) & ((std::uint64_t{1} << 8 * rest) - 1))) == 0;
}

}  // namespace

std::size_t append_for_terminal(PaddedView bytes, TextAppender& out) {
  if (is_printable_ascii(bytes)) {
    out.append(bytes);
    return bytes.size;
  }
  std::size_t width = 0;
  for (std::size_t at = 0; at < bytes.size;) {
    const auto* start = reinterpret_cast<const utf8proc_uint8_t*>(bytes.data + at);
    const bool may_be_longer = (load<std::uint16_t>(bytes.data + at) & 0xc0c0) == 0x80c0;
    utf8proc_int32_t code = 0;
    const auto size =
        may_be_longer ? utf8proc_iterate(start, static_cast<utf8proc_ssize_t>(bytes.size - at), &code) : 0;
    if (size <= 0) {
      const ByteSpelling& spelling = byte_spellings[*start];
      out.move_to(store(out.room(spelling.size), spelling.text) - spelling.text.size() + spelling.size);
      width += spelling.size;
    } else if (is_harmless(code)) {
      out.append(PaddedView{bytes.data + at, static_cast<std::size_t>(size)});
      width += utf8proc_charwidth(code);
    } else {
      const std::string escape = fmt::format("\\u{{{:04X}}}", code);
      out.append(escape);
      width += escape.size();
    }
    at += size > 0 ? size : 1;
  }
  return width;
}

TerminalText TerminalText::of(std::string_view bytes) {
  Buffer text;
  TextAppender out(text);
  const std::size_t width = append_for_terminal(PaddedString(bytes).view(), out);
  out.commit();
  return {std::string(text.view()), width};
}

}  // namespace colwire::formats
