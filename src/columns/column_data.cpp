#include "columns/column_data.hpp"

#include <utility>

#include "base/budget.hpp"
#include "base/fail.hpp"
#include "simd/strings.hpp"
#include "types/make_type.hpp"

namespace colwire {
namespace {

SharedBuffer share(Buffer buffer) { return std::make_shared<const Buffer>(std::move(buffer)); }

Column seal(ColumnData data) {
  Budget::charge(sizeof(ColumnData));
  return Column(std::make_shared<const ColumnData>(std::move(data)));
}

std::size_t rows_of(const Buffer& offsets) { return offsets.as<std::uint64_t>().size() - 1; }

}  // namespace

Column make_fixed(Type type, Buffer values) {
  const std::size_t rows = values.size() / type.width();
  return seal({.type = std::move(type), .rows = rows, .bytes = share(std::move(values))});
}

Column make_string(Type type, Buffer offsets, Buffer bytes) {
  const std::size_t rows = rows_of(offsets);
  return seal(
      {.type = std::move(type), .rows = rows, .bytes = share(std::move(bytes)), .offsets = share(std::move(offsets))});
}

Column make_fixed_in_place(Type type, SharedBuffer bytes) {
  const std::size_t rows = bytes->size() / type.width();
  auto packing = bytes->is_borrowed() ? std::make_shared<LazyPacking>() : nullptr;
  return seal({.type = std::move(type), .rows = rows, .bytes = std::move(bytes), .packing = std::move(packing)});
}

Column make_string_in_place(Type type, Buffer offsets, SharedBuffer bytes, bool has_lengths) {
  const std::size_t rows = rows_of(offsets);
  auto packing = has_lengths || bytes->is_borrowed() ? std::make_shared<LazyPacking>() : nullptr;
  return seal({.type = std::move(type),
               .rows = rows,
               .bytes = std::move(bytes),
               .offsets = share(std::move(offsets)),
               .packing = std::move(packing),
               .has_lengths = has_lengths});
}

Column make_nullable(Type type, Buffer null_map, Column values) {
  const std::size_t rows = null_map.size();
  return seal(
      {.type = std::move(type), .rows = rows, .bytes = share(std::move(null_map)), .children = {std::move(values)}});
}

Column make_array(Type type, Buffer offsets, Column items) {
  const std::size_t rows = rows_of(offsets);
  return seal(
      {.type = std::move(type), .rows = rows, .offsets = share(std::move(offsets)), .children = {std::move(items)}});
}

Column make_tuple(Type type, std::size_t rows, std::vector<Column> elements) {
  return seal({.type = std::move(type), .rows = rows, .children = std::move(elements)});
}

Column make_dictionary(Type type, Buffer keys, unsigned key_width, Column entries) {
  const std::size_t rows = keys.size() / key_width;
  return seal({.type = std::move(type),
               .rows = rows,
               .bytes = share(std::move(keys)),
               .index_width = key_width,
               .children = {std::move(entries)}});
}

Column make_variant(Type type, Buffer discriminators, unsigned width, std::vector<Column> alternatives) {
  const std::size_t rows = discriminators.size() / width;
  if (rows > UINT32_MAX) fail(ErrorCode::unsupported, "a {} column cannot have {} rows", type.name(), rows);
  Budget::charge(rows * sizeof(std::uint32_t));  // For the positions, which come later if at all.
  return seal({.type = std::move(type),
               .rows = rows,
               .bytes = share(std::move(discriminators)),
               .index_width = width,
               .children = std::move(alternatives),
               .positions = std::make_shared<LazyPositions>()});
}

Column make_object(Type type, std::vector<std::string> paths, std::vector<Column> children) {
  const std::size_t rows = children.back().size();
  return seal({.type = std::move(type), .rows = rows, .children = std::move(children), .paths = std::move(paths)});
}

Column no_shared_paths(std::size_t rows) {
  Buffer offsets = first_offset();
  offsets.append_fill(Budget::require(rows, sizeof(std::uint64_t)), 0);
  return make_array(types::shared_paths(), std::move(offsets), Column::empty(types::shared_paths().child(0)));
}

const LazyPacking& packing_of(const Column& column) {
  const ColumnData& data = column.data();
  std::call_once(data.packing->once, [&data] {
    Budget unlimited(UINT64_MAX);  // The values were charged when they were read, and who asks first is chance.
    const Budget::Scope scope(unlimited);
    Buffer bytes;
    data.packing->offsets = data.offsets;
    if (data.has_lengths) {
      Buffer offsets = Buffer::uninitialized(data.offsets->size());
      simd::strip_lengths(data.bytes->view(), data.offsets->as<std::uint64_t>(), bytes.room(data.bytes->size()),
                          offsets.as<std::uint64_t>().data());
      bytes.commit(bytes.data() + offsets.as<std::uint64_t>().back());
      data.packing->offsets = share(std::move(offsets));
    } else {
      bytes.append(data.bytes->view());
    }
    data.packing->bytes = share(std::move(bytes));
  });
  return *data.packing;
}

Column packed(const Column& column) {
  if (!column.data().packing) return column;
  const LazyPacking& copy = packing_of(column);
  return seal({.type = column.type(), .rows = column.size(), .bytes = copy.bytes, .offsets = copy.offsets});
}

Column with_source(const Column& column, Column source) {
  ColumnData data = column.data();
  data.source = std::move(source);
  return seal(std::move(data));
}

Column with_type(const Column& column, Type type, std::vector<Column> children) {
  ColumnData data = column.data();
  data.type = std::move(type);
  data.children = std::move(children);
  return seal(std::move(data));
}

}  // namespace colwire
