// The mapping from ClickHouse's types to Arrow's.

#include "arrow/export.hpp"

#include <algorithm>
#include <bit>

#include "arrow/field.hpp"
#include "arrow/node.hpp"
#include "arrow/strings.hpp"
#include "base/fail.hpp"
#include "base/workers.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "cast/times.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "columns/dictionary.hpp"
#include "columns/row_form.hpp"
#include "columns/spread.hpp"
#include "print/json_text.hpp"
#include "simd/checks.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire {
namespace arrow {
namespace {

using NullMap = std::span<const std::uint8_t>;

constexpr unsigned widest_decimal = 38;  // polars and DuckDB refuse decimal256.

/// A bit for each byte: whether it is zero, or with `invert` whether it is not. It reads into the bytes' padding.
Buffer zero_bits(std::string_view bytes, bool invert) {
  constexpr std::uint64_t low_bits = 0x7f7f'7f7f'7f7f'7f7f;
  constexpr std::uint64_t gather_tops = 0x0002'0408'1020'4081;
  return pack_indexes((bytes.size() + 7) / 8, 1, [&](std::size_t group) {
    const auto eight = load<std::uint64_t>(bytes.data() + 8 * group);
    const std::uint64_t not_zero = ((((eight & low_bits) + low_bits) | eight) & ~low_bits) * gather_tops >> 56;
    return invert ? not_zero : ~not_zero;
  });
}

/// @pre `null_map` is padded, and `node` has no nulls yet.
Node with_nulls(Node node, NullMap null_map) {
  node.nullable = true;
  if (node.buffers.empty()) return node;  // The null type.
  node.nulls = null_map.size() - simd::count_equal(null_map, 0);
  if (node.nulls != 0) node.buffers[0] = lend(zero_bits(bytes_of(null_map.data(), null_map.size()), false));
  return node;
}

Node named(Node node, std::string_view name) {
  if (!is_utf8(name) || name.find('\0') != std::string_view::npos) {
    fail(ErrorCode::unsupported, "the name {} is not text, as an Arrow field's must be", excerpt(name));
  }
  node.name = name;
  return node;
}

/// polars refuses a zone that is an offset, so it becomes a name, or else UTC. The instants are the same.
std::string arrow_zone(const std::string& zone) {
  constexpr std::string_view fixed = "Fixed/UTC";
  if (!zone.starts_with(fixed)) return zone;
  const std::string offset = zone.substr(fixed.size());
  const int hours = std::atoi(offset.c_str());  // NOLINT(cert-err34-c): what is no number gives UTC.
  return offset.ends_with(":00:00") && hours != 0 && hours >= -12 && hours <= 14 ? fmt::format("Etc/GMT{:+}", -hours)
                                                                                 : "UTC";
}

/// The values in the type that has Arrow's layout. A time is passed on whatever its year.
Column laid_out(const Column& values, const Type& to) try {
  const auto bounds = to.kind() == TypeKind::decimal ? casting::Bounds::if_converted : casting::Bounds::never;
  return casting::convert(values, to, casting::Policy({}, bounds));
} catch (const casting::Misfit& misfit) {
  throw Error(misfit.error);  // Its row may be one of an array's items.
}

Node fixed_node(std::string format, const Column& values) {
  return {.format = std::move(format), .rows = values.size(), .buffers = {nullptr, lend(packed(values).data().bytes)}};
}

Node struct_node(std::size_t rows) { return {.format = "+s", .rows = rows, .buffers = {nullptr}}; }
Node null_node(std::size_t rows) { return {.format = "n", .rows = rows, .nulls = rows, .nullable = true}; }

/// Keys are 32 bits wide whatever a block's were, since every batch must have the same type.
Node keyed_node(Buffer keys, Node entries) {
  const std::size_t rows = keys.size() / sizeof(std::int32_t);
  if (entries.rows > INT32_MAX) fail(ErrorCode::unsupported, "a dictionary cannot have {} entries", entries.rows);
  return {.format = "i", .rows = rows, .buffers = {nullptr, lend(std::move(keys))}, .dictionary = {std::move(entries)}};
}

/// 1 for each index that `is_null`, and 0 for the others.
template <typename IsNull>
Buffer null_map_of(Indexes indexes, IsNull is_null) {
  return indexes.visit([&](auto all) {
    return pack_indexes(all.size(), 1, [&](std::size_t row) { return is_null(std::uint64_t{all[row]}); });
  });
}

bool is_self_described(const Type& type) {
  return type.kind() == TypeKind::dynamic || type.kind() == TypeKind::json ||
         std::ranges::any_of(type.children(), is_self_described);
}

/// Arrow's map has 32-bit offsets.
Node map_node(const Column& values, Node entries) {
  if (entries.rows > INT32_MAX) fail(ErrorCode::unsupported, "a batch of maps cannot have {} entries", entries.rows);
  const std::span<const std::uint64_t> offsets = values.offsets();
  Buffer narrow = pack_indexes(offsets.size(), 4, [offsets](std::size_t row) { return offsets[row]; });
  entries.name = "entries";
  return {.format = "+m",
          .rows = values.size(),
          .buffers = {nullptr, lend(std::move(narrow))},
          .children = {std::move(entries)}};
}

class Exporter {
 public:
  Exporter(const ArrowExportOptions& options, Keeps keeps)
      : options_(options), binary_(options.binary_strings.value_or(options.lossless)), keeps_(keeps) {}

  Node block(const Block& block) const {
    Node batch = struct_node(block.rows());
    batch.children.resize(block.schema().size());
    for_each_column(block.schema().size(), block.rows(), options_.threads, [&](std::size_t i) {
      const Field& field = block.schema()[i];
      try {
        batch.children[i] = named(column(block.column(i)), field.name);
      } catch (const Error& error) {
        throw error.within({.column = field.name});
      }
      if (comes_back(field.type)) batch.children[i].metadata = encode_metadata(type_key, field.type.name());
    });
    return batch;
  }

 private:
  bool comes_back(const Type& type) const {
    return keeps_ > Keeps::declared_types || (keeps_ == Keeps::declared_types && !is_self_described(type));
  }

  Node column(const Column& values) const {
    const Type& type = values.type();
    switch (type.kind()) {
      case TypeKind::nothing: return null_node(values.size());
      case TypeKind::boolean:
        return {.format = "b", .rows = values.size(), .buffers = {nullptr, lend(zero_bits(values.bytes(), true))}};
      case TypeKind::bfloat16: return widened_floats(values);
      case TypeKind::float32: return fixed_node("f", values);
      case TypeKind::float64: return fixed_node("g", values);
      case TypeKind::decimal: return decimals(values);
      case TypeKind::date:
      case TypeKind::date32: return fixed_node("tdD", laid_out(values, types::plain(TypeKind::date32)));
      case TypeKind::datetime:
      case TypeKind::datetime64:
      case TypeKind::time:
      case TypeKind::time64:
      case TypeKind::interval: return times(values);
      case TypeKind::uuid:
      case TypeKind::ipv4:
      case TypeKind::ipv6: return printed_node(values);
      case TypeKind::enum8: return labels<std::int8_t>(values);
      case TypeKind::enum16: return labels<std::int16_t>(values);
      case TypeKind::string: return strings(values);
      case TypeKind::fixed_string: return fixed_node(fmt::format("w:{}", type.width()), values);
      case TypeKind::aggregate_function: return string_node(values, true);
      case TypeKind::nullable: return nullables(values);
      case TypeKind::array:
      case TypeKind::qbit:
      case TypeKind::map: return lists(values);
      case TypeKind::tuple: return tuples(values);
      case TypeKind::low_cardinality: return dictionary(values);
      case TypeKind::variant: return variants(values);
      case TypeKind::dynamic: return with_variant_nulls(self_described(values), values);
      case TypeKind::json: return self_described(values);
      case COLWIRE_INTEGER_KINDS: break;
    }
    if (type.width() > 8) return printed_node(values);
    const std::string_view letters = is_signed_integer(type.kind()) ? signed_letters : unsigned_letters;
    return fixed_node({letters[std::countr_zero(type.width())]}, values);
  }

  Node string_node(const Column& values, bool binary) const {
    return options_.string_views ? views_node(values, binary) : offsets_node(values, binary);
  }

  /// Values that are always ASCII, as ClickHouse prints them.
  Node printed_node(const Column& values) const {
    return string_node(print::text_column(values, {.style = print::Style::raw}), false);
  }

  static Node widened_floats(const Column& values) {
    const auto halves = values.values<BFloat16>();
    Buffer floats =
        pack_indexes(halves.size(), 4, [&](std::size_t row) { return std::uint32_t{halves[row].bits} << 16; });
    return {.format = "f", .rows = values.size(), .buffers = {nullptr, lend(std::move(floats))}};
  }

  Node decimals(const Column& values) const {
    const Type& type = values.type();
    if (type.precision() > widest_decimal) return printed_node(values);
    // ClickHouse lets a value have more digits than its precision, and Parquet would cut them.
    const unsigned stored_digits = type.width() == 4 ? 10 : type.width() == 8 ? 19 : widest_decimal;
    const unsigned precision = options_.lossless ? stored_digits : type.precision();
    const Column wide = laid_out(values, types::decimal(widest_decimal, type.scale()));
    try {
      laid_out(wide, types::decimal(precision, type.scale()));  // Only to check.
    } catch (const Error& error) {
      throw error.with({"to have room for more digits", "lossless"});
    }
    return fixed_node(fmt::format("d:{},{}", precision, type.scale()), wide);
  }

  Node times(const Column& values) const {
    const Type& type = values.type();
    const std::optional<std::int64_t> tick = casting::nanoseconds_per_tick(type);
    if (!tick || (options_.lossless && type.kind() == TypeKind::interval)) return fixed_node("l", values);
    std::size_t unit = 3;
    for (std::int64_t step = 1000; unit > 0 && step <= *tick; step *= 1000) --unit;
    if (!casting::is_in(type, casting::sort::instant))
      return fixed_node({'t', 'D', unit_letters[unit]}, laid_out(values, types::interval(3 - unit)));
    const std::string zone = arrow_zone(type.timezone().empty() ? options_.timezone : type.timezone());
    return fixed_node(fmt::format("ts{}:{}", unit_letters[unit], zone), laid_out(values, types::datetime64(3 * unit)));
  }

  Node strings(const Column& values) const {
    if (!binary_) require_utf8(values);
    return string_node(values, binary_);
  }

  template <typename Code>
  Node labels(const Column& values) const {
    const std::span<const EnumItem> items = values.type().enum_items();
    const int lowest = items.front().value;
    std::vector<std::int32_t> key_of(items.back().value - lowest + 1, -1);
    Builder entries(types::plain(TypeKind::string));
    for (const EnumItem& item : items) {
      key_of[item.value - lowest] = static_cast<std::int32_t>(entries.size());
      entries.append_bytes(item.label);
    }
    const std::span<const Code> codes = values.values<Code>();
    Buffer keys = pack_indexes(codes.size(), 4, [&](std::size_t row) {
      const auto slot = static_cast<std::size_t>(codes[row] - lowest);
      if (slot >= key_of.size() || key_of[slot] < 0) {
        fail(ErrorCode::corrupt, "{} is not an item of {}", +codes[row], excerpt(values.type().name()));
      }
      return key_of[slot];
    });
    if (options_.dictionaries) return keyed_node(std::move(keys), strings(entries.finish()));
    return strings(decode_dictionary(
        make_dictionary(types::low_cardinality(entries.type()), std::move(keys), 4, entries.finish())));
  }

  Node dictionary(const Column& values) const {
    const bool nullable = values.type().admits_null();
    const Column& all = nullable ? values.child(0).child(0) : values.child(0);
    // As categories, pandas refuses NaN, takes 0 for -0, and gets timestamps without their zone.
    const TypeKind kind = all.type().kind();
    const bool suits_pandas = !is_float(kind) && kind != TypeKind::datetime && kind != TypeKind::datetime64;
    if (!options_.dictionaries || !suits_pandas) return column(decode_dictionary(values));

    // The entry for NULL is left out: it would repeat the default value, and categories must differ.
    const std::size_t skipped = nullable && all.size() != 0 ? 1 : 0;
    Buffer keys = values.indexes().visit([&](auto from) {
      return pack_indexes(from.size(), 4, [from, skipped](std::size_t row) {
        return static_cast<std::uint32_t>(from[row]) - (from[row] != 0 ? static_cast<std::uint32_t>(skipped) : 0);
      });
    });
    Node node = keyed_node(std::move(keys), column(all.slice(skipped, all.size() - skipped)));
    if (!nullable) return node;
    const Buffer nulls = null_map_of(values.indexes(), [](std::uint64_t key) { return key == 0; });
    return with_nulls(std::move(node), nulls.as<std::uint8_t>());
  }

  Node nullables(const Column& values) const {
    try {
      return with_nulls(column(values.child(0)), values.null_map());
    } catch (const Error&) {
      // What lies under a NULL can be anything, such as an Enum's 0. Only a fault in the other rows counts.
      Builder cleaned(values.type());
      for (std::size_t row = 0; row < values.size(); ++row) append_row(cleaned, values, row);
      return with_nulls(column(cleaned.finish().child(0)), values.null_map());
    }
  }

  Node lists(const Column& values) const {
    Node items = named(column(values.child(0)), "item");
    if (values.type().kind() == TypeKind::map) {
      items.children[0].name = "key";
      items.children[1].name = "value";
      // Arrow allows no key that can be null, as one of Nothing or a Variant can.
      if (options_.maps && !items.children[0].nullable) return map_node(values, std::move(items));
    }
    return {.format = "+L",
            .rows = values.size(),
            .buffers = {nullptr, lend(values.data().offsets)},
            .children = {std::move(items)}};
  }

  Node tuples(const Column& values) const {
    const std::span<const std::string> names = values.type().child_names();
    Node node = struct_node(values.size());
    for (std::size_t i = 0; i < values.children().size(); ++i) {
      node.children.push_back(named(column(values.child(i)), names.empty() ? std::to_string(i + 1) : names[i]));
    }
    // DuckDB and Parquet refuse a struct with no field.
    if (node.children.empty()) node.children.push_back(named(null_node(values.size()), "empty"));
    return node;
  }

  Node variants(const Column& values) const {
    Node node = struct_node(values.size());
    for (std::size_t i = 0; i < values.children().size(); ++i) {
      const Buffer others = null_map_of(values.indexes(), [i](std::uint64_t chosen) { return chosen != i; });
      const NullMap gaps = others.as<std::uint8_t>();
      const Column& alternative = values.child(i);
      node.children.push_back(named(with_nulls(column(spread(alternative, gaps)), gaps), alternative.type().name()));
    }
    return with_variant_nulls(std::move(node), values);
  }

  static Node with_variant_nulls(Node node, const Column& values) {
    const std::size_t count = values.children().size();
    const Buffer nulls = null_map_of(values.indexes(), [count](std::uint64_t chosen) { return chosen >= count; });
    return with_nulls(std::move(node), nulls.as<std::uint8_t>());
  }

  /// The types in a Dynamic or JSON differ from block to block, so they cannot be in the schema.
  Node self_described(const Column& values) const {
    if (keeps_ < Keeps::dynamic_types) return json_text(values, print::Times::simple);
    // An import tells the text from the binary form by Arrow's type, and would read a local time in another zone.
    const bool is_object = values.type().kind() == TypeKind::json;
    if (keeps_ == Keeps::dynamic_types && is_object && !binary_) return json_text(values, print::Times::iso);
    Builder forms(types::plain(TypeKind::string));
    for (std::size_t row = 0; row < values.size(); ++row) {
      write_row_form(values, row, forms.string_bytes());
      forms.end_string();
    }
    return string_node(forms.finish(), true);
  }

  Node json_text(const Column& values, print::Times times) const {
    const TimeZone zone = TimeZone::load_or_local(options_.timezone);
    return strings(print::text_column(
        values, {.style = print::Style::json, .timezone = zone, .quote_denormals = true, .times = times}));
  }

  const ArrowExportOptions& options_;
  bool binary_;
  Keeps keeps_;
};

Node exported(const Block& block, const ArrowExportOptions& options) {
  return export_block(block, options, options.lossless ? Keeps::everything : Keeps::values);
}

}  // namespace

Node export_block(const Block& block, const ArrowExportOptions& options, Keeps keeps) {
  return Exporter(options, keeps).block(block);
}

}  // namespace arrow

void export_arrow(const Schema& schema, ArrowSchema* out, const ArrowExportOptions& options) {
  arrow::fill(arrow::exported(Block::empty(schema), options), out);
}

void export_arrow(const Block& block, ArrowArray* out, const ArrowExportOptions& options) {
  arrow::fill(arrow::exported(block, options), out);
}

}  // namespace colwire
