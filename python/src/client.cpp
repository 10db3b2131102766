// Queries.

#include <colwire/client.hpp>

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "module.hpp"
#include "parameters.hpp"
#include "rows.hpp"

namespace colwire::python {
namespace {

using namespace nb::literals;
using OptionalText = std::optional<std::string>;

QueryOptions query_options(const nb::dict& params, Settings settings, std::string query_id,
                           const std::optional<nb::callable>& on_progress, std::int64_t timeout_ms,
                           std::string trace_parent) {
  QueryOptions options{.settings = std::move(settings),
                       .query_id = std::move(query_id),
                       .on_wait = check_signals,
                       .timeout = std::chrono::milliseconds(timeout_ms),
                       .trace_parent = std::move(trace_parent)};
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

}  // namespace

void define_client(nb::module_& module) {
  nb::class_<QueryOptions>(module, "QueryOptions")
      .def(nb::new_(&query_options), "params"_a, "settings"_a, "query_id"_a, "on_progress"_a.none(), "timeout_ms"_a,
           "trace_parent"_a);

  nb::class_<Client>(module, "Client")
      .def(nb::new_([](const std::string& url, const OptionalText& password, const nb::dict& limits) {
             ClientOptions options = ClientOptions::from_url(url);
             if (password) options.password = password;
             options.limits = limits_of(limits);
             return Client(std::move(options));
           }),
           "url"_a, "password"_a.none(), "limits"_a)
      .def("query", query_rows)
      .def("ping",
           [](const Client& client, const QueryOptions& options) {
             const WithoutGil unlocked;
             client.ping(options);
           })
      .def("counters",
           [](const Client& client) {
             const PoolCounters now = client.counters();
             return nb::make_tuple(now.busy, now.waiting, now.idle, now.opened, now.reused, now.replaced, now.failed,
                                   now.timed_out);
           })
      .def("execute", [](const Client& client, const std::string& sql, const QueryOptions& options) {
        const WithoutGil unlocked;
        client.execute(sql, options);
      });
}

}  // namespace colwire::python
