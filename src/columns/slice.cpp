// Copying consecutive rows of a column.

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

Buffer copy_values(const Buffer& values, std::size_t width, Stretch rows) {
  Buffer copy;
  copy.append(values.view().substr(rows.first * width, rows.count * width));
  return copy;
}

Buffer offsets_from_zero(const Column& column, Stretch rows) {
  const std::span<const std::uint64_t> from = column.offsets().subspan(rows.first, rows.count + 1);
  Buffer offsets = Buffer::uninitialized(from.size(), sizeof(std::uint64_t));
  std::ranges::transform(from, offsets.as<std::uint64_t>().begin(),
                         [start = from.front()](std::uint64_t offset) { return offset - start; });
  return offsets;
}

/// The bytes of these strings, or the items of these arrays.
Stretch content_of(const Column& column, Stretch rows) {
  const std::span<const std::uint64_t> offsets = column.offsets();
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

Column slice_values(const Column& column, Stretch rows) {
  const ColumnData& data = column.data();
  const auto indexes = [&] { return copy_values(*data.bytes, data.index_width, rows); };
  switch (data.type.layout()) {
    case Layout::fixed: return make_fixed(data.type, copy_values(*data.bytes, data.type.width(), rows));
    case Layout::string:
      return make_string(data.type, offsets_from_zero(column, rows),
                         copy_values(*data.bytes, 1, content_of(column, rows)));
    case Layout::nullable:
      return make_nullable(data.type, copy_values(*data.bytes, 1, rows), slice_rows(column.child(0), rows));
    case Layout::array:
      return make_array(data.type, offsets_from_zero(column, rows),
                        slice_rows(column.child(0), content_of(column, rows)));
    case Layout::tuple: return make_tuple(data.type, rows.count, slice_children(column, rows));
    case Layout::dictionary: return make_dictionary(data.type, indexes(), data.index_width, column.child(0));
    case Layout::variant: return make_variant(data.type, indexes(), data.index_width, slice_alternatives(column, rows));
    case Layout::object: break;
  }
  return make_object(data.type, data.paths, slice_children(column, rows));
}

Column slice_rows(const Column& column, Stretch rows) {
  if (rows.count == column.size()) return column;
  const Column sliced = slice_values(column, rows);
  const std::optional<Column>& source = column.data().source;
  return source ? with_source(sliced, slice_rows(*source, rows)) : sliced;
}

}  // namespace

Column Column::slice(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first) {
    fail(ErrorCode::invalid_argument, "there are no {} rows from row {} in a column of {}", count, first, size());
  }
  return slice_rows(*this, {first, count});
}

}  // namespace colwire
