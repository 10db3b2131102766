// Copying chosen rows of a column.

#include <colwire/column.hpp>

#include <algorithm>

#include "base/budget.hpp"
#include "base/fail.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"

namespace colwire {
namespace {

using Rows = std::span<const std::uint64_t>;

Column take_rows(const Column& column, Rows rows);

Buffer gather(const Buffer& values, std::size_t width, Rows rows) {
  Buffer taken = Buffer::uninitialized(rows.size(), width);
  char* out = taken.data();
  for (const std::uint64_t row : rows) {
    // Both buffers are padded, so a narrow value moves as one fixed-size piece.
    if (width <= 16) {
      std::memcpy(out, values.data() + row * width, 16);
    } else {
      std::memcpy(out, values.data() + row * width, width);
    }
    out += width;
  }
  return taken;
}

template <typename SizeOf>
Buffer gather_offsets(Rows rows, SizeOf size_of) {
  Buffer taken = Buffer::uninitialized(rows.size() + 1, sizeof(std::uint64_t));
  std::uint64_t* out = taken.as<std::uint64_t>().data();
  std::uint64_t end = *out++ = 0;
  for (const std::uint64_t row : rows) {
    if (__builtin_add_overflow(end, size_of(row), &end)) Budget::require(UINT64_MAX);
    *out++ = end;
  }
  return taken;
}

Column take_strings(const Column& column, Rows rows) {
  const Cells strings = cells_of(column);
  Buffer offsets = gather_offsets(rows, [&](std::uint64_t row) { return strings[row].size(); });
  Buffer bytes = Buffer::uninitialized(offsets.as<std::uint64_t>().back());
  char* out = bytes.data();
  for (const std::uint64_t row : rows) out = std::ranges::copy(strings[row], out).out;
  return make_string(column.type(), std::move(offsets), std::move(bytes));
}

Column take_arrays(const Column& column, Rows rows) {
  const Rows from = column.offsets();
  Buffer offsets = gather_offsets(rows, [&](std::uint64_t row) { return from[row + 1] - from[row]; });
  Buffer items = Buffer::uninitialized(offsets.as<std::uint64_t>().back(), sizeof(std::uint64_t));
  std::uint64_t* out = items.as<std::uint64_t>().data();
  for (const std::uint64_t row : rows) {
    for (std::uint64_t item = from[row]; item < from[row + 1]; ++item) *out++ = item;
  }
  return make_array(column.type(), std::move(offsets), take_rows(column.child(0), items.as<std::uint64_t>()));
}

Column take_variants(const Column& column, Rows rows) {
  const Indexes discriminators = column.indexes();
  const std::span<const std::uint32_t> positions = column.positions();
  std::vector<Buffer> chosen(column.children().size());
  for (const std::uint64_t row : rows) {
    const std::uint64_t index = discriminators[row];
    if (index < chosen.size()) chosen[index].append_fixed(std::uint64_t{positions[row]});
  }
  std::vector<Column> alternatives;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    alternatives.push_back(take_rows(column.child(i), chosen[i].as<std::uint64_t>()));
  }
  const unsigned width = discriminators.width();
  return make_variant(column.type(), gather(*column.data().bytes, width, rows), width, std::move(alternatives));
}

std::vector<Column> take_children(const Column& column, Rows rows) {
  std::vector<Column> children;
  for (const Column& child : column.children()) children.push_back(take_rows(child, rows));
  return children;
}

Column take_values(const Column& column, Rows rows) {
  const ColumnData& data = column.data();
  switch (data.type.layout()) {
    case Layout::fixed: return make_fixed(data.type, gather(*data.bytes, data.type.width(), rows));
    case Layout::string: return take_strings(column, rows);
    case Layout::nullable:
      return make_nullable(data.type, gather(*data.bytes, 1, rows), take_rows(column.child(0), rows));
    case Layout::array: return take_arrays(column, rows);
    case Layout::tuple: return make_tuple(data.type, rows.size(), take_children(column, rows));
    case Layout::dictionary:
      return make_dictionary(data.type, gather(*data.bytes, data.index_width, rows), data.index_width, column.child(0));
    case Layout::variant: return take_variants(column, rows);
    case Layout::object: break;
  }
  return make_object(data.type, data.paths, take_children(column, rows));
}

Column take_rows(const Column& column, Rows rows) {
  const Column taken = take_values(column, rows);
  const std::optional<Column>& source = column.data().source;
  return source ? with_source(taken, take_strings(*source, rows)) : taken;
}

}  // namespace

Column Column::take(std::span<const std::uint64_t> rows) const {
  const auto outside = std::ranges::find_if(rows, [rows = size()](std::uint64_t row) { return row >= rows; });
  if (outside != rows.end()) {
    fail(ErrorCode::invalid_argument, "there is no row {} in a column of {}", *outside, size());
  }
  return take_rows(*this, rows);
}

}  // namespace colwire
