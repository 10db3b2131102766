#include "checksum.hpp"

#include <colwire/view.hpp>

#include <fmt/core.h>

#include <bit>
#include <stdexcept>
#include <vector>

namespace colwire::bench {
namespace {

using Sum = std::uint64_t;

bool is_text(const Type& type) { return type.kind() == TypeKind::string || type.kind() == TypeKind::fixed_string; }

[[noreturn]] void fail_uncovered(const Type& type) {
  throw std::runtime_error("there is no checksum of " + type.name());
}

template <typename T>
auto numbers(const Column& column) {
  return [values = column.as<T>()](std::size_t row) {
    if constexpr (std::same_as<T, double>) {
      return std::bit_cast<Sum>(values[row]);
    } else {
      return static_cast<Sum>(values[row]);
    }
  };
}

/// Calls `use` with a function that gives what one row of numbers or strings counts as.
template <typename Use>
Sum with_scalars(const Column& column, Use use) {
  switch (column.type().stored_as()) {
    case TypeKind::uint8: return use(numbers<std::uint8_t>(column));
    case TypeKind::uint16: return use(numbers<std::uint16_t>(column));
    case TypeKind::uint32: return use(numbers<std::uint32_t>(column));
    case TypeKind::int32: return use(numbers<std::int32_t>(column));
    case TypeKind::uint64: return use(numbers<std::uint64_t>(column));
    case TypeKind::int64: return use(numbers<std::int64_t>(column));
    case TypeKind::float64: return use(numbers<double>(column));
    case TypeKind::fixed_string:
    case TypeKind::string:
      // Columns are padded, so even a last string that is empty has a byte to load, and needs no branch.
      return use([texts = column.as<std::string_view>()](std::size_t row) {
        const std::string_view text = texts[row];
        return text.size() + static_cast<std::uint8_t>(*text.data()) * Sum{!text.empty()};
      });
    default: fail_uncovered(column.type());
  }
}

// ClickHouse's `sum` chooses its instruction set at run time, so ours does too.
#if defined(__x86_64__) && !defined(__clang__)
#define COLWIRE_FOR_EACH_CPU [[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#else
#define COLWIRE_FOR_EACH_CPU
#endif

template <typename ValueAt>
COLWIRE_FOR_EACH_CPU Sum add_up(std::size_t rows, ValueAt value_at) {
  Sum sum = 0;
  for (std::size_t row = 0; row < rows; ++row) sum += value_at(row);
  return sum;
}

Sum sum_of_keys(const Column& column) {
  return with_scalars(column.child(0), [&](auto value_at) {
    std::vector<Sum> entries(column.child(0).size());
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = value_at(i);
    return column.indexes().visit(
        [&](auto keys) { return add_up(keys.size(), [&](std::size_t row) { return entries[keys[row]]; }); });
  });
}

Sum sum_of(const Column& column) {
  const std::size_t rows = column.size();
  switch (column.type().layout()) {
    case Layout::fixed:
    case Layout::string: return with_scalars(column, [&](auto value_at) { return add_up(rows, value_at); });
    case Layout::nullable:
      return with_scalars(column.child(0), [rows, nulls = column.null_map()](auto value_at) {
        return add_up(rows, [&](std::size_t row) { return value_at(row) & (Sum{nulls[row] != 0} - 1); });
      });
    case Layout::dictionary: return sum_of_keys(column);
    case Layout::array:
      return add_up(rows, [offsets = column.offsets()](std::size_t row) { return offsets[row + 1] - offsets[row]; }) +
             sum_of(column.child(0));
    default: return add_up(column.children().size(), [&](std::size_t i) { return sum_of(column.child(i)); });
  }
}

/// Aggregates that add up to the checksum of `column`, which is `sql` in a query. With `in_array`, `sql` is the
/// array that holds its values.
std::string sum_sql(const Column& column, const std::string& sql, bool in_array = false) {
  const Type& type = column.type();
  const auto sum = [&](const std::string& function) {
    std::string values = fmt::format("{}({})", function, sql);
    if (in_array && !function.empty()) values = fmt::format("arrayMap(item -> {}(item), {})", function, sql);
    return fmt::format(" + toUInt64(ifNull(sum{}({}), 0))", in_array ? "Array" : "", values);
  };
  const auto of_children = [&](std::size_t count, auto child_sql) {
    std::string sums;
    for (std::size_t i = 0; i < count; ++i) sums += sum_sql(column.child(i), child_sql(i));
    return sums;
  };
  if (is_text(type)) return sum("length") + sum("reinterpretAsUInt8");
  if (type.kind() == TypeKind::ipv4 || type.kind() == TypeKind::datetime) return sum("toUInt32");
  if (type.layout() == Layout::fixed) {
    const bool integer = type.kind() >= TypeKind::boolean && type.kind() <= TypeKind::int256;
    return sum(integer ? "" : fmt::format("reinterpretAsUInt{}", 8 * type.width()));
  }
  if (type.layout() == Layout::nullable || type.layout() == Layout::dictionary)
    return sum_sql(column.child(0), sql, in_array);
  if (in_array) fail_uncovered(type);
  switch (type.kind()) {
    case TypeKind::array: return sum("length") + sum_sql(column.child(0), sql, true);
    case TypeKind::map:
      return sum("length") + sum_sql(column.child(0).child(0), "mapKeys(" + sql + ")", true) +
             sum_sql(column.child(0).child(1), "mapValues(" + sql + ")", true);
    case TypeKind::tuple:
      return of_children(column.children().size(),
                         [&](std::size_t i) { return fmt::format("tupleElement({}, {})", sql, i + 1); });
    case TypeKind::json:
      return of_children(column.paths().size(),
                         [&](std::size_t i) { return fmt::format("getSubcolumn({}, '{}')", sql, column.paths()[i]); });
    case TypeKind::dynamic:
      if (column.size() == 0) return "";  // The shared variant, which no dataset uses.
      return of_children(column.children().size(), [&](std::size_t i) {
        return fmt::format("dynamicElement({}, '{}')", sql, column.child(i).type().name());
      });
    default: fail_uncovered(type);
  }
}

}  // namespace

std::uint64_t checksum(const Block& block) {
  return add_up(block.columns().size(), [&](std::size_t i) { return sum_of(block.column(i)); });
}

std::string checksum_sql(const Block& sample) {
  std::string sql = "0";
  for (const Field& field : sample.schema()) sql += sum_sql(sample.column(field.name), field.name);
  return sql;
}

}  // namespace colwire::bench
