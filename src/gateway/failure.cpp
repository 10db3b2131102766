#include "gateway/failure.hpp"

#include <colwire/error.hpp>
#include <colwire/options.hpp>

#include <algorithm>
#include <initializer_list>

namespace colwire::gateway {
namespace {

// As in ClickHouse's exceptionCodeToHTTPStatus.cpp. The names are for when there is no login to ask for them with.
Cause cause_of_server_code(int code) {
  const auto among = [code](std::initializer_list<int> codes) { return std::ranges::count(codes, code) != 0; };
  if (code == 81) return {code, "UNKNOWN_DATABASE", 404};
  if (code == 194) return {code, "REQUIRED_PASSWORD", 401};
  if (code == 511) return {code, "UNKNOWN_ROLE", 404};
  if (code == 512) return {code, "SET_NON_GRANTED_ROLE", 403};
  if (code == 516) return {code, "AUTHENTICATION_FAILED", 403};
  if (among({192, 193, 497})) return {code, {}, 403};
  if (among({6, 25, 26, 27, 36, 38, 41, 53, 62, 72, 117, 167, 168, 223, 376, 441, 467, 675, 676, 691})) {
    return {code, {}, 400};
  }
  if (among({46, 47, 50, 56, 60, 63, 73, 78, 115, 152})) return {code, {}, 404};
  if (among({159, 160})) return {code, {}, 408};
  if (among({209, 439})) return {code, {}, 503};
  return {code, {}, code == 48 ? 501 : code == 229 ? 413 : 500};
}

Cause cause_of(const Error& error) {
  switch (error.code()) {
    case ErrorCode::server: return cause_of_server_code(error.server_code());
    case ErrorCode::invalid_argument: return cause::bad_request;
    case ErrorCode::unsupported: return cause::unsupported;
    case ErrorCode::limit_exceeded: return cause::too_large;
    case ErrorCode::io: return cause::upstream_lost;
    case ErrorCode::timeout: return cause::upstream_silent;
    default: return cause::bad_data;
  }
}

// The settings that would follow the advice. Empty if there is none: a request can give no other option.
std::string as_setting(const Advice& advice) {
  const formats::Option* option = formats::find_option(formats::OptionGroup::input, advice.option);
  if (option == nullptr) return {};
  const bool is_switch = option->kind == formats::OptionKind::boolean;
  const std::string wanted = is_switch && advice.value.empty() ? "true" : advice.value;
  const std::string given = is_switch ? (wanted == "true" ? "1" : "0") : wanted;
  std::string text;
  for (const formats::FormatSetting& setting : option->settings) {
    if (setting.option_value == wanted && !wanted.empty()) return fmt::format("set {}={}", setting.name, setting.value);
    if (!setting.value.empty()) continue;
    text += fmt::format("{} {}{}{}", text.empty() ? "set" : " or", setting.name, given.empty() ? "" : "=", given);
  }
  return text;
}

std::string message_for_client(const Error& error) {
  // The setting for `round` is one of text, and only errors in text have a line.
  const auto spell = [&error](const Advice& advice) {
    return advice.option == "round" && !error.location().line ? std::string() : as_setting(advice);
  };
  return error.spelled(spell).what();
}

}  // namespace

Failure Failure::from(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return *failure;
  const auto* ours = dynamic_cast<const Error*>(&error);
  if (ours == nullptr) return {cause::internal, error.what()};
  const bool from_server = ours->code() == ErrorCode::server;
  Failure failure(cause_of(*ours), from_server ? ours->reason() : message_for_client(*ours));
  failure.from_server = from_server;
  return failure;
}

std::string Failure::message() const {
  std::string message = from_server ? text : fmt::format("Code: {}. DB::Exception: colwire: {}", cause.code, text);
  if (!message.ends_with('.')) message += '.';
  if (!cause.name.empty()) message += fmt::format(" ({})", cause.name);
  if (!version.empty()) message += fmt::format(" (version {})", version);
  return message;
}

}  // namespace colwire::gateway
