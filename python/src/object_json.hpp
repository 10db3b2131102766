#pragma once

#include "base/buffer.hpp"
#include "object_scalars.hpp"

namespace colwire::python {

/// Appends `object` as JSON text. Values that JSON lacks are written as ClickHouse writes them, and times in UTC.
void write_json(nb::handle object, const Scalars& scalars, std::uint64_t depth_left, Buffer& out);

/// Calls `visit(key, value)` for each entry. @pre `Scalars::is_mapping`.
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
