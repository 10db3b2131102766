#include "columns/concatenate.hpp"

#include <utility>
#include <vector>

#include "columns/append_value.hpp"
#include "columns/column_data.hpp"

namespace colwire {
namespace {

template <typename Whole, typename Select>
Column concatenate_each(std::span<const Whole> wholes, Select select) {
  std::vector<Column> selected;
  for (const Whole& whole : wholes) selected.push_back(select(whole));
  return concatenate(selected);
}

Column joined_children(std::span<const Column> parts, std::size_t index) {
  return concatenate_each(parts, [index](const Column& part) { return part.child(index); });
}

Buffer joined_bytes(std::span<const Column> parts) {
  Buffer bytes;
  for (const Column& part : parts) bytes.append(part.bytes());
  return bytes;
}

Buffer joined_offsets(std::span<const Column> parts) {
  Buffer offsets = first_offset();
  std::uint64_t before = 0;
  for (const Column& part : parts) {
    for (const std::uint64_t end : part.offsets().subspan(1)) offsets.append_fixed(before + end);
    before += part.offsets().back();
  }
  return offsets;
}

Column joined_nullables(std::span<const Column> parts) {
  Buffer null_map;
  for (const Column& part : parts)
    null_map.append({reinterpret_cast<const char*>(part.null_map().data()), part.size()});
  return make_nullable(parts.front().type(), std::move(null_map), joined_children(parts, 0));
}

Column joined_tuples(std::span<const Column> parts) {
  std::size_t rows = 0;
  for (const Column& part : parts) rows += part.size();
  std::vector<Column> elements;
  while (elements.size() < parts.front().children().size()) elements.push_back(joined_children(parts, elements.size()));
  return make_tuple(parts.front().type(), rows, std::move(elements));
}

// An entry may then be there several times, but NULL is the key 0 alone.
Column joined_dictionaries(std::span<const Column> parts) {
  const bool has_null = parts.front().type().admits_null();
  std::vector<std::uint64_t> keys;
  std::uint64_t before = 0;
  for (const Column& part : parts) {
    part.indexes().visit([&](auto own) {
      for (const std::uint64_t key : own) keys.push_back(key == 0 && has_null ? 0 : before + key);
    });
    before += part.child(0).size();
  }
  const unsigned width = index_width_for(before);
  return make_dictionary(parts.front().type(),
                         pack_indexes(keys.size(), width, [&](std::size_t row) { return keys[row]; }), width,
                         joined_children(parts, 0));
}

// The parts may differ in their alternatives and paths.
Column joined_by_value(std::span<const Column> parts) {
  Builder builder(parts.front().type());
  for (const Column& part : parts) {
    for (std::size_t row = 0; row < part.size(); ++row) append_value(builder, part.at(row));
  }
  return builder.finish();
}

}  // namespace

Column concatenate(std::span<const Column> parts) {
  if (parts.size() == 1) return parts.front();
  const Type& type = parts.front().type();
  switch (type.layout()) {
    case Layout::fixed: return make_fixed(type, joined_bytes(parts));
    case Layout::string: return make_string(type, joined_offsets(parts), joined_bytes(parts));
    case Layout::nullable: return joined_nullables(parts);
    case Layout::array: return make_array(type, joined_offsets(parts), joined_children(parts, 0));
    case Layout::tuple: return joined_tuples(parts);
    case Layout::dictionary: return joined_dictionaries(parts);
    case Layout::variant:
    case Layout::object: break;
  }
  return joined_by_value(parts);
}

Block concatenate(std::span<const Block> parts) {
  std::vector<Column> columns;
  for (std::size_t i = 0; i < parts.front().schema().size(); ++i) {
    columns.push_back(concatenate_each(parts, [i](const Block& part) { return part.column(i); }));
  }
  return {parts.front().schema(), std::move(columns)};
}

}  // namespace colwire
