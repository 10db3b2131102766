// Queries and inserts.

#include <colwire/client.hpp>

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrow_input.hpp"
#include "module.hpp"
#include "parameters.hpp"
#include "rows.hpp"

namespace colwire::python {
namespace {

using namespace nb::literals;
using OptionalText = std::optional<std::string>;

QueryOptions query_options(const nb::dict& params, Settings settings, std::string query_id,
                           const std::optional<nb::callable>& on_progress) {
  QueryOptions options{.settings = std::move(settings), .query_id = std::move(query_id), .on_wait = check_signals};
  bind_parameters(options, params);
  if (on_progress) {
    options.on_progress = [callback = hold(*on_progress)](const Progress& now) {
      in_python([&] {
        (*callback)(now.read_rows, now.read_bytes, now.written_rows, now.written_bytes, now.total_rows_to_read,
                    static_cast<double>(now.elapsed_ns) / 1e9);
      });
    };
  }
  return options;
}

Rows query_rows(const Client& client, const std::string& sql, const QueryOptions& options) {
  const WithoutGil unlocked;
  Result result = client.query(sql, options);
  std::string timezone = result.info().timezone;
  return {std::move(result), timezone.empty() ? "UTC" : std::move(timezone)};
}

std::uint64_t insert_rows(const Client& client, const std::string& table, const nb::object& data, bool null_as_default,
                          const QueryOptions& options) {
  const ArrowInput input(data);
  const WithoutGil unlocked;
  Insert insert = client.insert(table, input.names(), options);
  Reader reader = input.open({.structure = insert.schema(), .null_as_default = null_as_default});
  return copy_rows(reader, insert);
}

}  // namespace

void define_client(nb::module_& module) {
  nb::class_<QueryOptions>(module, "QueryOptions")
      .def(nb::new_(&query_options), "params"_a, "settings"_a, "query_id"_a, "on_progress"_a.none());

  nb::class_<Client>(module, "Client")
      .def(nb::new_([](const std::string& url, const OptionalText& password) {
             ClientOptions options = ClientOptions::from_url(url);
             if (password) options.password = password;
             return Client(std::move(options));
           }),
           "url"_a, "password"_a.none())
      .def("query", query_rows)
      .def("insert", insert_rows, "table"_a, "data"_a.none(), "null_as_default"_a, "options"_a)
      .def("execute", [](const Client& client, const std::string& sql, const QueryOptions& options) {
        const WithoutGil unlocked;
        client.execute(sql, options);
      });
}

}  // namespace colwire::python
