// Inserts.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrow_input.hpp"
#include "formats/input/column_names.hpp"
#include "insert/plan.hpp"
#include "module.hpp"
#include "rows.hpp"

namespace colwire::python {
namespace {

using inserting::Plan;

InsertOptions insert_options(const QueryOptions& query, bool round, bool null_as_default, bool skip_unknown_columns,
                             const std::optional<nb::callable>& on_create, unsigned threads, unsigned retries,
                             bool accept_duplicates) {
  InsertOptions options{query, round,   null_as_default, skip_unknown_columns, on_create.has_value(),
                        {},    threads, retries,         accept_duplicates};
  options.on_rows = [signals = SignalWatch()](std::uint64_t, std::uint64_t) mutable { signals.check(); };
  if (on_create) {
    options.on_create = [callback = hold(*on_create)](const std::string& statement) {
      in_python([&] { (*callback)(text(statement)); });
    };
  }
  return options;
}

std::uint64_t insert_table(const Client& client, const std::string& table, const InsertOptions& options,
                           const nb::object& data) {
  const ArrowInput input(data);
  const WithoutGil unlocked;
  Plan plan = Plan::for_table(client, table, options);
  return plan.send(*input.feed(plan.columns(), client.options().limits));
}

std::uint64_t insert_file(const Client& client, const std::string& table, const InsertOptions& options,
                          const std::vector<std::filesystem::path>& paths, const nb::dict& keywords) {
  const formats::InputOptions input = input_options_of(keywords);
  const WithoutGil unlocked;
  return insert(client, table, files_at(paths), input, options);
}

/// Nothing unless the rows are text that nobody has read.
std::optional<std::uint64_t> insert_unread(const Client& client, const std::string& table, const InsertOptions& options,
                                           const Rows& rows) {
  const WithoutGil unlocked;
  Plan plan = Plan::for_table(client, table, options);  // First, so that a wrong table leaves the rows unread.
  std::optional<UnreadText> unread = rows.claim_text();
  if (!unread) return std::nullopt;
  formats::InputOptions& input = unread->options;
  if (input.structure && input.timezone.empty()) input.timezone = "UTC";  // As `read` has shown its columns.
  std::unique_ptr<Source>& source = unread->source;
  const locations::InputFile file{source->name(), [&source](bool /*may_map*/) { return std::move(source); }};
  return plan.send({&file, 1}, input);
}

formats::ColumnNames column_names(const std::vector<std::string>& names) {
  std::vector<Field> fields;
  fields.reserve(names.size());
  for (const std::string& name : names) fields.push_back({name, Type()});
  return formats::ColumnNames(Schema(std::move(fields)));
}

std::optional<std::size_t> find_column(const formats::ColumnNames& columns, std::string_view name) {
  const std::size_t column = columns.find(name);
  return column != formats::no_column ? std::optional(column) : std::nullopt;
}

}  // namespace

void define_insert(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<InsertOptions>(module, "InsertOptions")
      .def(nb::new_(&insert_options), "query"_a, "round"_a, "null_as_default"_a, "skip_unknown_columns"_a,
           "on_create"_a.none(), "threads"_a, "retries"_a, "accept_duplicates"_a);
  nb::class_<formats::ColumnNames>(module, "ColumnNames")
      .def(nb::new_(&column_names))
      .def("find", find_column)
      .def("is_group", &formats::ColumnNames::is_group);
  module.def("insert_table", insert_table, "client"_a, "table"_a, "options"_a, "data"_a.none());
  module.def("insert_file", insert_file);
  module.def("insert_unread", insert_unread);
}

}  // namespace colwire::python
