#pragma once

#include <colwire/formats.hpp>

#include <cstdint>
#include <string_view>

namespace colwire::formats {

/// How far a row reaches that a splitter has refused.
struct BrokenRow {
  enum class End { found, needs_more_text, unknown };

  End end = End::unknown;
  std::string_view text{};
};

/// The row at the front of `text`, which was refused with `error`. Its end is `unknown` unless what follows is surely
/// the start of a row: a guess could swallow good rows, or make one from the inside of a bad one.
BrokenRow find_broken_row(std::string_view text, bool last, Family family, const Error& error, const Limits& limits);

/// Whether the fault is in the row's own text, and not in the source or a limit.
inline bool is_fault_of_row(const Error& error) {
  return error.code() == ErrorCode::corrupt || error.code() == ErrorCode::type_mismatch;
}

}  // namespace colwire::formats
