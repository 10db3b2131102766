#include "arrow/field.hpp"

#include <charconv>
#include <vector>

#include "arrow/natural.hpp"
#include "arrow/shape.hpp"
#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "types/make_type.hpp"

namespace colwire::arrow {
namespace {

[[noreturn]] void fail_format(std::string_view format) {
  fail(ErrorCode::unsupported, "no ClickHouse type stands for the Arrow type with the format {}", excerpt(format));
}

/// The numbers after the colon in `d:38,2,128` or `w:16`. There are at least `least`.
std::vector<unsigned> numbers_in(std::string_view format, std::size_t least) {
  std::vector<unsigned> numbers;
  const char* const end = format.data() + format.size();
  for (const char* at = format.data() + 1; at != end;) {
    const auto [next, error] = std::from_chars(at + 1, end, numbers.emplace_back());
    if (error != std::errc()) fail_format(format);
    at = next;
  }
  if (numbers.size() < least) fail_format(format);
  return numbers;
}

/// A timestamp without a zone is taken as UTC, so that it shows the same clock time.
std::string clickhouse_zone(std::string_view zone) {
  if (zone.empty() || zone == "+00:00") return "UTC";
  return zone[0] == '+' || zone[0] == '-' ? fmt::format("Fixed/UTC{}:00", zone) : std::string(zone);
}

Type temporal_type(std::string_view format) {
  if (format == "tdD") return types::plain(TypeKind::date32);
  if (format == "tdm") return types::datetime64(3, "UTC");
  if (format == "tiM") return Type::parse("IntervalMonth");
  if (format == "tin") return Type::parse("IntervalMicrosecond");
  const std::size_t unit = format.size() < 3 ? std::string_view::npos : unit_letters.find(format[2]);
  if (unit != std::string_view::npos) {
    if (format[1] == 't') return types::time64(3 * unit);
    if (format[1] == 'D') return types::interval(3 - unit);
    if (format[1] == 's' && format.size() > 3) return types::datetime64(3 * unit, clickhouse_zone(format.substr(4)));
  }
  fail_format(format);
}

Type nearest_at(const ArrowSchema& field, bool nullable, std::uint64_t depth, const Limits& limits) {
  if (depth > limits.max_depth) fail_limit("the nesting of a type", "max_depth", limits.max_depth);
  const auto child = [&](const ArrowSchema& inner) {
    return nearest_at(inner, (inner.flags & ARROW_FLAG_NULLABLE) != 0, depth + 1, limits);
  };
  const std::string_view format = field.format;
  if (field.dictionary != nullptr) {
    const Type values = nearest_at(*field.dictionary, nullable, depth + 1, limits);
    // ClickHouse makes no table with a LowCardinality of anything narrower, unless it is told to.
    return types::unwrapped(values).kind() == TypeKind::string ? types::low_cardinality(values) : values;
  }
  if (format == "+r") return nearest_at(*field.children[1], nullable, depth + 1, limits);
  if (format == "+m") {
    const ArrowSchema& entry = *field.children[0];
    return types::map(nearest_at(*entry.children[0], false, depth + 1, limits), child(*entry.children[1]));
  }
  if (is_list(format)) return types::array(child(*field.children[0]));
  if (format == "+s" || is_union(format)) {
    std::vector<Type> elements;
    for (const ArrowSchema* element : fields_of(field)) elements.push_back(child(*element));
    return is_union(format) ? union_type(elements) : types::tuple(std::move(elements), element_names(field));
  }
  const Type scalar = nearest_scalar(field);
  return nullable || format == "n" ? types::nullable(scalar) : scalar;
}

}  // namespace

std::string encode_metadata(std::string_view key, std::string_view value) {
  Buffer out;
  out.append_fixed(std::int32_t{1});
  for (const std::string_view text : {key, value}) {
    out.append_fixed(static_cast<std::int32_t>(text.size()));
    out.append(text);
  }
  return std::string(out.view());
}

std::optional<std::string_view> find_metadata(const ArrowSchema& field, std::string_view key) {
  if (field.metadata == nullptr) return std::nullopt;
  const char* at = field.metadata + sizeof(std::int32_t);
  const auto next_text = [&at] {
    const std::string_view text(at + sizeof(std::int32_t), load<std::int32_t>(at));
    at = text.data() + text.size();
    return text;
  };
  for (auto pairs = load<std::int32_t>(field.metadata); pairs > 0; --pairs) {
    const std::string_view found = next_text();
    const std::string_view value = next_text();
    if (found == key) return value;
  }
  return std::nullopt;
}

std::vector<std::string> names_of_fields(const ArrowSchema& schema) {
  std::vector<std::string> names;
  for (const ArrowSchema* field : fields_of(schema)) names.emplace_back(name_of(*field));
  return names;
}

std::vector<std::string> element_names(const ArrowSchema& schema) {
  std::vector<std::string> names = names_of_fields(schema);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty() && names[i] != std::to_string(i + 1)) return names;
  }
  return {};
}

bool is_list(std::string_view format) {
  return format == "+l" || format == "+L" || format == "+m" || format.starts_with("+v") || format.starts_with("+w:");
}

Type scalar_type(const ArrowSchema& field) {
  const std::string_view format = field.format;
  if (format.empty()) fail_format(format);
  // Arrow has no integers this wide, so polars has formats of its own.
  if (format == "_pli128") return types::plain(TypeKind::int128);
  if (format == "_plu128") return types::plain(TypeKind::uint128);
  for (const auto& [letters, narrowest] :
       {std::pair(signed_letters, TypeKind::int8), std::pair(unsigned_letters, TypeKind::uint8)}) {
    if (const std::size_t step = letters.find(format[0]); step != std::string_view::npos) {
      return types::plain(static_cast<TypeKind>(static_cast<std::size_t>(narrowest) + step));
    }
  }
  switch (format[0]) {
    case 'n': return {};
    case 'b': return types::plain(TypeKind::boolean);
    case 'e':
    case 'f': return types::plain(TypeKind::float32);
    case 'g': return types::plain(TypeKind::float64);
    case 'u':
    case 'U':
    case 'z':
    case 'Z':
    case 'v': return types::plain(TypeKind::string);
    case 'w': return types::fixed_string(numbers_in(format, 1)[0]);
    case 't': return temporal_type(format);
    case 'd': {
      const std::vector<unsigned> numbers = numbers_in(format, 2);
      const unsigned bits = numbers.size() > 2 ? numbers[2] : 128;
      return types::decimal(bits * 3 / 10 - (bits == 64 ? 1 : 0), numbers[1]);  // 9, 18, 38 or 76 digits.
    }
    default: fail_format(format);
  }
}

Type nearest_scalar(const ArrowSchema& field) {
  const std::string_view format = field.format;
  if (format == "tdm") return types::plain(TypeKind::date32);
  if (format.starts_with("d:")) return types::decimal(numbers_in(format, 2)[0], numbers_in(format, 2)[1]);
  if (format == "w:16" && find_metadata(field, extension_key) == "arrow.uuid") {
    return types::plain(TypeKind::uuid);
  }
  return scalar_type(field);
}

Type nearest_type(const ArrowSchema& field, const Limits& limits) {
  return nearest_at(field, (field.flags & ARROW_FLAG_NULLABLE) != 0, 0, limits);
}

}  // namespace colwire::arrow
