#include "gateway/gateway.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "gateway/failure.hpp"
#include "gateway/origins.hpp"
#include "gateway/page.hpp"
#include "gateway/server.hpp"
#include "gateway/upstream.hpp"

namespace colwire::gateway {
namespace {

// A result is somebody's data, which a browser must never run. The page itself needs only its own script.
constexpr std::string_view data_policy = "default-src 'none'; form-action 'none'; frame-ancestors 'none'";
constexpr std::string_view page_policy =
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; frame-ancestors 'none'";

void check_times(const Options& options) {
  constexpr std::uint64_t day = 86'400;
  if (options.idle_seconds == 0 || std::max(options.idle_seconds, options.drain_seconds) > day) {
    fail(ErrorCode::invalid_argument, "expected timeouts of at most {} seconds, and an idle timeout above 0", day);
  }
}

const PageFile* find_page_file(std::string_view path) {
  const auto* found = std::ranges::find(page_files, path, &PageFile::path);
  return found != page_files.end() ? found : nullptr;
}

void route(HttpConnection& http, const Origins& origins, Upstream& upstream, Metrics& metrics) {
  const RequestHead& request = http.request();
  const std::string& path = request.path;
  http.add_header("X-Content-Type-Options", "nosniff");
  http.add_header("Content-Security-Policy", path == "/play" ? page_policy : data_policy);
  http.add_header("Cache-Control", "no-store");
  const PageFile* const file = find_page_file(path);
  // The scripts are no secret, and a page of any origin may import them.
  file != nullptr&& path != "/play" ? http.add_header("Access-Control-Allow-Origin", "*") : origins.admit(http);

  if (request.method != "GET" && request.method != "HEAD" && request.method != "POST") {
    http.add_header("Allow", "GET, HEAD, POST, OPTIONS");
    if (request.method == "OPTIONS") return http.reply(200, plain_text, "");
    refuse(cause::wrong_method, "expected GET or POST, found {}", excerpt(request.method));
  }
  if (path == "/ping" || (path == "/" && request.method != "POST" && request.query.empty())) {
    return http.reply(200, plain_text, "Ok.\n");
  }
  if (path == "/metrics") return http.reply(200, "text/plain; version=0.0.4; charset=UTF-8", metrics.text());
  if (file != nullptr) return http.reply(200, file->content_type, file->content);
  if (path != "/" && path != "/query") {
    refuse(cause::no_such_path, "there is nothing at {}; try /?query=..., /ping, /play or /metrics", excerpt(path));
  }
  const Metrics::Presence running(metrics.running_queries);
  upstream.answer(http);
}

}  // namespace

void serve(const Options& options, const std::stop_token& stop,
           const std::function<void(const std::string&)>& on_ready) {
  check_times(options);
  Metrics metrics;
  Upstream upstream(options, metrics);
  Listener listener(options);
  const Origins origins(options.origins, listener.is_loopback());
  on_ready(listener.url());
  const Handler handler = [&](HttpConnection& http) { route(http, origins, upstream, metrics); };
  run_server(std::move(listener), options, handler, metrics, stop);
}

}  // namespace colwire::gateway
