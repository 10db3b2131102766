#include "objects.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/column_data.hpp"
#include "columns/spread.hpp"
#include "object_json.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire::python {
namespace {

using casting::Sorts;

Column nan_as_null(const Column& numbers) {
  if (!is_float(numbers.type().kind())) return numbers;
  const auto nans_among = [](auto values) {
    return pack_indexes(values.size(), 1, [&](std::size_t row) { return std::isnan(values[row]); });
  };
  Buffer nans = numbers.type().kind() == TypeKind::float64 ? nans_among(numbers.values<double>())
                                                           : nans_among(numbers.values<float>());
  if (nans.view().find('\1') == std::string_view::npos) return numbers;
  return make_nullable(types::nullable(numbers.type()), std::move(nans), numbers);
}

/// The types that may hold values of all these, the narrowest first. None unless they are numbers, or one kind of time.
std::vector<Type> common_types(const std::vector<Type>& all) {
  using namespace casting::sort;
  using enum TypeKind;
  Sorts sorts = 0;
  unsigned scale = 0;
  for (const Type& type : all) {
    sorts |= type.kind() == boolean ? any : casting::sort_of(type);
    scale = std::max<unsigned>(scale, type.scale());
  }
  if (sorts == instant || sorts == casting::sort::interval) return all;
  if (sorts == integer)
    return {types::plain(uint64), types::plain(int128), types::plain(int256), types::plain(uint256)};
  if ((sorts & ~(integer | real)) == 0) return {types::plain(float64)};
  if ((sorts & ~(integer | casting::sort::decimal)) != 0) return {};
  constexpr unsigned usual_digits = 38;
  const Type widest = types::decimal(2 * usual_digits, scale);
  return scale <= usual_digits ? std::vector{types::decimal(usual_digits, scale), widest} : std::vector{widest};
}

/// A Dynamic in one type, if there is one that changes none of its values.
Column in_common_type(const Column& dynamic, const std::vector<Type>& alternatives) {
  const bool has_null = nulls_of(dynamic).view().find('\1') != std::string_view::npos;
  for (const Type& type : common_types(alternatives)) {
    try {
      return casting::convert(dynamic, has_null ? types::nullable(type) : type, {});
    } catch (const casting::Misfit&) {
      continue;
    }
  }
  return dynamic;
}

/// `column` with each Dynamic inside it replaced by the one type that holds its values, where there is one.
Column tightened(const Column& column) {
  const Type& type = column.type();
  std::vector<Column> parts;
  std::vector<Type> part_types;
  for (const Column& part : column.children()) {
    part_types.push_back(parts.emplace_back(tightened(part)).type());
  }
  switch (type.kind()) {
    case TypeKind::array: return with_type(column, types::array(part_types[0]), parts);
    case TypeKind::tuple: return with_type(column, types::tuple(part_types), parts);
    case TypeKind::map: {
      const Type map = types::map(part_types[0].child(0), part_types[0].child(1));
      return with_type(column, map, {with_type(parts[0], map.child(0), parts[0].data().children)});
    }
    case TypeKind::dynamic: {
      if (parts.empty()) return cast(column, column.size() == 0 ? Type() : types::nullable(Type()));
      if (parts.size() > 1) return in_common_type(column, part_types);
      if (parts[0].size() == column.size()) return parts[0];
      return parts[0].children().empty() ? cast(column, types::nullable(part_types[0])) : column;
    }
    default: return column;
  }
}

/// The first alternative of a Variant that is of these sorts. Any other type is its own.
const Type& alternative_of(const Type& target, Sorts sorts) {
  if (target.kind() != TypeKind::variant) return target;
  const auto found =
      std::ranges::find_if(target.children(), [&](const Type& one) { return casting::is_in(one, sorts); });
  return found != target.children().end() ? *found : target;
}

/// Appends objects to a Dynamic. A container becomes one of Dynamics, in the shape that its target has.
class Gatherer {
 public:
  explicit Gatherer(const ObjectMeaning& meaning) : meaning_(meaning), scalars_(meaning) {}

  void append(nb::handle object, const Type& target, std::uint64_t depth_left, Builder& dynamic) {
    if (!scalars_.append(object, target, dynamic)) append_whole(object, target, depth_left, dynamic);
  }

 private:
  [[gnu::noinline]] void append_whole(nb::handle object, const Type& target, std::uint64_t depth_left,
                                      Builder& dynamic) {
    const Type& plain = types::unwrapped(target);
    if (plain.kind() != TypeKind::dynamic) return append_container(object, plain, deeper(depth_left), dynamic);
    // With no type to go by, the container gets that of its items.
    Builder alone(dynamic_);
    append_container(object, plain, deeper(depth_left), alone);
    const Column value = tightened(alone.finish());
    append_row(dynamic.alternative(value.type()), value, 0);
  }

  void append_container(nb::handle object, const Type& target, std::uint64_t depth_left, Builder& dynamic) {
    using namespace casting::sort;
    if (scalars_.is_mapping(object)) {
      if (target.kind() == TypeKind::map) return append_map(object, target, depth_left, dynamic);
      if (append_named_alternative(object, target, depth_left, dynamic)) return;
      const Type& shape = alternative_of(target, map | tuple | casting::sort::object);
      if (shape.kind() == TypeKind::tuple) return append_named(object, shape, depth_left, dynamic);
      if (!casting::is_in(shape, casting::sort::object | string)) return append_map(object, shape, depth_left, dynamic);
      if (target.kind() == TypeKind::variant) return append_parsed(object, shape, depth_left, dynamic);
      return append_document(object, depth_left, dynamic);
    }
    const std::optional<Items> items = Items::of(object);
    if (!items) fail_object(object, target);
    const Type& preferred = alternative_of(target, nb::isinstance<nb::tuple>(object) ? tuple : list);
    const Type& shape = alternative_of(preferred, list | map | tuple);
    if (shape.kind() != TypeKind::tuple && append_numbers(*items, shape, dynamic)) return;
    const bool is_tuple =
        shape.kind() == TypeKind::tuple || (!casting::is_in(shape, list | map) && nb::isinstance<nb::tuple>(object));
    is_tuple ? append_elements(*items, shape, depth_left, dynamic) : append_items(*items, shape, depth_left, dynamic);
  }

  /// What a part of the target is. `Nothing` if it has no such parts: the objects then keep their own shape.
  const Type& part(const Type& target, Sorts sorts, std::size_t index) const {
    if (casting::is_in(target, sorts) && index < target.children().size()) return target.child(index);
    return unknown_;
  }

  void append_items(const Items& items, const Type& target, std::uint64_t depth_left, Builder& dynamic) {
    const Type& item = part(target, casting::sort::list | casting::sort::map, 0);
    Builder& list = dynamic.alternative(list_);
    for (std::size_t i = 0; i < items.size(); ++i) {
      const nb::object object = items[i];
      // Arrow gives the entries of a map as dicts with names of its own.
      if (target.kind() == TypeKind::map && scalars_.is_mapping(object)) {
        append(nb::make_tuple(object["key"], object["value"]), item, depth_left, list.child(0));
      } else {
        append(object, item, depth_left, list.child(0));
      }
    }
    list.end_array();
  }

  bool append_numbers(const Items& items, const Type& target, Builder& dynamic) {
    const std::optional<Column> numbers = items.numbers();
    if (!numbers) return false;
    const bool nan_is_null = meaning_.nan_is_null && !keeps_nan(part(target, casting::sort::list, 0));
    if (nan_is_null && nan_as_null(*numbers).type().admits_null()) return false;
    const auto [known, added] = lists_of_numbers_.try_emplace(numbers->type().kind());
    if (added) known->second = types::array(numbers->type());
    Builder& list = dynamic.alternative(known->second);
    numbers->bytes().copy(list.child(0).extend_fixed(numbers->size()), numbers->bytes().size());
    list.end_array();
    return true;
  }

  void append_elements(const Items& elements, const Type& target, std::uint64_t depth_left, Builder& dynamic) {
    const std::size_t size = elements.size();
    Builder& tuple = dynamic.alternative(tuple_of(size));
    for (std::size_t i = 0; i < size; ++i) {
      if (elements.size() != size) fail(ErrorCode::invalid_argument, "a list changed its length while it was read");
      append(elements[i], part(target, casting::sort::tuple, i), depth_left, tuple.child(i));
    }
    tuple.end_tuple();
  }

  /// As an object goes into a Tuple from JSON text: a key that it lacks is an error, and one that is left out is zero.
  void append_named(nb::handle mapping, const Type& target, std::uint64_t depth_left, Builder& dynamic) {
    const NameIndex& keys = keys_of(target);
    Builder& tuple = dynamic.alternative(tuple_of(target.children().size()));
    for_each_entry(mapping, [&](nb::handle key, nb::handle value) {
      const nb::str text(key);
      const std::string_view name = utf8_of(text);
      const std::size_t index = keys.find(name);
      if (index == target.children().size() || tuple.child(index).size() != tuple.size()) {
        fail(ErrorCode::type_mismatch, "{} has no place for the key {}", excerpt(target.name()), excerpt(name));
      }
      append(value, target.child(index), depth_left, tuple.child(index));
    });
    for (std::size_t i = 0; i < target.children().size(); ++i) {
      if (tuple.child(i).size() != tuple.size()) continue;
      (target.child(i).admits_null() ? tuple.child(i) : tuple.child(i).alternative(target.child(i))).append_default();
    }
    tuple.end_tuple();
  }

  /// A Variant comes out of Arrow as a dict with a key for each alternative, of which one at most is not None.
  bool append_named_alternative(nb::handle mapping, const Type& target, std::uint64_t depth_left, Builder& dynamic) {
    const auto is_key = [&](const Type& one) { return PyMapping_HasKeyString(mapping.ptr(), one.name().c_str()) != 0; };
    if (target.kind() != TypeKind::variant || nb::len(mapping) != target.children().size() ||
        !std::ranges::all_of(target.children(), is_key)) {
      return false;
    }
    const std::size_t rows = dynamic.size();
    for (const Type& one : target.children()) {
      const nb::object value = mapping[one.name().c_str()];
      if (value.is_none()) continue;
      if (dynamic.size() != rows) {
        fail(ErrorCode::type_mismatch, "a value of {} has more than one of its alternatives", excerpt(target.name()));
      }
      append_parsed(value, one, depth_left, dynamic);
    }
    if (dynamic.size() == rows) dynamic.append_default();
    return true;
  }

  /// As a value of exactly `type`, so that a Variant takes it as that alternative.
  void append_parsed(nb::handle object, const Type& type, std::uint64_t depth_left, Builder& dynamic) {
    Builder alone(dynamic_);
    append(object, type, depth_left, alone);
    append_row(dynamic.alternative(type), cast(alone.finish(), type), 0);
  }

  void append_map(nb::handle mapping, const Type& target, std::uint64_t depth_left, Builder& dynamic) {
    const std::span<const Type> entry = (target.kind() == TypeKind::map ? target : unknown_map_).child(0).children();
    Builder& map = dynamic.alternative(map_);
    Builder& entries = map.child(0);
    for_each_entry(mapping, [&](nb::handle key, nb::handle value) {
      append(key, entry[0], depth_left, entries.child(0));
      append(value, entry[1], depth_left, entries.child(1));
      entries.end_tuple();
    });
    map.end_array();
  }

  void append_document(nb::handle mapping, std::uint64_t depth_left, Builder& dynamic) {
    Builder& texts = dynamic.alternative(types::plain(TypeKind::string));
    write_json(mapping, scalars_, depth_left + 1, texts.string_bytes());
    texts.end_string();
  }

  /// @pre `tuple` outlives this.
  const NameIndex& keys_of(const Type& tuple) {
    NameIndex& keys = keys_.try_emplace(&tuple.node(), tuple.child_names()).first->second;
    while (keys.size() < tuple.children().size()) keys.add(std::to_string(keys.size() + 1));
    return keys;
  }

  const Type& tuple_of(std::size_t size) {
    const auto [known, added] = tuples_.try_emplace(size);
    if (added) known->second = types::tuple(std::vector(size, dynamic_));
    return known->second;
  }

  ObjectMeaning meaning_;
  Scalars scalars_;
  Type unknown_;
  Type unknown_map_ = types::map(unknown_, unknown_);
  Type dynamic_ = types::dynamic();
  Type list_ = types::array(dynamic_);
  Type map_ = types::map(dynamic_, dynamic_);
  std::map<std::size_t, Type> tuples_;
  std::map<const TypeNode*, NameIndex> keys_;
  std::map<TypeKind, Type> lists_of_numbers_;
};

}  // namespace

Column unconverted_objects(nb::handle sequence, const Type& target, const ObjectMeaning& meaning,
                           const Limits& limits) {
  const std::optional<Items> objects = Items::of(sequence);
  if (!objects) fail_object(sequence, types::array(target));
  if (const std::optional<Column> numbers = objects->numbers()) {
    return meaning.nan_is_null && !keeps_nan(target) ? nan_as_null(*numbers) : *numbers;
  }
  Gatherer gatherer(meaning);
  Builder dynamic(types::dynamic());
  std::size_t row = 0;
  casting::at_row(row, [&] {
    for (; row < objects->size(); ++row) gatherer.append((*objects)[row], target, limits.max_depth, dynamic);
  });
  return dynamic.finish();
}

Column column_of(nb::handle sequence, const Type& type, const CastOptions& options, const ObjectMeaning& meaning) {
  return casting::in_field("", 0, [&] {
    return casting::convert(unconverted_objects(sequence, type, meaning, options.limits), type,
                            casting::Policy(options));
  });
}

Type type_for_objects(nb::handle sequence, const ObjectMeaning& meaning, const Limits& limits) {
  return tightened(unconverted_objects(sequence, Type(), meaning, limits)).type();
}

}  // namespace colwire::python
