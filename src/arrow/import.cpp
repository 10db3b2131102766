// Arrow's values into a given ClickHouse type.

#include "arrow/import.hpp"

#include <algorithm>

#include "arrow/field.hpp"
#include "arrow/natural.hpp"
#include "base/fail.hpp"
#include "base/workers.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"

namespace colwire {
namespace arrow {
namespace {

std::optional<Type> exported_type(const ArrowSchema& field, const Limits& limits) {
  const std::optional<std::string_view> name = find_metadata(field, type_key);
  return name ? std::optional(Type::parse(*name, limits)) : std::nullopt;
}

/// Whether Arrow's own type for it is a stand-in, such as text for a UUID, which alone would convert otherwise.
bool needs_its_type(const Type& type) {
  using namespace casting::sort;
  const bool stands_in = casting::is_in(type, variant | object | enumeration | uuid | ipv4 | ipv6 | state) ||
                         (casting::is_in(type, integer) && type.width() > 8) || type.kind() == TypeKind::interval ||
                         (casting::is_in(type, decimal) && type.width() > 16) || type.kind() == TypeKind::time ||
                         type.kind() == TypeKind::time64 || type.kind() == TypeKind::map;
  return stands_in || std::ranges::any_of(type.children(), needs_its_type);
}

}  // namespace

BatchImporter::BatchImporter(const ArrowSchema& schema, ArrowImportOptions options)
    : options_(std::move(options)),
      schema_(options_.structure ? *options_.structure : import_arrow(schema, options_.limits)) {
  require_struct(schema);
  origins_ = origins_of(schema_, names_of_fields(schema));
}

std::vector<std::size_t> origins_of(const Schema& structure, std::span<const std::string> names) {
  std::vector<std::size_t> origins;
  std::vector<bool> used(names.size());
  std::size_t first_unused = 0;
  for (const Field& wanted : structure) {
    while (first_unused < names.size() && used[first_unused]) ++first_unused;
    std::size_t index = first_unused;
    while (index < names.size() && (used[index] || names[index] != wanted.name)) ++index;
    if (index == names.size()) fail(ErrorCode::type_mismatch, "the data lacks the column {}", excerpt(wanted.name));
    used[index] = true;
    origins.push_back(index);
  }
  if (const auto extra = std::find(used.begin(), used.end(), false); extra != used.end()) {
    fail(ErrorCode::type_mismatch, "the structure lacks the column {}", excerpt(names[extra - used.begin()]));
  }
  return origins;
}

Block BatchImporter::block(const Values& batch, std::uint64_t rows_before) const {
  require_whole_rows(batch);
  const casting::Policy policy(
      CastOptions{options_.timezone, options_.round, options_.null_as_default, options_.limits});
  std::vector<Column> columns(schema_.size());
  for_each_column(columns.size(), batch.size(), options_.threads, [&](std::size_t i) {
    const std::size_t origin = origins_[i];
    const Column given =
        unconverted(*batch.schema().children[origin], batch.field(origin), schema_[i], options_.limits, rows_before);
    columns[i] = casting::cast_field(given, schema_[i], policy, rows_before);
  });
  return {schema_, std::move(columns)};
}

void require_struct(const ArrowSchema& schema) {
  if (schema.release == nullptr) fail(ErrorCode::invalid_argument, "the Arrow schema has been released");
  if (std::string_view(schema.format) != "+s") {
    fail(ErrorCode::type_mismatch, "expected a table, which in Arrow is a struct, found the format {}",
         excerpt(schema.format));
  }
}

void require_whole_rows(const Values& batch) {
  if (batch.without(batch.null_map().as<std::uint8_t>()).size() != batch.size()) {
    fail(ErrorCode::type_mismatch, "a whole row of the Arrow data is null");
  }
}

Column unconverted(const ArrowSchema& field, const Values& values, const Field& target, const Limits& limits,
                   std::uint64_t rows_before) {
  return casting::in_field(target.name, rows_before, [&] {
    const std::optional<Type> exported = exported_type(field, limits);
    const bool as_exported = exported && (*exported == target.type || needs_its_type(*exported));
    return as_exported ? exported_column(values, *exported, limits) : natural_column(values, target.type, limits);
  });
}

Type own_type(const ArrowSchema& field, const Limits& limits) {
  const std::optional<Type> exported = exported_type(field, limits);
  return exported ? *exported : nearest_type(field, limits);
}

}  // namespace arrow

Schema import_arrow(const ArrowSchema& schema, const Limits& limits) {
  arrow::require_struct(schema);
  std::vector<Field> fields;
  for (const ArrowSchema* field : arrow::fields_of(schema)) {
    const std::string name(arrow::name_of(*field));
    fields.push_back({name, casting::in_field(name, 0, [&] { return arrow::own_type(*field, limits); })});
  }
  return Schema(std::move(fields));
}

Block import_arrow(const ArrowSchema& schema, const ArrowArray& array, const ArrowImportOptions& options) {
  if (array.release == nullptr) fail(ErrorCode::invalid_argument, "the Arrow array has been released");
  const arrow::BatchImporter importer(schema, options);
  return importer.block({schema, array, 0, static_cast<std::size_t>(array.length)}, 0);
}

}  // namespace colwire
