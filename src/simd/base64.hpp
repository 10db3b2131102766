#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"

// RFC 4648's standard alphabet. Neither direction reads past its input, which therefore needs no padding.

namespace colwire::simd {

/// Appends the text for `bytes`, with `=` at its end as needed.
void encode_base64(std::string_view bytes, Buffer& text);

/// Appends the bytes of `text`, whose `=` may be left out. If it is not Base64, appends nothing and returns the
/// position of the first character that cannot stand where it does.
std::optional<std::size_t> decode_base64(std::string_view text, Buffer& bytes);

/// Appends the bytes of the groups of four characters that start `text`, up to the first with a character outside
/// the alphabet, such as `=`. Returns how many characters that was.
std::size_t decode_base64_groups(std::string_view text, Buffer& bytes);

}  // namespace colwire::simd
