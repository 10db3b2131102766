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
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "simd/moves-inl.hpp"

#ifndef COLWIRE_ESCAPE_RULES  // This file is included again for each target.
#define COLWIRE_ESCAPE_RULES
namespace colwire::simd {
namespace {

struct Replacement {
  std::array<char, 7> text{};
  std::uint8_t size = 0;
};

/// The bytes at which the scan stops.
struct Stops {
  std::uint8_t first_control;
  std::uint8_t controls;  // How many, from the first.
  std::array<std::uint8_t, 4> others;
};

struct Rules {
  char quote;  // NUL for none.
  Stops stops;
  std::array<Replacement, 256> replacements{};
  std::array<std::uint8_t, 256> is_stop{};

  constexpr Rules(char quote_mark, Stops scan) : quote(quote_mark), stops(scan) {
    for (int byte = 0; byte < 256; ++byte) replacements[byte] = {{static_cast<char>(byte)}, 1};
    for (int control = 0; control < stops.controls; ++control) is_stop[stops.first_control + control] = 1;
    for (const std::uint8_t other : stops.others) is_stop[other] = 1;
  }

  constexpr Rules with_pairs(char first, std::string_view bytes, std::string_view seconds) {
    for (std::size_t i = 0; i < bytes.size(); ++i) replacements[bytes[i]] = {{first, seconds[i]}, 2};
    return *this;
  }

  constexpr Rules with_unicode_controls() {
    for (int byte = 0; byte < ' '; ++byte) {
      replacements[byte] = {{'\\', 'u', '0', '0', "01"[byte / 16], "0123456789ABCDEF"[byte % 16]}, 6};
    }
    return *this;
  }
};

// U+2028 and U+2029 end a line in JavaScript, so JSON escapes them.
constexpr std::uint8_t separator_lead = 0xe2;

constexpr Rules backslash_rules(char quote) {
  return Rules(quote, {'\b', '\r' - '\b' + 1, {'\'', '\\', '\0', '\0'}})
      .with_pairs('\\', {"'\\\b\f\n\r\t\0", 8}, "'\\bfnrt0");
}

// In the order of `Escaping`.
constexpr std::array all_rules{
    backslash_rules('\0'),
    backslash_rules('\''),
    Rules('"', {0, 0, {'"', '"', '"', '"'}}).with_pairs('"', "\"", "\""),
    Rules('"', {0, ' ', {'"', '\\', '/', separator_lead}})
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

constexpr std::size_t prefetch_distance = 2048;

HWY_INLINE Bytes copy_vector(const char* in, char* out) {
  const Bytes bytes = hn::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(in));
  hn::StoreU(bytes, Tag(), reinterpret_cast<std::uint8_t*>(out));
  return bytes;
}

HWY_INLINE hn::Mask<Tag> find_stops(Bytes bytes, const Stops stops) {
  const Tag d;
  auto found = hn::Lt(hn::Sub(bytes, hn::Set(d, stops.first_control)), hn::Set(d, stops.controls));
  for (const std::uint8_t other : stops.others) found = hn::Or(found, hn::Eq(bytes, hn::Set(d, other)));
  return found;
}

/// Whether the texts lie in one run and have nothing to escape, which one pass over them all can tell. Between two
/// there may be the length of the second, and the scan may stop at that.
HWY_INLINE bool is_one_plain_run(std::span<const PaddedView> texts, const Rules& rules) {
  constexpr std::uintptr_t widest_gap = 2;
  std::size_t in_gaps = 0;
  for (std::size_t i = 1; i < texts.size(); ++i) {
    const auto* const gap = reinterpret_cast<const std::uint8_t*>(texts[i - 1].data + texts[i - 1].size);
    const std::uintptr_t size = std::bit_cast<std::uintptr_t>(texts[i].data) - std::bit_cast<std::uintptr_t>(gap);
    if (size > widest_gap) return false;
    in_gaps += (rules.is_stop[gap[0]] & (size > 0 ? 1U : 0U)) + (rules.is_stop[gap[1]] & (size > 1 ? 1U : 0U));
  }
  const Stops stops = rules.stops;  // A copy stays in registers.
  const char* const end = texts.back().data + texts.back().size;
  std::size_t found = 0;
  for (const char* at = texts.front().data; at < end && found <= in_gaps; at += hn::Lanes(Tag())) {
    hwy::Prefetch(at + prefetch_distance);
    auto marks = find_stops(hn::LoadU(Tag(), reinterpret_cast<const std::uint8_t*>(at)), stops);
    if (HWY_UNLIKELY(at + hn::Lanes(Tag()) > end)) marks = hn::And(marks, hn::FirstN(Tag(), end - at));
    found += hn::CountTrue(Tag(), marks);
  }
  return found == in_gaps;
}

/// @pre The texts lie in one run.
HWY_INLINE void enclose(std::span<PaddedView> texts, char quote, Buffer& storage) {
  char* to = storage.room(texts.back().data + texts.back().size - texts.front().data + 2 * texts.size());
  std::size_t short_below = short_text + 1;
  for (PaddedView& view : texts) {
    const PaddedView text = view;
    view = {to, text.size + 2};
    *to++ = quote;
    if (text.size < short_below) {
      move_fixed<short_text>(text.data, to);
    } else if (text.size <= medium_text) {
      short_below = 0;  // From here on always this way, which is easy to predict.
      move_medium(text, to);
    } else {
      std::memcpy(to, text.data, text.size);
    }
    to = store(to + text.size, quote);
  }
}

// Copies a whole vector, and after each replacement copies again from the byte that follows it.
HWY_INLINE void rewrite(std::span<PaddedView> texts, const Rules& rules, Buffer& storage) {
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(Tag()));
  const Stops scan = rules.stops;  // A copy stays in registers.
  const char quote = rules.quote;
  const std::size_t quote_size = quote != 0 ? 1 : 0;

  TextAppender out(storage);
  for (PaddedView& text : texts) {
    const std::size_t start = out.size();
    const char* in = text.data;
    const char* const end = in + text.size;
    hwy::Prefetch(in + prefetch_distance);
    char* to = store(out.room(lanes * sizeof(Replacement)), quote) - 1 + quote_size;
    while (true) {
      const char* const first = in;
      const std::ptrdiff_t count = std::min(lanes, end - in);
      std::uint64_t stops = 0;
      const auto found = hn::And(find_stops(copy_vector(in, to), scan), hn::FirstN(Tag(), count));
      hn::StoreMaskBits(Tag(), found, reinterpret_cast<std::uint8_t*>(&stops));
      for (; stops != 0; stops &= stops - 1) {
        const char* const stop = first + std::countr_zero(stops);
        to += stop - in;
        in = stop;
        to = replace(rules, in, end, to);
        copy_vector(in, to);
      }
      const std::ptrdiff_t rest = std::max<std::ptrdiff_t>(first + count - in, 0);  // U+2028 may cross the end.
      to += rest;
      in += rest;
      if (in == end) break;
      out.move_to(to);
      to = out.room(lanes * sizeof(Replacement));
    }
    out.move_to(store(to, quote) - 1 + quote_size);
    text.size = out.size() - start;
  }
  out.commit();
  lay_out(texts, storage);
}

void escape_all(std::span<PaddedView> texts, const Rules& rules, Buffer& storage) {
  storage.clear();
  if (texts.empty()) return;
  if (!is_one_plain_run(texts, rules)) return rewrite(texts, rules, storage);
  if (rules.quote != 0) enclose(texts, rules.quote, storage);
}

}  // namespace colwire::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colwire::simd {

HWY_EXPORT(escape_all);

void escape(std::span<PaddedView> texts, Escaping escaping, Buffer& storage) {
  HWY_DYNAMIC_DISPATCH(escape_all)(texts, all_rules[static_cast<std::size_t>(escaping)], storage);
}

}  // namespace colwire::simd
#endif
