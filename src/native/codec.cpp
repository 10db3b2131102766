#include "native/codec.hpp"

#include <algorithm>

#include "base/budget.hpp"
#include "native/families.hpp"
#include "types/kind_table.hpp"
#include "types/type_node.hpp"

namespace colwire::native {

// Given the count, 24.8 takes the column for full and sends the types and paths of later blocks to its shared part.
// Newer servers write the count and ignore the number, so the limit suits every reader.
std::uint64_t WriteContext::v1_limit(const Type& type, std::uint64_t count, std::uint64_t most, bool has_shared) const {
  if (has_shared) return count;  // It is full: what has been shared must not get a column of its own as well.
  const bool repeats_count = server.is_known() ? server.has(Change::v1_limit_ignored) : type.node().dynamic.came_full;
  return repeats_count ? count : std::max(count, most);
}

ReaderPtr make_reader(const Type& type, ReadContext& context) {
  Budget::charge(256);  // About what a reader takes.
  context.met_variant |= type.layout() == Layout::variant;
  // A Map's brackets are counted at its entries, which are tuples.
  const bool has_brackets =
      type.kind() == TypeKind::array || type.kind() == TypeKind::tuple || type.kind() == TypeKind::json;
  const AtDepth inside(context, context.depth + (has_brackets ? 1 : 0));
  switch (type.kind()) {
    case TypeKind::string: return string_reader(type, string_layout(context.string_offsets), context.limits);
    case TypeKind::nullable: return nullable_reader(type, make_reader(type.child(0), context));
    case TypeKind::array:
    case TypeKind::map: return array_reader(type, make_reader(type.child(0), context));
    case TypeKind::tuple: {
      std::vector<ReaderPtr> elements;
      for (const Type& element : type.children()) elements.push_back(make_reader(element, context));
      return tuple_reader(type, std::move(elements), context);
    }
    case TypeKind::low_cardinality: return low_cardinality_reader(type, context);
    case TypeKind::variant: return variant_reader(type, context);
    case TypeKind::dynamic: return dynamic_reader(type, context);
    case TypeKind::json: return json_reader(type, context);
    case TypeKind::qbit: return qbit_reader(type);
    case TypeKind::aggregate_function: return aggregate_reader(type);
    case COLWIRE_FIXED_WIDTH_KINDS: break;
  }
  return fixed_reader(type);
}

WriterPtr make_writer(const Column& column, const WriteContext& context) {
  switch (column.type().kind()) {
    case TypeKind::string: return string_writer(column, string_layout(context.string_offsets));
    case TypeKind::nullable: return nullable_writer(column, make_writer(column.child(0), context));
    case TypeKind::array:
    case TypeKind::map: return array_writer(column, make_writer(column.child(0), context));
    case TypeKind::tuple: {
      std::vector<WriterPtr> elements;
      for (const Column& element : column.children()) elements.push_back(make_writer(element, context));
      return tuple_writer(column.size(), std::move(elements));
    }
    case TypeKind::low_cardinality: return low_cardinality_writer(column);
    case TypeKind::variant: return variant_writer(column, context);
    case TypeKind::dynamic: return dynamic_writer(column, context);
    case TypeKind::json: return json_writer(column, context);
    case TypeKind::qbit: return qbit_writer(column);
    case TypeKind::aggregate_function:  // Its states lie end to end, with no lengths.
    case COLWIRE_FIXED_WIDTH_KINDS: break;
  }
  return fixed_writer(column);
}

}  // namespace colwire::native
