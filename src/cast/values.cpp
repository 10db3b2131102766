// One value is converted as a column of one row.

#include <colwire/value.hpp>

#include "cast/cast.hpp"
#include "cast/misfit.hpp"
#include "cast/rules.hpp"
#include "columns/append_value.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire {
namespace {

Column converted_value(const Value& value, const Type& to, const CastOptions& options = {}) try {
  Builder own(value.type());
  append_value(own, value);
  const Column column = own.finish();
  const casting::Policy policy(options);
  // Here LowCardinality(T) says which alternative the value was.
  if (value.type().layout() == Layout::dictionary && to.layout() == Layout::variant) {
    return casting::into_variant(column, to, policy);
  }
  return casting::convert(column, to, policy);
} catch (const casting::Misfit& misfit) {
  throw Error(misfit.error.code(), misfit.error.reason());  // Without advice: few of these calls have options.
}

}  // namespace

void casting::append_converted(Builder& builder, const Value& value, const CastOptions& options) {
  const bool is_own_type =
      value.is_null() ? builder.type().admits_null() : value.type() == types::unwrapped(builder.type());
  if (is_own_type) return append_value(builder, value);
  append_row(builder, converted_value(value, builder.value_type(), options), 0);
}

Value Value::to(const Type& type) const { return converted_value(*this, type).at(0); }

void Value::convert(TypeKind kind, char* out) const {
  const Type& own = types::unwrapped(type_);
  if (own.kind() == TypeKind::boolean && kind == TypeKind::boolean) return void(store(out, bytes_[0] != 0));
  if (own.kind() == kind) return void(bytes_.copy(out, bytes_.size()));
  const Column converted = converted_value(*this, types::plain(kind), {.round = is_float(kind)});
  converted.bytes().copy(out, converted.bytes().size());
}

}  // namespace colwire
