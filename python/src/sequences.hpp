#pragma once

#include <colwire/column.hpp>

#include <cstddef>
#include <optional>

#include "interpreter.hpp"

namespace colwire::python {

/// Takes over what a call into Python's C interface has returned, or throws its exception.
inline nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// Exactly numpy's array. A subclass, such as a masked array, may mean more than its memory says.
bool is_numpy_array(nb::handle object);

/// The items of a list, a numpy array, or anything else that can be gone through.
class Items {
 public:
  /// Nothing for text, and for an object that has no items.
  static std::optional<Items> of(nb::handle object);

  /// Converting an item may run code that changes a list, so ask each time.
  std::size_t size() const;
  nb::object operator[](std::size_t index) const;

  /// A copy, if they are the numbers of a flat numpy array.
  std::optional<Column> numbers() const;

 private:
  struct ArrayInterface;

  explicit Items(nb::object owner, const ArrayInterface* array = nullptr) : owner_(std::move(owner)), array_(array) {}

  nb::object owner_;  // A list, a tuple, or the capsule of `array_`, which keeps its array alive.
  const ArrayInterface* array_;
};

/// Calls `visit(key, value)` for each entry of a dict, or of an object that acts as one.
template <typename Visit>
void for_each_entry(nb::handle mapping, Visit&& visit) {
  const nb::object dict = PyDict_CheckExact(mapping.ptr()) ? nb::borrow(mapping) : nb::handle(&PyDict_Type)(mapping);
  PyObject* key = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t at = 0; PyDict_Next(dict.ptr(), &at, &key, &value) != 0;) visit(nb::borrow(key), nb::borrow(value));
}

/// One level further into a container, which may hold itself.
std::uint64_t deeper(std::uint64_t depth_left);

}  // namespace colwire::python
