#include "client/url.hpp"

#include <algorithm>
#include <utility>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "base/split.hpp"

// Messages name the part that is wrong and never quote it: in a mistyped URL, any part may be the password.

namespace colwire {
namespace {

constexpr auto npos = std::string_view::npos;

[[noreturn]] void fail_url(std::string_view expected) {
  fail(ErrorCode::invalid_argument, "bad URL: expected {}", expected);
}

std::string percent_decode(std::string_view text) {
  std::optional<std::string> plain = client::try_percent_decode(text);
  if (!plain) fail_url("two hex digits after each %; write % itself as %25");
  return std::move(*plain);
}

Endpoint parse_endpoint(std::string_view text) {
  const bool bracketed = text.starts_with('[');
  const std::size_t host_end = bracketed ? text.find(']') : std::min(text.find(':'), text.size());
  if (host_end == npos) fail_url("] after an IPv6 address");
  const std::string_view host = bracketed ? text.substr(1, host_end - 1) : text.substr(0, host_end);
  const std::string_view port = text.substr(host_end + (bracketed ? 1 : 0));
  if (host.empty()) fail_url("a host");
  if (port.empty()) return {std::string(host)};
  const auto number = parse_number<std::uint16_t>(port.substr(1));
  if (port.front() != ':' || number.value_or(0) == 0) fail_url("a port from 1 to 65535");
  return {std::string(host), *number};
}

[[noreturn]] void fail_option(std::string_view name, std::string_view expected) {
  fail(ErrorCode::invalid_argument, "expected {} for {}", expected, name);
}

bool parse_switch(std::string_view name, std::string_view value) {
  if (const std::optional<bool> flag = parse_flag(value)) return *flag;
  fail_option(name, "0, 1, true or false");
}

std::chrono::milliseconds parse_seconds(std::string_view name, std::string_view value) {
  const std::optional<double> seconds = parse_number<double>(value);
  if (!seconds || !(*seconds >= 0 && *seconds <= 1e9)) fail_option(name, "a number of seconds");
  return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(*seconds));
}

Compression parse_method(std::string_view name, std::string_view value) {
  if (equal_ignoring_case(value, "lz4")) return Compression::lz4;
  if (equal_ignoring_case(value, "zstd")) return Compression::zstd;
  if (equal_ignoring_case(value, "none")) return Compression::none;
  fail_option(name, "lz4, zstd or none");
}

}  // namespace

std::string client::to_string(const Endpoint& endpoint) {
  const bool ipv6 = endpoint.host.find(':') != std::string::npos;
  return fmt::format("{}:{}", ipv6 ? '[' + endpoint.host + ']' : endpoint.host, endpoint.port);
}

std::optional<std::string> client::try_percent_decode(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      plain += text[at];
      continue;
    }
    const auto byte = parse_number<std::uint8_t>(text.substr(at + 1, 2), 16);
    if (!byte || at + 2 >= text.size()) return std::nullopt;
    plain += static_cast<char>(*byte);
    at += 2;
  }
  return plain;
}

void ClientOptions::set(std::string_view name, std::string_view value) {
  if (name == "user") {
    user = value;
  } else if (name == "password") {
    password = value;
  } else if (name == "database") {
    database = value;
  } else if (name == "verify_tls") {
    verify_tls = parse_switch(name, value);
  } else if (name == "ca_file") {
    ca_file = value;
  } else if (name == "connect_timeout") {
    connect_timeout = parse_seconds(name, value);
  } else if (name == "read_timeout") {
    read_timeout = parse_seconds(name, value);
  } else if (name == "idle_timeout") {
    idle_timeout = parse_seconds(name, value);
  } else if (name == "compression") {
    compression = parse_method(name, value);
  } else if (name == "chunked") {
    chunked = parse_switch(name, value);
  } else if (name == "framing") {
    framing = parse_switch(name, value);
  } else if (name == "session") {
    session = parse_switch(name, value);
  } else if (name == "max_connections") {
    max_connections = parse_number<std::size_t>(value).value_or(0);
    if (max_connections == 0) fail_option(name, "a positive number");
  } else {
    settings[std::string(name)] = value;
  }
}

ClientOptions ClientOptions::from_url(std::string_view url) {
  ClientOptions options;
  const std::string_view scheme = take_until(url, ':');
  const auto is = [scheme](std::string_view name) { return equal_ignoring_case(scheme, name); };
  options.transport = is("http") || is("https") ? Transport::http : Transport::tcp;
  options.tls = is("clickhouses") || is("https");
  if (!url.starts_with("//") || !(options.tls || is("clickhouse") || is("http"))) {
    fail_url("it to start with clickhouse://, clickhouses://, http:// or https://");
  }
  url.remove_prefix(2);

  std::string_view path = take_until(url, '?');
  std::string_view hosts = take_until(path, '/');
  // Else "user:12/34@host" would connect to "user", and say so.
  if (path.find('@') != npos || (url.find('@') != npos && hosts.find('@') == npos)) {
    fail_url("no @ after the host; in a password or value, write / as %2F, ? as %3F and @ as %40");
  }
  if (const std::size_t at = hosts.rfind('@'); at != npos) {
    const std::string_view login = hosts.substr(0, at);
    const std::size_t colon = login.find(':');
    if (colon != 0 && !login.empty()) options.user = percent_decode(login.substr(0, colon));
    if (colon != npos) options.password = percent_decode(login.substr(colon + 1));
    hosts.remove_prefix(at + 1);
  }

  options.endpoints.clear();
  do {
    options.endpoints.push_back(parse_endpoint(take_until(hosts, ',')));
  } while (!hosts.empty());

  if (path.ends_with('/')) path.remove_suffix(1);
  options.database = percent_decode(path);

  while (!url.empty()) {
    std::string_view pair = take_until(url, '&');
    if (pair.empty()) continue;
    if (pair.find('=') == npos) fail_url("name=value after ? and &");
    const std::string name = percent_decode(take_until(pair, '='));
    options.set(name, percent_decode(pair));
  }
  return options;
}

}  // namespace colwire
