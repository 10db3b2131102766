#include "gateway/response_headers.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "gateway/failure.hpp"
#include "types/sql_tokens.hpp"

namespace colwire::gateway {
namespace {

constexpr std::size_t most_response_headers = 100;

bool is_header_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](char c) { return is_word_character(c) || c == '-'; });
}

bool is_reserved_header(std::string_view name) {
  const auto starts_with = [name](std::string_view start) { return is_any(name.substr(0, start.size()), {start}); };
  return starts_with("Access-Control-") || starts_with("X-ClickHouse-") || starts_with("X-Accel-") ||
         is_any(name, {"Connection", "Content-Encoding", "Content-Length", "Content-Security-Policy", "Date",
                       "Keep-Alive", "Set-Cookie", "Transfer-Encoding", "Vary", "X-Content-Type-Options"});
}

}  // namespace

Headers parse_response_headers(std::string_view setting) {
  Tokens tokens(setting);
  if (tokens.rest().empty()) return {};
  const auto expect = [setting](bool is_found) {
    if (is_found) return;
    refuse(cause::bad_request, "expected {{'Name': 'value', ...}} for http_response_headers, found {}",
           excerpt(setting));
  };
  Headers headers;
  expect(tokens.accept("{"));
  while (!tokens.accept("}")) {
    expect(headers.empty() || tokens.accept(","));
    const std::string name = string_in(tokens.next()).value_or("");
    expect(is_header_name(name) && tokens.accept(":"));
    const std::optional<std::string> value = string_in(tokens.next());
    expect(value.has_value());
    if (is_reserved_header(name)) refuse(cause::bad_request, "http_response_headers cannot set {}", excerpt(name));
    if (headers.size() == most_response_headers) {
      refuse(cause::too_large, "http_response_headers has over {} headers", most_response_headers);
    }
    headers.emplace_back(name, *value);
  }
  expect(tokens.rest().empty());
  return headers;
}

}  // namespace colwire::gateway
