#pragma once

#include <span>

#include "base/text_appender.hpp"

namespace colwire::simd {

/// The ways in which ClickHouse writes a string. Each passes invalid UTF-8 on.
enum class Escaping {
  tsv,   ///< `it\'s`
  sql,   ///< `'it\'s'`
  csv,   ///< `"a ""b"""`
  json,  ///< `"a\/b\u0000"`
};

/// Points `texts` at their escaped forms: in `storage`, or where they are if that is the same.
/// @pre None of them points into `storage`.
void escape(std::span<PaddedView> texts, Escaping escaping, Buffer& storage);

}  // namespace colwire::simd
