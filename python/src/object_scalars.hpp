#pragma once

#include <string_view>

#include "columns/builder.hpp"
#include "objects.hpp"
#include "sequences.hpp"

namespace colwire::python {

/// Valid while the string lives.
std::string_view utf8_of(nb::handle text);

/// Knows the objects that are not containers. It imports nothing: a module that is not loaded has made no objects.
class Scalars {
 public:
  explicit Scalars(const ObjectMeaning& meaning);

  /// Appends `object` to a Dynamic, as the value from which `target` is best reached. False if it is no scalar.
  bool append(nb::handle object, const Type& target, Builder& dynamic) const;

  /// Whether it is a dict or acts as one.
  bool is_mapping(nb::handle object) const;

 private:
  bool append_rare(nb::handle object, const Type& target, Builder& dynamic) const;
  void append_integer(nb::handle object, const Type& target, Builder& dynamic) const;
  void append_float(double value, TypeKind kind, const Type& target, Builder& dynamic) const;
  void append_decimal(nb::handle object, const Type& target, Builder& dynamic) const;
  void append_datetime(nb::handle object, const Type& target, Builder& dynamic) const;
  void append_timedelta(nb::handle object, const Type& target, Builder& dynamic) const;
  void append_numpy(nb::handle object, const Type& target, Builder& dynamic) const;

  ObjectMeaning meaning_;
  const Type& string_;
  const Type& int64_;
  nb::object decimal_, uuid_, ipv4_, ipv6_, enum_, mapping_, numpy_scalar_, pandas_na_, pandas_nat_;
};

/// Whether a NaN is a value for `target` even where it is the mark of a missing one.
bool keeps_nan(const Type& target);

[[noreturn]] void fail_object(nb::handle object, const Type& target);

}  // namespace colwire::python
