#include "gateway/origins.hpp"

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

constexpr std::string_view exposed_headers =
    "X-ClickHouse-Query-Id,X-ClickHouse-Summary,X-ClickHouse-Server-Display-Name,X-ClickHouse-Format,"
    "X-ClickHouse-Timezone,X-ClickHouse-Exception-Code,X-ClickHouse-Exception-Tag";

// Empty if `origin` has no scheme.
std::string_view host_of(std::string_view origin) {
  const std::size_t at = origin.find("://");
  return at == std::string_view::npos ? std::string_view() : origin.substr(at + 3);
}

}  // namespace

Origins::Origins(std::vector<std::string> names, bool loopback) : names_(std::move(names)), loopback_(loopback) {
  for (std::string& name : names_) {
    if (name.ends_with('/')) name.pop_back();
    if (name != "*" && (host_of(name).empty() || host_of(name).find('/') != std::string_view::npos)) {
      fail(ErrorCode::invalid_argument, "expected an origin such as https://example.com, found {}", excerpt(name));
    }
  }
}

void Origins::admit(HttpConnection& http) const {
  const auto any_name = [this](const auto& matches) {
    return std::ranges::any_of(names_, [&](const std::string& name) { return name == "*" || matches(name); });
  };
  const RequestHead& request = http.request();

  // Any site can point its own name at 127.0.0.1, and would then pass for our own page.
  const std::string_view host = request.header("Host").value_or("localhost");
  if (loopback_ && !is_loopback_host(host) &&
      !any_name([host](std::string_view name) { return equal_ignoring_case(host_of(name), host); })) {
    refuse(cause::forbidden, "the host {} is not this machine; name a proxy's origin with --allow-origin",
           excerpt(host));
  }

  const std::optional<std::string_view> origin = request.header("Origin");
  if (!names_.empty()) http.add_header("Vary", "Origin");
  if (!origin || equal_ignoring_case(host_of(*origin), host)) return;
  if (!any_name([&origin](std::string_view name) { return equal_ignoring_case(name, *origin); })) {
    refuse(cause::forbidden, "the origin {} is not named by --allow-origin", excerpt(*origin));
  }
  http.add_header("Access-Control-Allow-Origin", *origin);
  http.add_header("Access-Control-Expose-Headers", exposed_headers);
  if (request.method != "OPTIONS") return;
  http.add_header("Access-Control-Allow-Methods", "GET, POST");
  http.add_header("Access-Control-Allow-Headers", request.header("Access-Control-Request-Headers").value_or(""));
  http.add_header("Access-Control-Max-Age", "600");
}

}  // namespace colwire::gateway
