#include "client/url.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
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

Balance parse_balance(std::string_view name, std::string_view value) {
  if (value == "failover") return Balance::failover;
  if (value == "round_robin") return Balance::round_robin;
  fail_option(name, "failover or round_robin");
}

using Setter = void (*)(ClientOptions&, std::string_view name, std::string_view value);

std::string_view as_given(std::string_view /*name*/, std::string_view value) { return value; }

std::size_t parse_positive(std::string_view name, std::string_view value) {
  const std::size_t number = parse_number<std::size_t>(value).value_or(0);
  if (number == 0) fail_option(name, "a positive number");
  return number;
}

template <auto member, auto parse = as_given>
void set_member(ClientOptions& options, std::string_view name, std::string_view value) {
  options.*member = parse(name, value);
}

void set_connect_timeout(ClientOptions& options, std::string_view name, std::string_view value) {
  options.connect_timeout = parse_seconds(name, value);
  // Only here can it be told from the default.
  if (options.connect_timeout == ClientOptions().connect_timeout && !options.handshake_timeout) {
    options.handshake_timeout = options.connect_timeout;
  }
}

constexpr auto url_names = std::to_array<std::pair<std::string_view, Setter>>({
    {"user", set_member<&ClientOptions::user>},
    {"password", set_member<&ClientOptions::password>},
    {"database", set_member<&ClientOptions::database>},
    {"token", set_member<&ClientOptions::token>},
    {"quota_key", set_member<&ClientOptions::quota_key>},
    {"http_path", set_member<&ClientOptions::http_path>},
    {"verify_tls", set_member<&ClientOptions::verify_tls, parse_switch>},
    {"ca_file", set_member<&ClientOptions::ca_file>},
    {"ca_path", set_member<&ClientOptions::ca_path>},
    {"cert_file", set_member<&ClientOptions::cert_file>},
    {"key_file", set_member<&ClientOptions::key_file>},
    {"tls_server_name", set_member<&ClientOptions::tls_server_name>},
    {"connect_timeout", set_connect_timeout},
    {"handshake_timeout", set_member<&ClientOptions::handshake_timeout, parse_seconds>},
    {"read_timeout", set_member<&ClientOptions::read_timeout, parse_seconds>},
    {"idle_timeout", set_member<&ClientOptions::idle_timeout, parse_seconds>},
    {"pool_timeout", set_member<&ClientOptions::pool_timeout, parse_seconds>},
    {"max_lifetime", set_member<&ClientOptions::max_lifetime, parse_seconds>},
    {"max_connections", set_member<&ClientOptions::max_connections, parse_positive>},
    {"balance", set_member<&ClientOptions::balance, parse_balance>},
    {"compression", set_member<&ClientOptions::compression, parse_method>},
    {"chunked", set_member<&ClientOptions::chunked, parse_switch>},
    {"framing", set_member<&ClientOptions::framing, parse_switch>},
    {"session", set_member<&ClientOptions::session, parse_switch>},
});

}  // namespace

std::string client::header_line(std::string_view name, std::string_view value) {
  if (std::ranges::any_of(value, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; })) {
    fail(ErrorCode::invalid_argument, "expected no line end or control character in the header {}", name);
  }
  return trimmed(value).empty() ? fmt::format("{};", name) : fmt::format("{}: {}", name, value);  // libcurl's forms.
}

std::string client::variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string client::default_user() {
  const std::string user = variable("CLICKHOUSE_USER");
  return user.empty() ? ClientOptions().user : user;
}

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
  constexpr std::string_view header_prefix = "header.";
  for (const auto& [known, setter] : url_names) {
    if (name == known) return setter(*this, name, value);
  }
  if (name.starts_with(header_prefix)) {
    headers[std::string(name.substr(header_prefix.size()))] = value;
  } else {
    settings[std::string(name)] = value;
  }
}

ClientOptions ClientOptions::from_url(std::string_view url) {
  ClientOptions options{.user = client::default_user()};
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
