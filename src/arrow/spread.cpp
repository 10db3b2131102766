#include "arrow/spread.hpp"

#include "columns/builder.hpp"
#include "columns/column_data.hpp"

namespace colwire::arrow {

Column spread(const Column& values, std::span<const std::uint8_t> gaps) {
  if (values.size() == gaps.size()) return values;
  std::size_t next = 0;
  if (const auto offsets = values.offsets(); !offsets.empty() && values.type().kind() != TypeKind::qbit) {
    // A gap is an empty string or array, so only the offsets change.
    ColumnData data = values.data();
    data.rows = gaps.size();
    data.offsets = std::make_shared<const Buffer>(pack_indexes(
        gaps.size() + 1, 8, [&](std::size_t end) { return offsets[next += end != 0 && gaps[end - 1] == 0 ? 1 : 0]; }));
    return Column(std::make_shared<const ColumnData>(std::move(data)));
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

}  // namespace colwire::arrow
