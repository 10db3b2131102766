#pragma once

#include <colwire/column.hpp>
#include <colwire/limits.hpp>

#include <map>
#include <string>
#include <unordered_map>

#include "base/buffer.hpp"
#include "base/cursor.hpp"
#include "columns/builder.hpp"
#include "states/scanner.hpp"

// One value on its own: the form of RowBinary, and of the values that Dynamic and JSON keep in their shared parts.

namespace colwire {

void write_row_form(const Column& column, std::size_t row, Buffer& out);

/// Of the forms that a value can have, always the same one: every NaN is alike, and JSON's paths are in order.
void write_canonical_row_form(const Column& column, std::size_t row, Buffer& out);

/// Reads values in row form, and remembers the types that it meets.
class RowFormReader {
 public:
  /// `depth` is how far inside other values these stand.
  explicit RowFormReader(const Limits& limits, std::uint64_t depth = 0) : limits_(limits), outer_depth_(depth) {}

  /// Appends one value. Throws `truncated` if `in` ends inside it.
  void read(Cursor& in, Builder& builder) { read(in, builder, outer_depth_); }

 private:
  void read(Cursor& in, Builder& builder, std::uint64_t depth);
  void read_object(Cursor& in, Builder& builder, std::uint64_t depth);
  std::string_view read_string(Cursor& in) const;
  std::string_view read_state(Cursor& in, const Type& type);
  Type read_type(Cursor& in);

  Limits limits_;
  std::uint64_t outer_depth_;
  std::map<std::string, Type, std::less<>> types_;  // By binary encoding.
  std::unordered_map<std::string, states::Scanner> scanners_;
};

}  // namespace colwire
