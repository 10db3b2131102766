#include "arrow/shape.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "arrow/field.hpp"
#include "base/bytes.hpp"
#include "base/fail.hpp"
#include "base/split.hpp"
#include "types/schema_limits.hpp"

namespace colwire::arrow {
namespace {

bool is_one_of(std::string_view format, std::initializer_list<std::string_view> formats) {
  return std::ranges::find(formats, format) != formats.end();
}

[[noreturn]] void fail_malformed(std::string_view format) {
  fail(ErrorCode::corrupt, "expected the format of an Arrow type, found {}", excerpt(format));
}

std::uint64_t number_in(std::string_view format, std::string_view digits, std::uint64_t most) {
  const std::optional<std::uint64_t> number = parse_number<std::uint64_t>(digits);
  if (!number || *number > most) fail_malformed(format);
  return *number;
}

/// `d:10,2` or `d:10,2,64`.
bool has_decimal_width(std::string_view format) {
  return std::ranges::count(format, ',') == 1 ||
         is_one_of(format.substr(format.rfind(',') + 1), {"32", "64", "128", "256"});
}

bool has_fixed_width(std::string_view format) {
  if (format.size() == 1) return std::string_view("bcCsSiIlLefg").find(format[0]) != std::string_view::npos;
  if (format.starts_with("w:")) return number_in(format, format.substr(2), INT32_MAX) != 0;
  if (format.starts_with("d:")) return std::ranges::count(format, ',') <= 2 && has_decimal_width(format);
  return is_one_of(format.substr(0, 4), {"tss:", "tsm:", "tsu:", "tsn:"}) ||
         is_one_of(format, {"tdD", "tdm", "tts", "ttm", "ttu", "ttn", "tDs", "tDm", "tDu", "tDn", "tiM", "tin",
                            "_pli128", "_plu128"});
}

/// The parts of an array of some format.
struct Shape {
  std::int64_t buffers = 0;
  std::optional<std::int64_t> children = 0;  ///< A struct has any number.
  bool has_bitmap = true;
  bool may_have_more_buffers = false;
};

Shape shape_of(std::string_view format) {
  if (has_fixed_width(format)) return {.buffers = 2};
  if (is_one_of(format, {"u", "U", "z", "Z"})) return {.buffers = 3};
  if (is_one_of(format, {"vu", "vz"})) return {.buffers = 3, .may_have_more_buffers = true};
  if (format == "n") return {.has_bitmap = false, .may_have_more_buffers = true};  // polars gives it one.
  if (format == "+s") return {.buffers = 1, .children = std::nullopt};
  if (is_one_of(format, {"+l", "+L", "+m"})) return {.buffers = 2, .children = 1};
  if (is_one_of(format, {"+vl", "+vL"})) return {.buffers = 3, .children = 1};
  if (format.starts_with("+w:")) return {.buffers = 1, .children = 1};
  if (format == "+r") return {.children = 2, .has_bitmap = false};
  if (is_union(format)) {
    return {.buffers = format[2] == 'd' ? 2 : 1, .children = std::ssize(union_ids(format)), .has_bitmap = false};
  }
  fail(ErrorCode::unsupported, "no ClickHouse type stands for the Arrow type with the format {}", excerpt(format));
}

template <typename Struct>
bool has_its_children(const Struct& parent) {
  if (parent.n_children <= 0 || parent.children == nullptr) return parent.n_children == 0;
  return std::ranges::count(std::span(parent.children, parent.n_children), nullptr) == 0;
}

void check_metadata(const char* metadata) {
  const auto next_count = [&metadata] {
    const auto count = load<std::int32_t>(metadata);
    if (count < 0) fail(ErrorCode::corrupt, "expected a size in the metadata of an Arrow field, found {}", count);
    metadata += sizeof(count);
    return std::int64_t{count};
  };
  for (std::int64_t texts = 2 * next_count(); texts > 0; --texts) {
    const std::int64_t size = next_count();
    metadata += size;
  }
}

/// What some formats ask of their children. @pre Those have been checked.
void check_children(const ArrowSchema& field) {
  const std::string_view format = field.format;
  if (format == "+m" && (std::string_view(field.children[0]->format) != "+s" || field.children[0]->n_children != 2)) {
    fail(ErrorCode::corrupt, "expected a struct of a key and a value for the entries of an Arrow map");
  }
  if (format == "+r" &&
      (!is_one_of(field.children[0]->format, {"s", "i", "l"}) || field.children[0]->dictionary != nullptr)) {
    fail(ErrorCode::corrupt, "expected integers for the ends of Arrow runs, found the format {}",
         excerpt(field.children[0]->format));
  }
  if (field.dictionary != nullptr && !is_one_of(format, {"c", "C", "s", "S", "i", "I", "l", "L"})) {
    fail(ErrorCode::corrupt, "expected integers for the keys of an Arrow dictionary, found the format {}",
         excerpt(format));
  }
}

void check_field(const ArrowSchema& field, const Limits& limits, std::uint64_t depth) {
  if (depth > limits.max_depth) fail_limit("the nesting of a type", "max_depth", limits.max_depth);
  if (field.format == nullptr || !has_its_children(field)) {
    fail(ErrorCode::corrupt, "an Arrow field lacks its format or one of its children");
  }
  const std::string_view format = field.format;
  if (const std::optional<std::int64_t> children = shape_of(format).children;
      children && *children != field.n_children) {
    fail(ErrorCode::corrupt, "expected {} children for the Arrow format {}, found {}", *children, excerpt(format),
         field.n_children);
  }
  if (field.metadata != nullptr) check_metadata(field.metadata);
  // The entries of a map are no level of its type.
  for (const ArrowSchema* child : fields_of(field)) {
    const bool are_entries = format == "+m" && child->format != nullptr && std::string_view(child->format) == "+s";
    check_field(*child, limits, are_entries ? depth : depth + 1);
  }
  if (field.dictionary != nullptr) check_field(*field.dictionary, limits, depth + 1);
  check_children(field);
}

void check_buffers(std::string_view format, const ArrowArray& array) {
  const Shape shape = shape_of(format);
  const bool counts = shape.may_have_more_buffers ? array.n_buffers >= shape.buffers : array.n_buffers == shape.buffers;
  if (!counts || (shape.buffers != 0 && array.buffers == nullptr)) {
    fail(ErrorCode::corrupt, "expected {} buffers for the Arrow format {}, found {}", shape.buffers, excerpt(format),
         array.buffers == nullptr ? 0 : array.n_buffers);
  }
  if (array.length == 0) return;
  // Strings that are all empty or short need no bytes, so those are looked for when a string has some.
  const std::int64_t needed = shape.children == 0 ? std::min<std::int64_t>(shape.buffers, 2) : shape.buffers;
  for (std::int64_t i = shape.has_bitmap && array.null_count <= 0 ? 1 : 0; i < needed; ++i) {
    if (array.buffers[i] != nullptr) continue;
    fail(ErrorCode::corrupt, "an Arrow array of the format {} lacks its buffer {}", excerpt(format), i);
  }
}

/// For the formats whose rows have their places in the children without any offsets.
void check_child_lengths(std::string_view format, const ArrowArray& array) {
  const bool side_by_side = format == "+s" || format.starts_with("+us:");
  const auto each = static_cast<std::int64_t>(format.starts_with("+w:") ? fixed_list_size(format)
                                              : side_by_side            ? 1
                                                                        : 0);
  if (each == 0 || array.length == 0) return;
  for (const ArrowArray* child : std::span(array.children, array.n_children)) {
    if (child->length / each >= array.offset + array.length) continue;
    fail(ErrorCode::corrupt, "a child of {} rows is too short for {} rows of the Arrow format {}", child->length,
         array.offset + array.length, excerpt(format));
  }
}

}  // namespace

void check_schema(const ArrowSchema& schema, const Limits& limits) {
  if (!has_its_children(schema)) fail(ErrorCode::corrupt, "an Arrow schema lacks one of its fields");
  if (schema.dictionary != nullptr) fail(ErrorCode::corrupt, "an Arrow struct has a dictionary");
  types::check_column_count(schema.n_children, limits);
  for (const ArrowSchema* field : fields_of(schema)) {
    try {
      check_field(*field, limits, 0);
    } catch (const Error& error) {
      throw error.within({.column = std::string(name_of(*field))});
    }
  }
}

void check_array(const ArrowSchema& schema, const ArrowArray& array) {
  const auto is_count = [](std::int64_t count) { return static_cast<std::uint64_t>(count) <= most_array_rows; };
  if (!is_count(array.length) || !is_count(array.offset) || array.null_count < -1) {
    fail(ErrorCode::corrupt, "an Arrow array cannot have {} rows from offset {}, with {} nulls", array.length,
         array.offset, array.null_count);
  }
  if (array.n_children != schema.n_children || !has_its_children(array) ||
      (array.dictionary == nullptr) != (schema.dictionary == nullptr)) {
    fail(ErrorCode::corrupt, "an Arrow array does not have the parts that its format {} has", excerpt(schema.format));
  }
  check_buffers(schema.format, array);
  check_child_lengths(schema.format, array);
}

std::vector<std::uint8_t> union_ids(std::string_view format) {
  std::vector<std::uint8_t> ids;
  for (std::string_view list = format.substr(4); !list.empty();) {
    const auto id = static_cast<std::uint8_t>(number_in(format, take_until(list, ','), INT8_MAX));
    if (std::ranges::count(ids, id) != 0) fail_malformed(format);
    ids.push_back(id);
  }
  return ids;
}

std::uint64_t fixed_list_size(std::string_view format) { return number_in(format, format.substr(3), INT32_MAX); }

}  // namespace colwire::arrow
