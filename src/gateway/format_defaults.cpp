#include "gateway/format_defaults.hpp"

#include <colwire/options.hpp>

#include <utility>

#include "base/split.hpp"
#include "client/digest.hpp"
#include "types/type_name.hpp"

namespace colwire::gateway {
namespace {

constexpr std::chrono::minutes defaults_lifetime{5};
constexpr std::size_t most_known_logins = 10'000;

// One row, which a profile's `limit` cannot shorten.
std::string defaults_query() {
  std::string names = "'http_write_exception_in_output_format'";
  for (const formats::OptionGroup group : {formats::OptionGroup::input, formats::OptionGroup::output}) {
    for (const formats::Option& option : formats::options_of(group)) {
      for (const formats::FormatSetting& setting : option.settings) names += ", " + quote_text(setting.name);
    }
  }
  return fmt::format("SELECT groupArray(name), groupArray(value) FROM system.settings WHERE name IN ({})", names);
}

Settings ask_for_defaults(const Client& client, QueryOptions options) {
  Settings settings;
  Result result = client.query(defaults_query(), std::move(options));
  while (const std::optional<Block> block = result.next()) {
    const auto names = block->column(0).as<std::vector<std::string>>()[0];
    const auto values = block->column(1).as<std::vector<std::string>>()[0];
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (values.at(i) != "\\N") settings[names[i]] = values[i];  // As an option it would only slow the reader down.
    }
  }
  return settings;
}

/// For a user who may not ask. Only the default that changes the most results is known here.
Settings defaults_of_version(std::string_view version) {
  const int year = parse_number<int>(take_until(version, '.')).value_or(0);
  const int month = parse_number<int>(take_until(version, '.')).value_or(0);
  return {{"output_format_json_quote_64bit_integers", std::pair(year, month) < std::pair(25, 8) ? "1" : "0"}};
}

}  // namespace

Settings FormatDefaults::of(const Client& client, const QueryRequest& request) {
  const std::string key = client::digest_of(
      {request.login.user, request.login.password, request.text("profile"), request.text("compatibility")});
  {
    const std::lock_guard lock(mutex_);
    const auto known = known_.find(key);
    if (known != known_.end() && Clock::now() < known->second.expiry) return known->second.settings;
  }

  std::optional<std::string> version;
  QueryOptions options{.login = request.login,
                       .on_start = [&version](const QueryInfo& info) { version = info.server.version; },
                       .on_wait = request.options.on_wait,
                       .quota_key = request.options.quota_key};
  for (const std::string name : {"profile", "compatibility"}) {
    if (request.settings.contains(name)) options.settings[name] = request.text(name);
  }
  Settings settings;
  try {
    settings = ask_for_defaults(client, std::move(options));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::server || !version) throw;
    settings = defaults_of_version(*version);
    if (error.transient()) return settings;
  }

  const std::lock_guard lock(mutex_);
  if (known_.size() >= most_known_logins) known_.clear();
  known_[key] = {settings, Clock::now() + defaults_lifetime};
  return settings;
}

}  // namespace colwire::gateway
