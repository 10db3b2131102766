// colwire._core. The package's Python files give it its public shape, and _core.pyi its types.

#include "module.hpp"

#include <colwire/version.h>
#include <colwire/options.hpp>

#include <fmt/core.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "base/time_zone.hpp"
#include "base/waiting.hpp"
#include "net/tls.hpp"
#include "program.hpp"
#include "rows.hpp"
#include "tuples.hpp"

namespace colwire::python {
namespace {

using namespace nb::literals;
using formats::OptionGroup;
using formats::OptionKind;

template <typename Value>
Value keyword_as(const formats::Option& option, nb::handle value, std::string_view expected) {
  Value result{};
  if (nb::try_cast(value, result)) return result;
  throw nb::type_error(
      fmt::format("expected {} for {}, found {}", expected, option.name, nb::repr(value).c_str()).c_str());
}

formats::OptionValue keyword_value(const formats::Option& option, nb::handle value) {
  switch (option.kind) {
    case OptionKind::boolean: return keyword_as<bool>(option, value, "True or False") ? "true" : "false";
    case OptionKind::count: return std::to_string(keyword_as<std::uint64_t>(option, value, "a whole number"));
    case OptionKind::list:
      if (nb::isinstance<nb::str>(value)) return std::vector{nb::cast<std::string>(value)};
      return keyword_as<std::vector<std::string>>(option, nb::list(value), "a list of names");
    case OptionKind::pairs: return keyword_as<std::map<std::string, std::string>>(option, value, "a dict of names");
    case OptionKind::text: break;
  }
  if (option.value_name == "FILE") return keyword_as<std::filesystem::path>(option, value, "a path").string();
  return keyword_as<std::string>(option, value, "a string");
}

template <typename Options>
Options with_keywords(Options options, OptionGroup group, const nb::dict& keywords) {
  for (const auto [key, value] : keywords) {
    const auto name = nb::cast<std::string>(key);
    const formats::Option* option = formats::find_option(group, name);
    if (option == nullptr) option = formats::find_option(OptionGroup::limits, name);
    if (option == nullptr) throw nb::type_error(fmt::format("unexpected keyword argument '{}'", name).c_str());
    if (value.is_none()) continue;
    try {
      formats::set_option(options, name, keyword_value(*option, value));
    } catch (const Error& error) {
      throw error.within({.source = name});
    }
  }
  return options;
}

/// The type that each option of a group takes, by its name.
nb::dict option_types(OptionGroup group) {
  const auto type_of = [](OptionKind kind) {
    switch (kind) {
      case OptionKind::boolean: return &PyBool_Type;
      case OptionKind::count: return &PyLong_Type;
      case OptionKind::list: return &PyList_Type;
      case OptionKind::pairs: return &PyDict_Type;
      case OptionKind::text: break;
    }
    return &PyUnicode_Type;
  };
  nb::dict types;
  for (const formats::Option& option : formats::options_of(group)) {
    types[text(option.name)] = nb::handle(type_of(option.kind));
  }
  return types;
}

nb::list columns_of(const Rows& rows) {
  nb::list columns;
  for (const Field& field : rows.schema()) columns.append(nb::make_tuple(text(field.name), text(field.type.name())));
  return columns;
}

ArrowExportOptions with_views(ArrowExportOptions mapping) {
  mapping.string_views = true;
  return mapping;
}

bool has_views(const ArrowSchema* field) {
  if (field->format[0] == 'v' || (field->dictionary != nullptr && has_views(field->dictionary))) return true;
  return std::any_of(field->children, field->children + field->n_children, has_views);
}

/// A consumer that asks for string views anywhere gets them everywhere. Any other wish is left to its own cast.
ArrowExportOptions as_requested(const ArrowExportOptions& mapping, const nb::object& schema) {
  const auto* const requested = static_cast<const ArrowSchema*>(PyCapsule_GetPointer(schema.ptr(), "arrow_schema"));
  if (requested == nullptr) throw nb::python_error();
  return requested->release != nullptr && has_views(requested) ? with_views(mapping) : mapping;
}

nb::list block_rows(const ZonedBlock& self, const ArrowExportOptions& mapping, bool round) try {
  return tuples_of(self.block, {self.timezone, mapping.binary_strings.value_or(false), round});
} catch (const Error& error) {
  throw error.within({.block = self.number});
}

int traverse_rows(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  return nb::inst_ready(self) ? nb::inst_ptr<Rows>(self)->traverse(visit, arg) : 0;
}

int run_command(const std::vector<nb::bytes>& arguments) {
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (const nb::bytes& argument : arguments) words.push_back(PyBytes_AS_STRING(argument.ptr()));
  words.push_back(nullptr);
  set_wait_check(nullptr);  // Ctrl-C ends the command itself.
  const WithoutGil released;
  return cli::run_program(static_cast<int>(arguments.size()), words.data());
}

void define(nb::module_& module) {
  watch_for_exit();
  set_wait_check(Rows::check_while_waiting);
  nb::set_leak_warnings(false);  // A result that a program still holds at its exit is not a fault.
  nb::register_exception_translator(translate);
  module.attr("version") = COLWIRE_VERSION;
  module.attr("input_options") = option_types(OptionGroup::input);
  module.attr("output_options") = option_types(OptionGroup::output);
  module.attr("limits") = option_types(OptionGroup::limits);

  module.def("run_command", run_command);
  module.def("set_default_ca_file", [](const std::filesystem::path& path) { net::set_default_ca_file(path); });
  module.def("set_spare_time_zones", [](const std::filesystem::path& folder) { TimeZone::set_spare_database(folder); });

  nb::class_<ArrowExportOptions>(module, "Mapping")
      .def(nb::new_([](bool lossless, nb::handle binary_strings, bool dictionaries, unsigned threads, bool maps) {
             const bool binary = binary_strings.is_none() ? lossless : nb::cast<bool>(binary_strings);
             return ArrowExportOptions{.lossless = lossless,
                                       .binary_strings = binary,
                                       .dictionaries = dictionaries,
                                       .threads = threads,
                                       .maps = maps};
           }),
           "lossless"_a = false, "binary_strings"_a = nb::none(), "dictionaries"_a = true, "threads"_a = 1,
           "maps"_a = false)
      .def("with_views", with_views)
      .def("as_requested", as_requested);
  nb::class_<ZonedBlock>(module, "Block")
      .def("rows", block_rows, nb::call_guard<Inside>())
      .def("arrow_array", &ZonedBlock::arrow_array)
      .def("texts", &ZonedBlock::texts);
  // A cycle through a result also passes through a dict or a cell, which the collector can clear.
  static const PyType_Slot rows_slots[] = {{Py_tp_traverse, reinterpret_cast<void*>(traverse_rows)}, {0, nullptr}};
  nb::class_<Rows>(module, "Rows", nb::type_slots(rows_slots))
      .def("columns", columns_of)
      .def("structure", [](const Rows& rows) { return text(rows.schema().to_string()); })
      .def("arrow_schema", &Rows::arrow_schema)
      .def("arrow_stream", &Rows::arrow_stream, "mapping"_a, "keep_error"_a)
      .def("raise_error", &Rows::raise_error)
      .def("claim", &Rows::claim)
      .def("next_block", &Rows::next_block)
      .def("peek", &Rows::peek)
      .def("totals", &Rows::totals)
      .def("close", &Rows::close);

  define_files(module);
  define_client(module);
  define_insert(module);
  define_pending(module);
}

}  // namespace

formats::InputOptions input_options_of(const nb::dict& keywords) {
  return with_keywords(formats::InputOptions{.on_warning = warn}, OptionGroup::input, keywords);
}

formats::OutputOptions output_options_of(const nb::dict& keywords) {
  return with_keywords(formats::OutputOptions{.timezone = "UTC"}, OptionGroup::output, keywords);
}

Limits limits_of(const nb::dict& keywords) { return with_keywords(Limits{}, OptionGroup::limits, keywords); }

}  // namespace colwire::python

NB_MODULE(_core, module) { colwire::python::define(module); }  // NOLINT(performance-unnecessary-value-param)
