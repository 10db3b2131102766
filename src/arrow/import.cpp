// Arrow's values into a given ClickHouse type.

#include "arrow/import.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "arrow/field.hpp"
#include "arrow/natural.hpp"
#include "arrow/shape.hpp"
#include "base/budget.hpp"
#include "base/fail.hpp"
#include "base/workers.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "types/make_type.hpp"
#include "types/schema_limits.hpp"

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
  check_schema(schema, options_.limits);
  types::check_column_cost(schema_, options_.limits);
  origins_ = origins_of(schema_, names_of_fields(schema));
}

std::vector<std::size_t> origins_of(const Schema& structure, std::span<const std::string> names) {
  std::multimap<std::string_view, std::size_t> unused;  // Those of one name stay in their order.
  for (std::size_t index = 0; index < names.size(); ++index) unused.emplace(names[index], index);
  std::vector<std::size_t> origins;
  for (const Field& wanted : structure) {
    const auto found = unused.lower_bound(wanted.name);
    if (found == unused.end() || found->first != wanted.name) {
      fail(ErrorCode::type_mismatch, "the data lacks the column {}", excerpt(wanted.name));
    }
    origins.push_back(found->second);
    unused.erase(found);
  }
  if (!unused.empty())
    fail(ErrorCode::type_mismatch, "the structure lacks the column {}", excerpt(unused.begin()->first));
  return origins;
}

Block BatchImporter::block(const Values& batch, std::uint64_t rows_before) const {
  const casting::Policy policy(
      CastOptions{options_.timezone, options_.round, options_.null_as_default, options_.limits});
  std::vector<Column> columns(schema_.size());
  const auto convert = [&](std::size_t i, const Column& given) {
    columns[i] = casting::cast_field(given, schema_[i], policy, rows_before);
  };
  for_each_field(batch, {schema_, origins_, options_.limits, options_.threads}, rows_before, convert);
  return {schema_, std::move(columns)};
}

void for_each_field(const Values& batch, const FieldsToRead& fields, std::uint64_t rows_before,
                    const std::function<void(std::size_t, const Column&)>& take) {
  Budget whole(fields.limits.max_block_bytes);
  const Budget::Scope scope(whole);
  require_whole_rows(batch);
  // A budget is for one thread, so each column has its own, which starts with what the finished ones have taken.
  std::atomic<std::uint64_t> taken = 0;
  for_each_column(fields.targets.size(), batch.size(), fields.threads, [&](std::size_t i) {
    Budget budget(fields.limits.max_block_bytes);
    const Budget::Scope own_scope(budget);
    const std::uint64_t before = taken;
    const Field& target = fields.targets[i];
    const std::size_t origin = fields.origins[i];
    const Values values = casting::in_field(target.name, rows_before, [&] {
      Budget::charge(before);
      return batch.field(origin);
    });
    take(i, unconverted(*batch.schema().children[origin], values, target, fields.limits, rows_before));
    taken += budget.used() - std::min(before, budget.used());
  });
}

bool calls_for_fewer_rows(const Error& error, const Values& batch) {
  return batch.size() > 1 && std::ranges::count(error.advice(), "max_block_bytes", &Advice::option) != 0;
}

void require_struct(const ArrowSchema& schema) {
  if (schema.release == nullptr) fail(ErrorCode::invalid_argument, "the Arrow schema has been released");
  if (schema.format == nullptr) fail(ErrorCode::corrupt, "the Arrow schema has no format");
  if (std::string_view(schema.format) != "+s") {
    fail(ErrorCode::type_mismatch, "expected a table, which in Arrow is a struct, found the format {}",
         excerpt(schema.format));
  }
}

void require_whole_rows(const Values& batch) {
  if (batch.has_nulls()) {
    fail(ErrorCode::type_mismatch, "a whole row of the Arrow data is null");
  }
}

Column unconverted(const ArrowSchema& field, const Values& values, const Field& target, const Limits& limits,
                   std::uint64_t rows_before) {
  return casting::in_field(target.name, rows_before, [&] {
    std::optional<Type> exported = exported_type(field, limits);
    // Another program may have added nulls, and kept our metadata.
    if (exported && !exported->admits_null() && types::fits_in_nullable(*exported) && values.has_nulls()) {
      exported = types::nullable(*exported);
    }
    const bool as_exported = exported && (*exported == target.type || needs_its_type(*exported));
    return as_exported ? exported_column(values, *exported, limits) : natural_column(values, target.type, limits);
  });
}

Type own_type(const ArrowSchema& field, const Limits& limits) {
  const std::optional<Type> exported = exported_type(field, limits);
  if (exported) return *exported;
  Type nearest = nearest_type(field, limits);
  types::check_readable(nearest, limits);
  return nearest;
}

}  // namespace arrow

Schema import_arrow(const ArrowSchema& schema, const Limits& limits) {
  arrow::require_struct(schema);
  arrow::check_schema(schema, limits);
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
