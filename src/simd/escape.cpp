#include "simd/escape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/escape.cpp"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

#ifndef COLWIRE_ESCAPE_RULES  // This file is included again for each target.
#define COLWIRE_ESCAPE_RULES
namespace colwire::simd {
namespace {

struct Replacement {
  std::array<char, 7> text{};
  std::uint8_t size = 0;
};

struct Rules {
  char quote;                          // NUL for none.
  std::uint8_t controls;               // The scan stops at bytes below this one,
  std::array<std::uint8_t, 4> others;  // and at these.
  std::array<Replacement, 256> replacements{};

  constexpr Rules(char quote_mark, std::uint8_t below, std::array<std::uint8_t, 4> stops)
      : quote(quote_mark), controls(below), others(stops) {
    for (int byte = 0; byte < 256; ++byte) replacements[byte] = {{static_cast<char>(byte)}, 1};
  }

  constexpr Rules with_pairs(char first, std::string_view bytes, std::string_view seconds) {
    for (std::size_t i = 0; i < bytes.size(); ++i) replacements[bytes[i]] = {{first, seconds[i]}, 2};
    return *this;
  }

  constexpr Rules with_unicode_controls() {
    for (int byte = 0; byte < controls; ++byte) {
      replacements[byte] = {{'\\', 'u', '0', '0', "01"[byte / 16], "0123456789ABCDEF"[byte % 16]}, 6};
    }
    return *this;
  }
};

// U+2028 and U+2029 end a line in JavaScript, so JSON escapes them.
constexpr std::uint8_t separator_lead = 0xe2;

constexpr Rules backslash_rules(char quote) {
  return Rules(quote, '\r' + 1, {'\'', '\\', '\\', '\\'}).with_pairs('\\', {"'\\\b\f\n\r\t\0", 8}, "'\\bfnrt0");
}

// In the order of `Escaping`.
constexpr std::array all_rules{
    backslash_rules('\0'),
    backslash_rules('\''),
    Rules('"', 0, {'"', '"', '"', '"'}).with_pairs('"', "\"", "\""),
    Rules('"', ' ', {'"', '\\', '/', separator_lead})
        .with_unicode_controls()
        .with_pairs('\\', "\"\\/\b\f\n\r\t", "\"\\/bfnrt"),
};

/// Writes what stands for the bytes at `in`, where the scan stopped, and steps past them.
HWY_INLINE char* replace(const Rules& rules, const char*& in, const char* end, char* out) {
  const auto byte = static_cast<std::uint8_t>(*in++);
  if (byte == separator_lead && end - in >= 2 && in[0] == '\x80' && (in[1] == '\xa8' || in[1] == '\xa9')) {
    in += 2;
    return std::copy_n(in[-1] == '\xa8' ? "\\u2028" : "\\u2029", 6, out);
  }
  store(out, rules.replacements[byte]);
  return out + rules.replacements[byte].size;
}

}  // namespace
}  // namespace colwire::simd
#endif

HWY_BEFORE_NAMESPACE();
namespace colwire::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::uint8_t, buffer_padding>;
using Bytes = hn::Vec<Tag>;

HWY_INLINE Bytes copy_vector(const char* in, char* out) {
  const Bytes bytes = hn::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(in));
  hn::StoreU(bytes, Tag(), reinterpret_cast<std::uint8_t*>(out));
  return bytes;
}

// Copies a whole vector, and after each replacement copies again from the byte that follows it.
void escape_all(std::span<PaddedView> texts, const Rules& rules, Buffer& storage) {
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(Tag()));
  const Bytes controls = hn::Set(Tag(), rules.controls);
  const Bytes a = hn::Set(Tag(), rules.others[0]), b = hn::Set(Tag(), rules.others[1]);
  const Bytes c = hn::Set(Tag(), rules.others[2]), d = hn::Set(Tag(), rules.others[3]);
  const char quote = rules.quote;
  const std::size_t quote_size = quote != 0 ? 1 : 0;

  TextAppender out(storage);
  for (PaddedView& text : texts) {
    const std::size_t start = out.size();
    out.move_to(store(out.room(1), quote) - 1 + quote_size);
    for (const char* in = text.data, *end = in + text.size; in < end;) {
      char* to = out.room(lanes * sizeof(Replacement));
      const char* const first = in;
      const std::ptrdiff_t count = std::min(lanes, end - in);
      const Bytes bytes = copy_vector(in, to);
      const auto listed =
          hn::Or(hn::Or(hn::Eq(bytes, a), hn::Eq(bytes, b)), hn::Or(hn::Eq(bytes, c), hn::Eq(bytes, d)));
      std::uint64_t stops = 0;
      hn::StoreMaskBits(Tag(), hn::Or(listed, hn::Lt(bytes, controls)), reinterpret_cast<std::uint8_t*>(&stops));
      for (stops &= UINT64_MAX >> (64 - count); stops != 0; stops &= stops - 1) {
        const char* const stop = first + std::countr_zero(stops);
        to += stop - in;
        in = stop;
        to = replace(rules, in, end, to);
        copy_vector(in, to);
      }
      const std::ptrdiff_t rest =
          std::max<std::ptrdiff_t>(first + count - in, 0);  // U+2028 may cross the vector's end.
      out.move_to(to + rest);
      in += rest;
    }
    out.move_to(store(out.room(1), quote) - 1 + quote_size);
    text.size = out.size() - start;
  }
  out.commit();
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colwire::simd {

HWY_EXPORT(escape_all);

void escape(std::span<PaddedView> texts, Escaping escaping, Buffer& storage) {
  storage.clear();
  HWY_DYNAMIC_DISPATCH(escape_all)(texts, all_rules[static_cast<std::size_t>(escaping)], storage);
  lay_out(texts, storage);
}

}  // namespace colwire::simd
#endif
