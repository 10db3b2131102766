#include "columns/spread.hpp"

#include <algorithm>

#include "columns/builder.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "simd/checks.hpp"

namespace colwire {

Column spread(const Column& values, std::span<const std::uint8_t> gaps) {
  if (values.size() == gaps.size()) return values;
  std::size_t next = 0;
  if (const auto offsets = values.offsets(); !offsets.empty() && values.type().kind() != TypeKind::qbit) {
    // A gap is an empty string or array, so only the offsets change.
    ColumnData data = packed(values).data();
    data.rows = gaps.size();
    data.offsets = std::make_shared<const Buffer>(pack_indexes(
        gaps.size() + 1, 8, [&](std::size_t end) { return offsets[next += end != 0 && gaps[end - 1] == 0 ? 1 : 0]; }));
    return Column(std::make_shared<const ColumnData>(std::move(data)));
  }
  if (const std::size_t width = values.type().width(); width != 0) {
    Builder one(values.type());
    one.append_default();
    const Column standing_in = one.finish();
    const char* const bytes = cells_of(values).bytes;
    const char* const fallback = standing_in.bytes().data();
    Buffer out = Buffer::uninitialized(gaps.size(), width);
    for (std::size_t row = 0; row < gaps.size(); ++row) {
      std::memcpy(out.data() + row * width, gaps[row] != 0 ? fallback : bytes + width * next++, width);
    }
    return make_fixed(values.type(), std::move(out));
  }
  if (values.type().layout() == Layout::tuple) {
    std::vector<Column> elements;
    for (const Column& element : values.children()) elements.push_back(spread(element, gaps));
    return make_tuple(values.type(), gaps.size(), std::move(elements));
  }
  Builder builder(values.type());
  for (const std::uint8_t gap : gaps) gap != 0 ? builder.append_default() : append_row(builder, values, next++);
  return builder.finish();
}

Column without_gaps(const Column& values, std::span<const std::uint8_t> gaps) {
  const std::size_t count = simd::count_equal(gaps, 0);
  if (count == gaps.size()) return values;
  std::size_t row = 0;
  const Buffer rows = pack_indexes(count, sizeof(std::uint64_t), [&](std::size_t) {
    while (gaps[row] != 0) ++row;
    return row++;
  });
  return values.take(rows.as<std::uint64_t>());
}

bool has_default(const Type& type) {
  if (type.layout() == Layout::tuple) return std::ranges::all_of(type.children(), has_default);
  return type.kind() != TypeKind::aggregate_function;
}

std::size_t row_between_gaps(std::span<const std::uint8_t> gaps, std::size_t nth) {
  return std::ranges::find_if(gaps, [&nth](std::uint8_t gap) { return gap == 0 && nth-- == 0; }) - gaps.begin();
}

std::size_t row_of_item(std::span<const std::uint64_t> offsets, std::size_t index) {
  return std::ranges::upper_bound(offsets, index) - offsets.begin() - 1;
}

Buffer nulls_of(const Column& column) {
  const std::size_t rows = column.size();
  const Type& type = column.type();
  if (!type.admits_null()) return Buffer::filled(rows, type.kind() == TypeKind::nothing ? 1 : 0);
  if (type.layout() == Layout::variant) {
    return pack_indexes(rows, 1, [indexes = column.indexes(), count = column.children().size()](std::size_t row) {
      return indexes[row] >= count;
    });
  }
  if (type.layout() == Layout::dictionary) {
    return pack_indexes(rows, 1, [keys = column.indexes(), nulls = column.child(0).null_map()](std::size_t row) {
      return nulls[keys[row]] != 0;
    });
  }
  return pack_indexes(rows, 1, [nulls = column.null_map()](std::size_t row) { return nulls[row] != 0; });
}

}  // namespace colwire
