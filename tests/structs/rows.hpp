#pragma once

#include <colwire/colwire.hpp>

#include <memory>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "columns/row_form.hpp"
#include "support/bytes.hpp"

namespace colwire::test {

using Strings = std::vector<std::string>;
using detail::UnsignedWide;
using detail::Wide;

/// One block of one column `c`, as the specification lays it out.
inline std::string native(const std::string& type, std::size_t rows, const std::string& data) {
  return varuint(1) + varuint(rows) + str("c") + str(type) + data;
}

inline Reader reader_of(const std::string& bytes) {
  const auto kept = std::make_shared<const std::string>(bytes);
  return open(memory_source(*kept, kept));
}

inline Column decoded(const std::string& type, std::size_t rows, const std::string& data) {
  return reader_of(native(type, rows, data)).next().value().column(0);
}

/// All rows, as RowBinary has them.
inline std::string row_binary(const Column& column) {
  Buffer out;
  for (std::size_t row = 0; row < column.size(); ++row) write_row_form(column, row, out);
  return std::string(out.view());
}

}  // namespace colwire::test
