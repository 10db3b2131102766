#include "adbc/literal.hpp"

#include <algorithm>
#include <span>

#include "arrow/strings.hpp"
#include "base/fail.hpp"

namespace colwire::adbc {
namespace {

using Cells = std::vector<const Datum*>;

bool is_null(const Datum* cell) { return std::holds_alternative<std::monostate>(cell->value); }

/// What a cell holds, or an empty one if it is null.
template <typename T>
const T& held(const Datum* cell) {
  static const T none{};
  return is_null(cell) ? none : std::get<T>(cell->value);
}

template <typename IsSet>
Buffer bitmap_of(const Cells& cells, IsSet is_set) {
  Buffer bits = Buffer::filled((cells.size() + 7) / 8, 0);
  for (std::size_t row = 0; row < cells.size(); ++row)
    bits.as<std::uint8_t>()[row / 8] |= is_set(cells[row]) << row % 8;
  return bits;
}

template <typename Stored, typename Held = std::int64_t>
Buffer numbers_of(const Cells& cells) {
  Buffer numbers;
  for (const Datum* cell : cells) numbers.append_fixed(static_cast<Stored>(held<Held>(cell)));
  return numbers;
}

Buffer fixed_of(char format, const Cells& cells) {
  switch (format) {
    case 'b': return bitmap_of(cells, [](const Datum* cell) { return held<std::int64_t>(cell) != 0; });
    case 's': return numbers_of<std::int16_t>(cells);
    case 'i':
    case 'I': return numbers_of<std::int32_t>(cells);
    case 'g': return numbers_of<double, double>(cells);
    default: return numbers_of<std::int64_t>(cells);
  }
}

void append_offset(Buffer& offsets, std::size_t offset) {
  if (offset > INT32_MAX) fail(ErrorCode::limit_exceeded, "the metadata is too large; ask for less of it");
  offsets.append_fixed(static_cast<std::int32_t>(offset));
}

arrow::Node node_of(const Shape& shape, const Cells& cells);

void add_texts(arrow::Node& node, const Cells& cells) {
  Buffer offsets;
  Buffer bytes;
  append_offset(offsets, 0);
  for (const Datum* cell : cells) {
    const auto& text = held<std::string>(cell);
    bytes.append(arrow::is_utf8(text) ? text : excerpt(text));
    append_offset(offsets, bytes.size());
  }
  node.buffers.push_back(arrow::lend(std::move(offsets)));
  node.buffers.push_back(arrow::lend(std::move(bytes)));
}

void add_items(arrow::Node& node, const Shape& item, const Cells& cells) {
  Buffer offsets;
  Cells items;
  append_offset(offsets, 0);
  for (const Datum* cell : cells) {
    for (const Datum& one : held<Data>(cell)) items.push_back(&one);
    append_offset(offsets, items.size());
  }
  node.buffers.push_back(arrow::lend(std::move(offsets)));
  node.children.push_back(node_of(item, items));
}

void add_fields(arrow::Node& node, std::span<const Shape> fields, const Cells& cells) {
  const Datum null;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Cells values;
    for (const Datum* cell : cells) values.push_back(i < held<Data>(cell).size() ? &held<Data>(cell)[i] : &null);
    node.children.push_back(node_of(fields[i], values));
  }
}

void add_alternatives(arrow::Node& node, std::span<const Shape> alternatives, const Cells& cells) {
  Buffer choices;
  Buffer offsets;
  std::vector<Cells> values(alternatives.size());
  for (const Datum* cell : cells) {
    const auto choice = held<std::int64_t>(&held<Data>(cell).at(0));
    choices.push(static_cast<char>(choice));
    append_offset(offsets, values.at(choice).size());
    values[choice].push_back(&held<Data>(cell).at(1));
  }
  node.buffers = {arrow::lend(std::move(choices)), arrow::lend(std::move(offsets))};  // A union has no validity.
  for (std::size_t i = 0; i < alternatives.size(); ++i) node.children.push_back(node_of(alternatives[i], values[i]));
}

arrow::Node node_of(const Shape& shape, const Cells& cells) {
  arrow::Node node{.format = shape.format,
                   .rows = cells.size(),
                   .nulls = static_cast<std::size_t>(std::ranges::count_if(cells, is_null)),
                   .nullable = shape.nullable,
                   .buffers = {arrow::lend(bitmap_of(cells, [](const Datum* cell) { return !is_null(cell); }))},
                   .name = shape.name};
  if (shape.format == "u" || shape.format == "z") {
    add_texts(node, cells);
  } else if (shape.format == "+l" || shape.format == "+m") {
    add_items(node, shape.children.at(0), cells);
  } else if (shape.format == "+s") {
    add_fields(node, shape.children, cells);
  } else if (shape.format.starts_with("+ud")) {
    add_alternatives(node, shape.children, cells);
  } else {
    node.buffers.push_back(arrow::lend(fixed_of(shape.format.at(0), cells)));
  }
  return node;
}

}  // namespace

arrow::Node batch_of(std::vector<Shape> columns, const Data& rows) {
  Cells cells;
  for (const Datum& row : rows) cells.push_back(&row);
  return node_of({"", "+s", std::move(columns), false}, cells);
}

}  // namespace colwire::adbc
