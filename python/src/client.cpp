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

struct ProgressCallback {
  void operator()(const Progress& now) const {
    in_python([&] { call_function(*function, counters_of(now)); });
  }
  Held function;
};

QueryOptions query_options(const nb::dict& params, Settings settings, std::string query_id,
                           const std::optional<nb::callable>& on_progress, std::int64_t timeout_ms,
                           std::string trace_parent, const std::stop_source* stop) {
  QueryOptions options{.settings = std::move(settings),
                       .query_id = std::move(query_id),
                       .on_wait = check_signals,
                       .stop = stop != nullptr ? stop->get_token() : std::stop_token(),
                       .timeout = std::chrono::milliseconds(timeout_ms),
                       .trace_parent = std::move(trace_parent)};
  bind_parameters(options, params);
  if (on_progress) options.on_progress = ProgressCallback{hold(*on_progress)};
  return options;
}

/// The query has a stop of its own for its result, which the client's also requests.
Rows query_rows(const Client& client, const std::string& sql, QueryOptions options) {
  const WithoutGil unlocked;
  std::stop_source own;
  const std::stop_token of_client = std::exchange(options.stop, own.get_token());
  const std::stop_callback passing_on(of_client, [&own] { own.request_stop(); });
  Result result = client.query(sql, options);
  std::string timezone = session_zone(result.info());
  Rows rows(std::move(result), std::move(timezone));
  rows.tie_to(own, of_client);
  const auto* const callback = options.on_progress.target<ProgressCallback>();
  return callback != nullptr ? rows.owning(callback->function) : rows;
}

}  // namespace

nb::tuple counters_of(const Progress& progress) {
  return nb::make_tuple(progress.read_rows, progress.read_bytes, progress.written_rows, progress.written_bytes,
                        progress.total_rows_to_read, static_cast<double>(progress.elapsed_ns) / 1e9);
}

void define_client(nb::module_& module) {
  nb::class_<std::stop_source>(module, "Stop").def(nb::init<>()).def("request", [](std::stop_source& stop) {
    const WithoutGil unlocked;
    stop.request_stop();
  });

  nb::class_<QueryOptions>(module, "QueryOptions")
      .def(nb::new_(&query_options), "params"_a, "settings"_a, "query_id"_a, "on_progress"_a.none(), "timeout_ms"_a,
           "trace_parent"_a, "stop"_a.none(), nb::call_guard<Inside>());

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
