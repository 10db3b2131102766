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

/// Fills `storage` with the escaped `texts`, and points them at it. @pre None of them points there already.
void escape(std::span<PaddedView> texts, Escaping escaping, Buffer& storage);

}  // namespace colwire::simd
