#include "formats/output/terminal_text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <cstdint>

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

std::string byte_escape(char byte) {
  const std::size_t named = std::string_view("\0\t\n\r", 4).find(byte);
  if (named != std::string_view::npos) return {'\\', "0tnr"[named]};
  return fmt::format("\\x{:02X}", static_cast<std::uint8_t>(byte));
}

}  // namespace

TerminalText TerminalText::of(std::string_view bytes) {
  TerminalText shown;
  while (!bytes.empty()) {
    utf8proc_int32_t code = 0;
    const auto size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()), std::ssize(bytes), &code);
    if (size > 0 && is_harmless(code)) {
      shown.text += bytes.substr(0, size);
      shown.width += utf8proc_charwidth(code);
    } else {
      const std::string escape = size > 1 ? fmt::format("\\u{{{:04X}}}", code) : byte_escape(bytes.front());
      shown.text += escape;
      shown.width += escape.size();
    }
    bytes.remove_prefix(size > 0 ? size : 1);
  }
  return shown;
}

}  // namespace colwire::formats
