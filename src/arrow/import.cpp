// Arrow's values into a given ClickHouse type.

#include "arrow/import.hpp"

#include <colwire/value.hpp>

#include <algorithm>

#include "arrow/cast.hpp"
#include "arrow/field.hpp"
#include "arrow/spread.hpp"
#include "base/budget.hpp"
#include "base/fail.hpp"
#include "columns/cell.hpp"
#include "columns/convert.hpp"
#include "columns/dictionary.hpp"
#include "columns/row_form.hpp"
#include "parse/json_column.hpp"
#include "print/json_text.hpp"
#include "types/make_type.hpp"

namespace colwire {
namespace arrow {
namespace {

std::span<ArrowSchema* const> fields_of(const ArrowSchema& schema) {
  return {schema.children, static_cast<std::size_t>(schema.n_children)};
}

std::optional<std::size_t> find_field(const ArrowSchema& schema, std::string_view name) {
  const auto fields = fields_of(schema);
  const auto found = std::ranges::find(fields, name, [](const ArrowSchema* field) { return name_of(*field); });
  return found != fields.end() ? std::optional<std::size_t>(found - fields.begin()) : std::nullopt;
}

/// Runs `step`, and names the column in what it throws.
template <typename Step>
auto in_column(std::string_view name, Step&& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw error.within({.column = std::string(name)});
  }
}

std::optional<Type> exported_type(const ArrowSchema& field, const Limits& limits) {
  const std::optional<std::string_view> name = find_metadata(field, type_key);
  return name ? std::optional(Type::parse(*name, limits)) : std::nullopt;
}

void require_struct(const ArrowSchema& schema) {
  if (schema.release == nullptr) fail(ErrorCode::invalid_argument, "the Arrow schema has been released");
  if (std::string_view(schema.format) != "+s") {
    fail(ErrorCode::type_mismatch, "expected a table, which in Arrow is a struct, found the format {}",
         excerpt(schema.format));
  }
}

bool needs_its_type(const Type& type) {
  return type.kind() == TypeKind::dynamic || type.kind() == TypeKind::json || type.kind() == TypeKind::interval ||
         std::ranges::any_of(type.children(), needs_its_type);
}

bool lacks_default(const Type& type) {
  return type.kind() == TypeKind::aggregate_function ||
         (type.layout() == Layout::tuple && std::ranges::any_of(type.children(), lacks_default));
}

/// As `spread`, but every row is one that ClickHouse can read. `hidden` says that the gaps lie under NULLs.
Column fill_gaps(const Column& values, std::span<const std::uint8_t> gaps, bool hidden) {
  if (values.size() == gaps.size() || !lacks_default(values.type())) return spread(values, gaps);
  if (!hidden || values.size() == 0) {
    fail(ErrorCode::type_mismatch, "{} has no default value to stand for a null", excerpt(values.type().name()));
  }
  Builder builder(values.type());
  std::size_t next = 0;
  for (const std::uint8_t gap : gaps) append_row(builder, values, gap != 0 ? 0 : next++);
  return builder.finish();
}

Column convert_each(const Column& values, const Type& to) {
  Builder builder(to);
  for (std::size_t row = 0; row < values.size(); ++row) append_value(builder, values.at(row));
  return builder.finish();
}

class Importer {
 public:
  /// `lossless` says that the values come from a lossless export of the type that they are asked for in.
  Importer(const ArrowImportOptions& options, bool lossless) : options_(options), lossless_(lossless) {}

  /// Only the rows that are not null are converted, so what lies under a null never matters.
  Column column(const Values& values, const Type& to) const {
    if (to.layout() == Layout::dictionary) return encode_dictionary(to, column(values, to.child(0)));
    Buffer nulls = values.null_map();
    const std::span<const std::uint8_t> gaps = nulls.as<std::uint8_t>();
    const Values present = values.without(gaps);
    const bool takes_null = to.admits_null() || to.kind() == TypeKind::nothing || options_.null_as_default;
    if (present.size() != values.size() && !takes_null) {
      fail(ErrorCode::type_mismatch, "{} cannot hold a null; set null_as_default to make it zero or empty",
           excerpt(to.name()));
    }
    if (to.layout() != Layout::nullable) return fill_gaps(not_null(present, to), gaps, false);
    Column inner = fill_gaps(not_null(present, to.child(0)), gaps, true);
    return make_nullable(to, std::move(nulls), std::move(inner));
  }

 private:
  Column not_null(const Values& values, const Type& to) const {
    if (values.size() == 0) return Column::empty(to);
    const std::string_view format = values.format();
    switch (to.layout()) {
      case Layout::array:
        if (is_list(format)) return lists(values, to);
        break;
      case Layout::tuple:
        if (format == "+s") return tuples(values, to, to.child_names());
        break;
      case Layout::variant:
        if (to.kind() == TypeKind::dynamic && lossless_) return from_row_forms(values, to);
        return names_alternatives(values.schema(), to) ? variants(values, to) : convert_each(nearest(values), to);
      case Layout::object: return lossless_ ? from_row_forms(values, to) : objects(values, to);
      case Layout::dictionary: return column(values, to);
      default:
        if (!format.starts_with('+')) return cast(values.scalars(), to, lossless_);
    }
    fail(ErrorCode::type_mismatch, "cannot put a value of type {} into {}", excerpt(type_of(values).name()),
         excerpt(to.name()));
  }

  Type type_of(const Values& values) const { return types::unwrapped(nearest_type(values.schema(), options_.limits)); }
  Column nearest(const Values& values) const { return not_null(values, type_of(values)); }

  Column lists(const Values& values, const Type& to) const {
    auto [offsets, items] = values.items();
    const std::span<const std::uint64_t> ends = offsets.as<std::uint64_t>();
    for (std::size_t row = 0; to.dimension() != 0 && row < values.size(); ++row) {
      if (const std::uint64_t found = ends[row + 1] - ends[row]; found != to.dimension()) {
        fail(ErrorCode::type_mismatch, "expected {} values in a {}, found {}", to.dimension(), to.name(), found);
      }
    }
    if (to.kind() != TypeKind::map) return make_array(to, std::move(offsets), column(items, to.child(0)));
    // Everyone has other names for a map's key and value, so they go by position.
    const Type pair = types::tuple({to.child(0).child(0), to.child(0).child(1)});
    const Column entries = column(items, pair);
    return make_array(to, std::move(offsets), with_type(entries, to.child(0), entries.data().children));
  }

  Column tuples(const Values& values, const Type& to, std::span<const std::string> names) const {
    const auto fields = fields_of(values.schema());
    const bool stands_for_empty = to.children().empty() && fields.size() == 1 && *fields[0]->format == 'n';
    if (fields.size() != to.children().size() && !stands_for_empty) {
      fail(ErrorCode::type_mismatch, "expected {} fields for {}, found {}", to.children().size(), excerpt(to.name()),
           fields.size());
    }
    std::vector<Column> elements;
    for (std::size_t i = 0; i < to.children().size(); ++i) {
      std::optional<std::size_t> index = names.empty() ? i : find_field(values.schema(), names[i]);
      if (!index && name_of(*fields[i]) == std::to_string(i + 1)) index = i;
      if (!index) fail(ErrorCode::type_mismatch, "the struct lacks the field {}", excerpt(names[i]));
      elements.push_back(column(values.field(*index), to.child(i)));
    }
    return make_tuple(to, values.size(), std::move(elements));
  }

  /// Whether it is a struct of nullable alternatives, as exported.
  static bool names_alternatives(const ArrowSchema& schema, const Type& to) {
    return std::string_view(schema.format) == "+s" && to.kind() == TypeKind::variant &&
           fields_of(schema).size() == to.children().size() && std::ranges::all_of(to.children(), [&](const Type& one) {
             return find_field(schema, one.name()).has_value();
           });
  }

  Column variants(const Values& values, const Type& to) const {
    constexpr char none = '\xff';
    Buffer discriminators = Buffer::filled(values.size(), none);
    std::vector<Column> alternatives;
    for (const Type& type : to.children()) {
      const Values field = values.field(find_field(values.schema(), type.name()).value_or(0));
      const Buffer nulls = field.null_map();
      for (std::size_t row = 0; row < values.size(); ++row) {
        if (nulls.data()[row] != 0) continue;
        if (std::exchange(discriminators.data()[row], static_cast<char>(alternatives.size())) != none) {
          fail(ErrorCode::type_mismatch, "a value of {} has more than one of its alternatives", excerpt(to.name()));
        }
      }
      alternatives.push_back(not_null(field.without(nulls.as<std::uint8_t>()), type));
    }
    return make_variant(to, std::move(discriminators), 1, std::move(alternatives));
  }

  Column objects(const Values& values, const Type& to) const {
    const Column given = nearest(values);
    const bool is_text = given.type().kind() == TypeKind::string;
    return parse::json_column(is_text ? given : print::json_text(given, "UTC"), to, options_.limits);
  }

  Column from_row_forms(const Values& values, const Type& to) const {
    const Column forms = not_null(values, types::plain(TypeKind::string));
    Budget budget(options_.limits.max_block_bytes);
    const Budget::Scope scope(budget);
    RowFormReader reader(options_.limits);
    Builder builder(to);
    for (std::size_t row = 0; row < forms.size(); ++row) {
      Cursor in(bytes_at(forms, row));
      reader.read(in, builder);
      if (!in.rest().empty()) {
        fail(ErrorCode::corrupt, "{} bytes follow a value of {}", in.rest().size(), excerpt(to.name()));
      }
    }
    return builder.finish();
  }

  const ArrowImportOptions& options_;
  bool lossless_;
};

}  // namespace

BatchImporter::BatchImporter(const ArrowSchema& schema, ArrowImportOptions options)
    : options_(std::move(options)),
      schema_(options_.structure ? *options_.structure : import_arrow(schema, options_.limits)) {
  require_struct(schema);
  const auto fields = fields_of(schema);
  std::vector<bool> used(fields.size());
  for (const Field& wanted : schema_) {
    std::size_t index = 0;
    while (index < fields.size() && (used[index] || name_of(*fields[index]) != wanted.name)) ++index;
    if (index == fields.size()) fail(ErrorCode::type_mismatch, "the data lacks the column {}", excerpt(wanted.name));
    used[index] = true;
    origins_.push_back({index, in_column(wanted.name, [&] { return exported_type(*fields[index], options_.limits); })});
  }
  if (const auto extra = std::find(used.begin(), used.end(), false); extra != used.end()) {
    fail(ErrorCode::type_mismatch, "the structure lacks the column {}",
         excerpt(name_of(*fields[extra - used.begin()])));
  }
}

Block BatchImporter::block(const Values& batch) const {
  if (batch.without(batch.null_map().as<std::uint8_t>()).size() != batch.size()) {
    fail(ErrorCode::type_mismatch, "a whole row of the Arrow data is null");
  }
  std::vector<Column> columns;
  for (const Field& field : schema_) {
    const Origin& origin = origins_[columns.size()];
    columns.push_back(in_column(field.name, [&] { return column(batch.field(origin.field), origin, field.type); }));
  }
  return {schema_, std::move(columns)};
}

Column BatchImporter::column(const Values& values, const Origin& origin, const Type& type) const {
  // What only the exported type explains has to be read as that first.
  if (origin.exported && *origin.exported != type && needs_its_type(*origin.exported)) {
    return convert_each(Importer(options_, true).column(values, *origin.exported), type);
  }
  return Importer(options_, origin.exported == type).column(values, type);
}

}  // namespace arrow

Schema import_arrow(const ArrowSchema& schema, const Limits& limits) {
  arrow::require_struct(schema);
  std::vector<Field> fields;
  for (const ArrowSchema* field : arrow::fields_of(schema)) {
    const std::string name(arrow::name_of(*field));
    fields.push_back({name, arrow::in_column(name, [&] {
                        const std::optional<Type> exported = arrow::exported_type(*field, limits);
                        return exported ? *exported : arrow::nearest_type(*field, limits);
                      })});
  }
  return Schema(std::move(fields));
}

Block import_arrow(const ArrowSchema& schema, const ArrowArray& array, const ArrowImportOptions& options) {
  if (array.release == nullptr) fail(ErrorCode::invalid_argument, "the Arrow array has been released");
  const arrow::BatchImporter importer(schema, options);
  return importer.block({schema, array, 0, static_cast<std::size_t>(array.length)});
}

}  // namespace colwire
