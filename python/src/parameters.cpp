#include "parameters.hpp"

#include <colwire/value.hpp>

#include "base/fail.hpp"
#include "object_scalars.hpp"
#include "objects.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire::python {
namespace {

constexpr ObjectMeaning meaning_in_parameters{.naive_is_wall_clock = true};

/// The function in _parameters.py for the values of a type. Null if it has none.
const char* adapter_name(const Type& type) {
  const TypeKind kind = type.kind();
  if (kind == TypeKind::string || kind == TypeKind::fixed_string) return "for_text";
  if (kind == TypeKind::date || kind == TypeKind::date32) return "for_date";
  if (kind == TypeKind::datetime64) return "for_datetime64";
  if (kind == TypeKind::time64) return "for_time64";
  return is_integer(kind) || is_float(kind) || kind == TypeKind::decimal ? "for_number" : nullptr;
}

/// Puts each value in an object through the function for its part of the declared type.
class Adapter {
 public:
  nb::object adapt(nb::handle object, const Type& declared) const {
    const Type& type = types::unwrapped(declared);
    if (const char* name = adapter_name(type)) return functions_.attr(name)(object);
    const bool is_tuple = type.kind() == TypeKind::tuple;
    if (!is_tuple && type.layout() != Layout::array) return nb::borrow(object);
    if (scalars_.is_mapping(object)) {
      return type.kind() == TypeKind::map ? adapt_items(Items::of(object.attr("items")()).value(), type)
                                          : adapt_members(object, type);
    }
    const bool is_bytes = nb::isinstance<nb::bytes>(object);
    const std::optional<Items> items = is_bytes ? std::nullopt : Items::of(object);
    if (!items || (is_tuple && items->size() != type.children().size())) return nb::borrow(object);
    return adapt_items(*items, type);
  }

  /// Whether it is of a class that can be a value at all.
  bool knows(nb::handle object) const try {
    Builder scratch(types::dynamic());
    return nb::isinstance<nb::iterable>(object) || scalars_.append(object, Type(), scratch);
  } catch (const Error&) {
    return true;  // A value that does not fit is reported once its type is known.
  }

 private:
  nb::object adapt_items(const Items& items, const Type& type) const {
    nb::list adapted;
    for (std::size_t i = 0, size = items.size(); i < std::min(size, items.size()); ++i) {
      adapted.append(adapt(items[i], type.child(type.kind() == TypeKind::tuple ? i : 0)));
    }
    return adapted;
  }

  nb::object adapt_members(nb::handle mapping, const Type& tuple) const {
    nb::dict adapted;
    adapted.update(mapping);
    for (std::size_t i = 0; i < tuple.child_names().size(); ++i) {
      const nb::str name = text(tuple.child_names()[i]);
      if (adapted.contains(name)) adapted[name] = adapt(adapted[name], tuple.child(i));
    }
    return adapted;
  }

  nb::module_ functions_ = nb::module_::import_("colwire._parameters");
  Scalars scalars_{meaning_in_parameters};
};

Value parameter_value(nb::handle object, const Type& type, const CastOptions& options) {
  // As a String, a dict is the text of a Map, as a list is that of an Array.
  const bool keeps_own_type = nb::isinstance<nb::dict>(object) && types::unwrapped(type).kind() == TypeKind::string;
  const nb::tuple one_row = nb::make_tuple(Adapter().adapt(object, type));
  return column_of(one_row, keeps_own_type ? types::dynamic() : type, options, meaning_in_parameters).at(0);
}

}  // namespace

void bind_parameters(QueryOptions& options, const nb::dict& params) {
  const nb::object enum_type = nb::module_::import_("enum").attr("Enum");
  for (const auto [key, value] : params) {
    const std::string name(utf8_of(key));
    if (nb::isinstance<nb::str>(value) && !nb::isinstance(value, enum_type)) {
      options.params[name] = utf8_of(value);  // It may be the text of any type.
      continue;
    }
    if (!Adapter().knows(value)) {
      const std::string message = fmt::format("the parameter {}: a {} cannot be one; give it as text", excerpt(name),
                                              nb::inst_name(value).c_str());
      throw nb::type_error(message.c_str());
    }
    // Whether an integer of this size counts the seconds or the ticks of a DateTime64 may be for the server to say.
    if (std::int64_t count = 0; PyLong_CheckExact(value.ptr()) && nb::try_cast(value, count) && count > UINT32_MAX) {
      options.params[name] = std::to_string(count);
    }
    options.bound[name] = [object = hold(nb::borrow(value))](const Type& type, const CastOptions& cast_options) {
      return in_python([&] { return parameter_value(*object, type, cast_options); });
    };
  }
}

}  // namespace colwire::python
