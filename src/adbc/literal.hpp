#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "arrow/node.hpp"

// Small Arrow arrays, written out value by value. ADBC fixes the types of its metadata, and its 32-bit offsets and
// unions are not among those that ClickHouse's types map to.

namespace colwire::adbc {

/// A field, by its format in Arrow's C interface.
struct Shape {
  std::string name;
  std::string format;
  std::vector<Shape> children{};
  bool nullable = true;
};

struct Datum;
using Data = std::vector<Datum>;

/// Null, a number, text, or the items of a list or struct. Fields that a struct leaves out at its end are null.
/// A union is its alternative's number and then the value.
struct Datum {
  Datum() = default;
  Datum(std::integral auto number) : value(static_cast<std::int64_t>(number)) {}
  Datum(double number) : value(number) {}
  Datum(std::string text) : value(std::move(text)) {}
  Datum(const char* text) : value(std::string(text)) {}
  Datum(Data items) : value(std::move(items)) {}

  std::variant<std::monostate, std::int64_t, double, std::string, Data> value;
};

/// A batch with these columns, and a struct in `rows` for each row.
arrow::Node batch_of(std::vector<Shape> columns, const Data& rows);

}  // namespace colwire::adbc
