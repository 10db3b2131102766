#include "arrow/natural.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "arrow/field.hpp"
#include "arrow/shape.hpp"
#include "base/budget.hpp"
#include "base/fail.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/cell.hpp"
#include "columns/dictionary.hpp"
#include "columns/row_form.hpp"
#include "columns/spread.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire::arrow {
namespace {

using casting::Bounds;

bool may_hold_a_time(const Type& type) {
  return casting::is_in(type, casting::sort::times) || std::ranges::any_of(type.children(), may_hold_a_time);
}

/// The part of an exported type that a field of its struct stands for.
const Type* part_for(const Type* whole, std::size_t index, std::string_view name) {
  if (whole == nullptr) return nullptr;
  const std::span<const Type> parts = whole->children();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (name == (whole->child_names().empty() ? parts[i].name() : whole->child_names()[i])) return &parts[i];
  }
  return index < parts.size() ? &parts[index] : nullptr;
}

void check_string_sizes(const Column& values, const Limits& limits) {
  if (values.type().kind() != TypeKind::string || values.data().bytes->size() <= limits.max_string_bytes) return;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const std::size_t size = bytes_at(values, row).size();
    if (size <= limits.max_string_bytes) continue;
    fail_limit(fmt::format("a string of {} bytes", size), "max_string_bytes", limits.max_string_bytes);
  }
}

/// The row of a union that has the `nth` value of a child.
std::size_t row_of_member(std::span<const std::uint8_t> children, std::size_t child, std::size_t nth) {
  return std::ranges::find_if(children, [&](std::uint8_t own) { return own == child && nth-- == 0; }) -
         children.begin();
}

/// A dictionary of strings stays one, so that only its entries are hashed.
std::optional<Column> dictionary_column(const Values& values, const Type& target, const Limits& limits) {
  if (target.layout() != Layout::dictionary || target.child(0).kind() != TypeKind::string) return std::nullopt;
  const auto picks = values.as_picks();
  if (!picks || values.format().starts_with('+') || values.has_nulls() || picks->first.has_nulls()) return std::nullopt;
  const Column entries = picks->first.scalars();
  if (entries.type().kind() != TypeKind::string) return std::nullopt;
  check_string_sizes(entries, limits);
  return encode_dictionary(target, entries).take(picks->second);
}

class NaturalReader {
 public:
  NaturalReader(Bounds bounds, bool needs_units, const Limits& limits)
      : policy_{{.limits = limits}, bounds}, needs_units_(needs_units) {}

  /// Only the rows that are not null are read, so what lies under a null never matters.
  Column column(const Values& values, bool nullable, const Type* exported, std::uint64_t depth) const {
    if (depth > policy_.limits.max_depth) fail_limit("the nesting of a type", "max_depth", policy_.limits.max_depth);
    if (exported != nullptr) exported = &types::unwrapped(*exported);
    const Buffer nulls = values.null_map();
    const std::span<const std::uint8_t> gaps = nulls.as<std::uint8_t>();
    Column present = casting::with_rows([&] { return not_null(values.without(gaps), exported, depth); },
                                        [&](std::size_t nth) { return row_between_gaps(gaps, nth); });
    const Type& type = present.type();
    const bool is_scalar = type.layout() == Layout::fixed || type.layout() == Layout::string;
    if (present.size() == gaps.size() && !(nullable && is_scalar)) return present;
    const Type with_null = is_scalar ? types::nullable(type) : type.admits_null() ? type : types::variant({type});
    return casting::convert_between_nulls(present, gaps, with_null, {});
  }

 private:
  static bool is_nullable(const ArrowSchema& field) { return (field.flags & ARROW_FLAG_NULLABLE) != 0; }

  Column not_null(const Values& values, const Type* exported, std::uint64_t depth) const {
    if (is_list(values.format())) return lists(values, exported, depth);
    if (values.format() == "+s") return tuples(values, exported, depth);
    if (is_union(values.format())) return unions(values, depth);
    const bool is_self_described =
        exported != nullptr && (exported->kind() == TypeKind::dynamic || exported->kind() == TypeKind::json);
    const bool is_text = values.format() == "u" || values.format() == "U" || values.format() == "vu";
    return is_self_described && !is_text ? from_row_forms(scalars(values), *exported) : scalars(values);
  }

  Column scalars(const Values& values) const {
    const Column stored = values.scalars();
    check_string_sizes(stored, policy_.limits);
    const Type type = nearest_scalar(values.schema());
    const std::optional<std::string_view> extension = find_metadata(values.schema(), extension_key);
    if (extension && needs_units_ && is_integer(type.kind()) && stored.size() != 0) {
      throw casting::Misfit(
          {ErrorCode::type_mismatch,
           fmt::format("the integers of the Arrow extension type {} count in a unit that colwire does "
                       "not know; convert them to dates or timestamps first",
                       excerpt(*extension))},
          0);
    }
    // As the bytes of its storage, a date64 would be a time in UTC.
    return casting::convert(stored, type, policy_);
  }

  Column lists(const Values& values, const Type* exported, std::uint64_t depth) const {
    std::pair<Buffer, Values> parts = values.items();
    const Type* const item = part_for(exported, 0, {});
    const bool is_map = values.format() == "+m";
    if (is_map && parts.second.has_nulls()) fail(ErrorCode::corrupt, "an entry of an Arrow map is null");
    const Column items = casting::with_rows(
        [&] {
          return is_map ? tuples(parts.second, item, depth, /*has_keys=*/true)
                        : column(parts.second, is_nullable(*values.schema().children[0]), item, depth + 1);
        },
        [&](std::size_t index) { return row_of_item(parts.first.as<std::uint64_t>(), index); });
    if (!is_map) return make_array(types::array(items.type()), std::move(parts.first), items);
    const Type map = types::map(items.child(0).type(), items.child(1).type());
    return make_array(map, std::move(parts.first), with_type(items, map.child(0), items.data().children));
  }

  Column tuples(const Values& values, const Type* exported, std::uint64_t depth, bool has_keys = false) const {
    std::vector<Column> elements;
    std::vector<Type> element_types;
    for (const ArrowSchema* field : fields_of(values.schema())) {
      const std::size_t index = elements.size();
      const bool nullable = is_nullable(*field) && !(has_keys && index == 0);
      elements.push_back(casting::in_member(name_of(*field), [&] {
        return column(values.field(index), nullable, part_for(exported, index, name_of(*field)), depth + 1);
      }));
      element_types.push_back(elements.back().type());
    }
    std::vector<std::string> names = element_names(values.schema());
    // Names that no Tuple can have leave the positions to go by.
    const std::set<std::string_view> distinct(names.begin(), names.end());
    if (distinct.size() != names.size() || distinct.contains("")) names.clear();
    return make_tuple(types::tuple(std::move(element_types), std::move(names)), values.size(), std::move(elements));
  }

  Column unions(const Values& values, std::uint64_t depth) const {
    const std::pair<Buffer, std::vector<Values>> parts = values.members();
    const std::span<const std::uint8_t> children = parts.first.as<std::uint8_t>();
    std::vector<Column> members;
    std::vector<Type> member_types;
    for (const Values& member : parts.second) {
      members.push_back(
          casting::with_rows([&] { return column(member, false, nullptr, depth + 1); },
                             [&](std::size_t nth) { return row_of_member(children, members.size(), nth); }));
      member_types.push_back(members.back().type());
    }
    Builder merged(union_type(member_types));
    const casting::Policy as_they_are({.limits = policy_.limits}, Bounds::never);
    for (Column& member : members) member = casting::convert(member, merged.type(), as_they_are);
    std::vector<std::size_t> next(members.size());
    for (const std::uint8_t child : children) append_row(merged, members[child], next[child]++);
    return merged.finish();
  }

  Column from_row_forms(const Column& forms, const Type& type) const {
    Budget budget(policy_.limits.max_block_bytes);
    const Budget::Scope scope(budget);
    RowFormReader reader(policy_.limits);
    Builder builder(type);
    for (std::size_t row = 0; row < forms.size(); ++row) {
      Cursor in(bytes_at(forms, row));
      reader.read(in, builder);
      if (!in.rest().empty()) {
        fail(ErrorCode::corrupt, "{} bytes follow a value of {}", in.rest().size(), excerpt(type.name()));
      }
    }
    return builder.finish();
  }

  casting::Policy policy_;
  bool needs_units_;
};

}  // namespace

Column natural_column(const Values& values, const Type& target, const Limits& limits) {
  if (std::optional<Column> labels = dictionary_column(values, target, limits)) return *std::move(labels);
  const bool is_time = may_hold_a_time(target);
  const bool shows_units = is_time || types::unwrapped(target).kind() == TypeKind::string;
  return NaturalReader(is_time ? Bounds::always : Bounds::if_converted, shows_units, limits)
      .column(values, false, nullptr, 0);
}

Type union_type(std::span<const Type> members) {
  std::vector<Type> alternatives;
  for (const Type& member : members) {
    const Type& values = types::unwrapped(member);
    const std::span<const Type> own = values.kind() == TypeKind::variant ? values.children() : std::span(&values, 1);
    std::ranges::remove_copy(own, std::back_inserter(alternatives), Type());
  }
  return alternatives.empty() ? types::nullable(Type()) : types::variant(std::move(alternatives));
}

Column exported_column(const Values& values, const Type& exported, const Limits& limits) {
  const Column natural = NaturalReader(Bounds::never, false, limits).column(values, false, &exported, 0);
  return casting::convert(natural, exported, casting::Policy({.limits = limits}, Bounds::never));
}

}  // namespace colwire::arrow
