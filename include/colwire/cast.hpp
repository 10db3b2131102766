#pragma once

#include <colwire/column.hpp>
#include <colwire/limits.hpp>

#include <string>

#pragma GCC visibility push(default)
namespace colwire {

/// What a conversion may do, and must know.
struct CastOptions {
  /// For dates, text and times whose type has no zone. Empty means this machine's.
  std::string timezone = "UTC";

  /// Cuts times and rounds numbers that are more precise than their new type. Otherwise they are an error.
  bool round = false;

  /// A NULL becomes zero or empty where the new type has none. Otherwise it is an error.
  bool null_as_default = false;

  Limits limits{};  ///< For text that is parsed.
};

/// The same values in another type, as docs/types.md lists the pairs. Every other conversion in colwire is this one.
/// A value that does not fit is an `ErrorCode::type_mismatch` that names its row. Nothing wraps or is cut, and only a
/// fraction on its way into a float is rounded.
Column cast(const Column& column, const Type& type, const CastOptions& options = {});

}  // namespace colwire
#pragma GCC visibility pop
