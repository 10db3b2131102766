// colwire._core. The package's Python files give it its public shape, and _core.pyi its types.

#include "module.hpp"

#include <nanobind/stl/optional.h>

#include "rows.hpp"

namespace colwire::python {
namespace {

using namespace nb::literals;

nb::list columns_of(const Rows& rows) {
  nb::list columns;
  for (const Field& field : rows.schema()) columns.append(nb::make_tuple(text(field.name), text(field.type.name())));
  return columns;
}

void define(nb::module_& module) {
  nb::set_leak_warnings(false);  // A result that a program still holds at its exit is not a fault.
  nb::register_exception_translator(translate);
  module.attr("version") = COLWIRE_VERSION;

  nb::class_<ArrowExportOptions>(module, "Mapping")
      .def(nb::new_([](bool lossless, nb::handle binary_strings, bool dictionaries) {
             const bool binary = binary_strings.is_none() ? lossless : nb::cast<bool>(binary_strings);
             return ArrowExportOptions{lossless, binary, dictionaries};
           }),
           "lossless"_a = false, "binary_strings"_a = nb::none(), "dictionaries"_a = true);
  nb::class_<Rows>(module, "Rows")
      .def("columns", columns_of)
      .def("structure", [](const Rows& rows) { return text(rows.schema().to_string()); })
      .def("arrow_schema", &Rows::arrow_schema)
      .def("arrow_stream", &Rows::arrow_stream, "mapping"_a, "keep_error"_a)
      .def("raise_error", &Rows::raise_error)
      .def("totals", &Rows::totals)
      .def("close", &Rows::close);

  define_files(module);
  define_client(module);
}

}  // namespace
}  // namespace colwire::python

NB_MODULE(_core, module) { colwire::python::define(module); }  // NOLINT(performance-unnecessary-value-param)
