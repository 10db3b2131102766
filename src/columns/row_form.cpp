#include "columns/row_form.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/budget.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "types/binary_type.hpp"
#include "types/kind_table.hpp"

namespace colwire {
namespace {

constexpr std::uint8_t null_discriminator = 0xff;
constexpr char null_dynamic = 0;  // The binary type Nothing.
constexpr std::size_t most_remembered_types = 4096;

enum class Spelling { as_stored, canonical };

template <Spelling How>
void write_value(const Column& column, std::size_t row, Buffer& out);

void write_canonical_float(std::string_view bytes, Buffer& out) {
  const bool is_nan = bytes.size() == sizeof(double)  ? std::isnan(load<double>(bytes.data()))
                      : bytes.size() == sizeof(float) ? std::isnan(load<float>(bytes.data()))
                                                      : std::isnan(load<BFloat16>(bytes.data()).to_float());
  is_nan ? out.append_fill(bytes.size(), '\xff') : out.append(bytes);  // All ones is a NaN of any width.
}

template <Spelling How>
void write_dynamic(const Column& column, std::size_t row, Buffer& out) {
  const std::optional<Column>& source = column.data().source;
  if (How == Spelling::as_stored && source) return out.append(bytes_at(*source, row));
  const std::uint64_t index = column.indexes()[row];
  if (index >= column.children().size()) return out.push(null_dynamic);
  const Column& values = column.child(index);
  if (values.type().kind() != TypeKind::dynamic) write_binary_type(values.type(), out);
  write_value<How>(values, column.positions()[row], out);
}

template <Spelling How>
void write_object(const Column& column, std::size_t row, Buffer& out) {
  std::uint64_t count = 0;
  for_each_member(column, row, [&](std::string_view, Cell) { ++count; });
  out.append_varuint(count);
  const auto write_member = [&](std::string_view path, Cell value) {
    out.append_string(path);
    write_value<How>(*value.column, value.row, out);
  };
  if constexpr (How == Spelling::canonical) {
    std::vector<std::pair<std::string_view, Cell>> members;
    for_each_member(column, row, [&](std::string_view path, Cell value) { members.emplace_back(path, value); });
    std::ranges::sort(members, {}, &std::pair<std::string_view, Cell>::first);
    for (const auto& [path, value] : members) write_member(path, value);
    return;
  }
  // Any order is valid. The server walks a hash table that lists the last path first, unless hashes collide.
  for_each_member(column, row, write_member, PathOrder::reversed);
}

template <Spelling How>
void write_value(const Column& column, std::size_t row, Buffer& out) {
  const TypeKind kind = column.type().kind();
  switch (column.type().layout()) {
    case Layout::fixed:
    case Layout::string:
      if (kind == TypeKind::nothing) return;
      if (How == Spelling::canonical && is_float(kind)) return write_canonical_float(bytes_at(column, row), out);
      return kind == TypeKind::string ? out.append_string(bytes_at(column, row)) : out.append(bytes_at(column, row));
    case Layout::dictionary: return write_value<How>(column.child(0), column.indexes()[row], out);
    case Layout::nullable:
      if (column.null_map()[row] != 0) return out.push(1);
      out.push(0);
      return write_value<How>(column.child(0), row, out);
    case Layout::array: {
      const std::span<const std::uint64_t> offsets = column.offsets();
      out.append_varuint(offsets[row + 1] - offsets[row]);
      for (std::size_t item = offsets[row]; item < offsets[row + 1]; ++item)
        write_value<How>(column.child(0), item, out);
      return;
    }
    case Layout::tuple:
      for (const Column& element : column.children()) write_value<How>(element, row, out);
      return;
    case Layout::variant: {
      if (kind == TypeKind::dynamic) return write_dynamic<How>(column, row, out);
      const std::optional<Cell> value = alternative_at(column, row);
      if (!value) return out.append_fixed(null_discriminator);
      out.push(static_cast<char>(column.indexes()[row]));
      return write_value<How>(*value->column, value->row, out);
    }
    case Layout::object: return write_object<How>(column, row, out);
  }
}

}  // namespace

void write_row_form(const Column& column, std::size_t row, Buffer& out) {
  write_value<Spelling::as_stored>(column, row, out);
}

void write_canonical_row_form(const Column& column, std::size_t row, Buffer& out) {
  write_value<Spelling::canonical>(column, row, out);
}

// The depth is that of the brackets in a value's text. No Variant or Dynamic holds another without a pair in between.
void RowFormReader::read(Cursor& in, Builder& builder, std::uint64_t depth) {
  if (depth > limits_.max_depth) fail_limit("the nesting of a value", "max_depth", limits_.max_depth);
  const Type& type = builder.value_type();
  switch (type.kind()) {
    case TypeKind::nothing: return builder.append_default();
    case TypeKind::string: return builder.append_bytes(read_string(in));
    case TypeKind::aggregate_function: return builder.append_bytes(read_state(in, type));
    case TypeKind::nullable:
      if (in.fixed<char>() != 0) return builder.append_default();
      return read(in, builder.present(), depth);
    case TypeKind::array:
    case TypeKind::map:
    case TypeKind::qbit:
      for (std::uint64_t left = in.varuint(); left > 0; --left) {
        const std::size_t before = in.rest().size();
        read(in, builder.child(0), type.kind() == TypeKind::map ? depth : depth + 1);  // An entry is a tuple.
        // Empty tuples take no bytes, so only the budget can end a claim of 2^60 of them.
        if (in.rest().size() == before) Budget::charge(buffer_padding * (1 + type.name().size()));
      }
      return builder.end_array();
    case TypeKind::tuple:
      for (std::size_t i = 0; i < type.children().size(); ++i) read(in, builder.child(i), depth + 1);
      return builder.end_tuple();
    case TypeKind::variant: {
      const auto index = in.fixed<std::uint8_t>();
      if (index == null_discriminator) return builder.append_default();
      if (index >= type.children().size()) {
        fail(ErrorCode::corrupt, "expected a discriminator below {}, found {}", type.children().size(), index);
      }
      return read(in, builder.alternative(index), depth);
    }
    case TypeKind::dynamic: {
      const Type held = read_type(in);
      if (held.kind() == TypeKind::nothing) return builder.append_default();
      return read(in, builder.alternative(held), depth);
    }
    case TypeKind::json: return read_object(in, builder, depth);
    default: return builder.append_bytes(in.bytes(type.width()));
  }
}

void RowFormReader::read_object(Cursor& in, Builder& builder, std::uint64_t depth) {
  for (std::uint64_t left = in.varuint(); left > 0; --left) {
    const std::string_view path = read_string(in);
    if (in.rest().starts_with(null_dynamic) && !builder.is_typed_path(path)) {
      in.bytes(1);
    } else {
      read(in, builder.path(path), depth + 1);
    }
  }
  builder.end_object();
}

std::string_view RowFormReader::read_string(Cursor& in) const {
  const std::uint64_t size = in.varuint();
  if (size > limits_.max_string_bytes) {
    fail_limit(fmt::format("a string of {} bytes", size), "max_string_bytes", limits_.max_string_bytes);
  }
  return in.bytes(size);
}

std::string_view RowFormReader::read_state(Cursor& in, const Type& type) {
  // Out of the cache while it works: a scanner that stopped inside a state must not be used for another.
  auto cached = scanners_.extract(scanners_.try_emplace(type.name(), type).first);
  const states::Scanner::Step step = cached.mapped().scan(in.rest());
  if (!step.done) fail(ErrorCode::truncated, "the bytes end inside a state of {}", excerpt(type.name()));
  scanners_.insert(std::move(cached));
  return in.bytes(step.consumed);
}

Type RowFormReader::read_type(Cursor& in) {
  // No encoding is the start of another, so a known one that these bytes start with sorts right before them.
  const std::string_view bytes = in.rest();
  if (auto known = types_.upper_bound(bytes); known != types_.begin() && bytes.starts_with((--known)->first)) {
    in.bytes(known->first.size());
    return known->second;
  }
  Type type = read_binary_type(in, limits_);
  if (types_.size() == most_remembered_types) types_.clear();
  types_.emplace(bytes.substr(0, bytes.size() - in.rest().size()), type);
  return type;
}

}  // namespace colwire
