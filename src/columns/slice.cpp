// Consecutive rows of a column. They share its values; only offsets are copied, since those start at 0.

#include <colwire/column.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "columns/column_data.hpp"

namespace colwire {
namespace {

struct Stretch {
  std::size_t first = 0;
  std::size_t count = 0;
};

Column slice_rows(const Column& column, Stretch rows);

SharedBuffer offsets_from_zero(const Column& column, Stretch rows) {
  const std::span<const std::uint64_t> from =
      column.data().offsets->as<std::uint64_t>().subspan(rows.first, rows.count + 1);
  Buffer offsets = Buffer::uninitialized(from.size(), sizeof(std::uint64_t));
  std::ranges::transform(from, offsets.as<std::uint64_t>().begin(),
                         [start = from.front()](std::uint64_t offset) { return offset - start; });
  return std::make_shared<const Buffer>(std::move(offsets));
}

/// The bytes of these strings, or the items of these arrays.
Stretch content_of(const Column& column, Stretch rows) {
  const std::span<const std::uint64_t> offsets = column.data().offsets->as<std::uint64_t>();
  return {offsets[rows.first], offsets[rows.first + rows.count] - offsets[rows.first]};
}

std::vector<Column> slice_alternatives(const Column& column, Stretch rows) {
  const std::span<const Column> children = column.children();
  std::vector<Stretch> stretches(children.size() + 1);  // And NULL, last.
  if (const auto only = std::ranges::find(children, column.size(), &Column::size); only != children.end()) {
    stretches[only - children.begin()] = rows;  // As most paths of a JSON column are.
  } else {
    const std::span<const std::uint32_t> positions = column.positions();
    column.indexes().visit([&](auto indexes) {
      for (std::size_t row = rows.first + rows.count; row-- > rows.first;) {
        Stretch& stretch = stretches[std::min<std::size_t>(indexes[row], children.size())];
        stretch = {positions[row], stretch.count + 1};
      }
    });
  }
  std::vector<Column> alternatives;
  for (std::size_t i = 0; i < children.size(); ++i) alternatives.push_back(slice_rows(children[i], stretches[i]));
  return alternatives;
}

std::vector<Column> slice_children(const Column& column, Stretch rows) {
  std::vector<Column> children;
  for (const Column& child : column.children()) children.push_back(slice_rows(child, rows));
  return children;
}

Column slice_rows(const Column& column, Stretch rows) {
  if (rows.count == column.size()) return column;
  const ColumnData& whole = column.data();
  const auto values = [&](std::size_t width, Stretch stretch) {
    return Buffer::part_of(whole.bytes, stretch.first * width, stretch.count * width);
  };
  ColumnData part{.type = whole.type, .rows = rows.count, .index_width = whole.index_width, .paths = whole.paths};
  if (whole.offsets) part.offsets = offsets_from_zero(column, rows);
  if (whole.packing) part.packing = std::make_shared<LazyPacking>();
  part.has_lengths = whole.has_lengths;
  if (whole.source) part.source = slice_rows(*whole.source, rows);
  switch (whole.type.layout()) {
    case Layout::fixed: part.bytes = values(whole.type.width(), rows); break;
    case Layout::string: part.bytes = values(1, content_of(column, rows)); break;
    case Layout::array: part.children = slice_children(column, content_of(column, rows)); break;
    case Layout::nullable: part.bytes = values(1, rows); [[fallthrough]];
    case Layout::tuple:
    case Layout::object: part.children = slice_children(column, rows); break;
    case Layout::dictionary:
      part.bytes = values(whole.index_width, rows);
      part.children = whole.children;
      break;
    case Layout::variant:
      part.bytes = values(whole.index_width, rows);
      part.children = slice_alternatives(column, rows);
      part.positions = std::make_shared<LazyPositions>();
      break;
  }
  return Column(std::make_shared<const ColumnData>(std::move(part)));
}

}  // namespace

Column Column::slice(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first) {
    fail(ErrorCode::invalid_argument, "there are no {} rows from row {} in a column of {}", count, first, size());
  }
  return slice_rows(*this, {first, count});
}

}  // namespace colwire
