#pragma once

#include <colwire/formats.hpp>

namespace colwire::formats {

/// Whether the format is Native or Buffers.
inline bool is_columnar(const Format& format) {
  return format.family == Family::native || format.family == Family::buffers;
}

/// What `options` mean for the decoder. @pre `is_columnar(*options.format)`.
DecodeOptions native_options(InputOptions options);

}  // namespace colwire::formats
