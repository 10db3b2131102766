#include "adbc/options.hpp"

#include <colwire/options.hpp>

#include <cmath>

#include "adbc/status.hpp"
#include "base/fail.hpp"
#include "base/split.hpp"
#include "c/mapping.hpp"

namespace colwire::adbc {
namespace {

bool is_standard(std::string_view name) { return name.starts_with("adbc."); }

std::chrono::milliseconds time_of(std::string_view name, std::string_view value) {
  const double seconds = parse_number<double>(value).value_or(-1);
  if (seconds >= 0 && seconds < 1e9) return std::chrono::milliseconds(std::llround(std::ceil(seconds * 1000)));
  fail(ErrorCode::invalid_argument, "{}: expected seconds, found {}", name, excerpt(value));
}

/// False if there is no choice of that name.
bool set_choice(Choices& choices, std::string_view name, std::string_view value) {
  InsertOptions& insert = choices.insert;
  if (name == "round") {
    insert.round = c::flag_of(name, value);
  } else if (name == "null_as_default") {
    insert.null_as_default = c::flag_of(name, value);
  } else if (name == "skip_unknown_columns") {
    insert.skip_unknown_columns = c::flag_of(name, value);
  } else if (name == "retries") {
    insert.retries = c::count_of(name, value);
  } else if (name == "accept_duplicates") {
    insert.accept_duplicates = c::flag_of(name, value);
  } else if (name == "query_id") {
    insert.query.query_id = value;
  } else if (name == "trace_parent") {
    insert.query.trace_parent = value;
  } else if (name == "timeout") {
    insert.query.timeout = time_of(name, value);
  } else {
    return c::set_mapping_option(choices.mapping, name, value);
  }
  return true;
}

/// False for a setting, as any name is that a URL does not know.
bool set_for_client(ClientOptions& client, const std::string& name, const std::string& value) {
  if (name == ADBC_OPTION_URI) {
    client = ClientOptions::from_url(value);
  } else if (name == ADBC_OPTION_USERNAME) {
    client.user = value;
  } else if (name == ADBC_OPTION_PASSWORD) {
    client.password = value;
  } else if (name == "database") {
    client.database = value;
  } else if (formats::find_option(formats::OptionGroup::limits, name) != nullptr) {
    formats::set_option(client.limits, name, value);
  } else {
    client.set(name, value);
    return !client.settings.contains(name);
  }
  return true;
}

}  // namespace

void Options::set(const std::string& name, const std::string& value) {
  if (is_standard(name)) refuse(ADBC_STATUS_NOT_IMPLEMENTED, "there is no option {} here", excerpt(name));
  Choices choices;
  ClientOptions client;
  const bool is_choice = set_choice(choices, name, value);
  if (!is_choice && set_for_client(client, name, value) && is_fixed_) {
    refuse(ADBC_STATUS_INVALID_STATE, "{} says how to connect, so it must be set before Init", excerpt(name));
  }
  const std::scoped_lock lock(mutex_);
  texts_[name] = value;
  if (!is_choice && is_fixed_) later_settings_[name] = value;
}

void Options::keep(const std::string& name, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  texts_[name] = value;
}

void Options::inherit(const Options& outer) {
  OptionTexts others = outer.texts();
  const std::scoped_lock lock(mutex_);
  texts_.merge(others);
}

void Options::fix() { is_fixed_ = true; }

OptionTexts Options::texts() const {
  std::unique_lock lock(mutex_);
  OptionTexts all = texts_;
  lock.unlock();
  if (outer_ != nullptr) all.merge(outer_->texts());
  return all;
}

std::optional<std::string> Options::find(const std::string& name) const {
  const OptionTexts all = texts();
  const auto found = all.find(name);
  return found != all.end() ? std::optional(found->second) : std::nullopt;
}

std::string Options::get(const std::string& name) const {
  if (name == ADBC_OPTION_URI || name == ADBC_OPTION_PASSWORD || name == "token" || name.starts_with("header.")) {
    refuse(ADBC_STATUS_NOT_FOUND, "{} may hold a secret, and is not given back", excerpt(name));
  }
  if (std::optional<std::string> value = find(name)) return *std::move(value);
  refuse(ADBC_STATUS_NOT_FOUND, "the option {} is not set", excerpt(name));
}

ClientOptions Options::client() const {
  OptionTexts rest = texts();
  const auto url = rest.extract(ADBC_OPTION_URI);
  if (!url) refuse(ADBC_STATUS_INVALID_ARGUMENT, "set the option uri, such as clickhouse://localhost");
  ClientOptions client = ClientOptions::from_url(url.mapped());
  Choices others;
  for (const auto& [name, value] : rest) {
    if (!is_standard(name) && !set_choice(others, name, value)) set_for_client(client, name, value);
  }
  return client;
}

Choices Options::choices() const {
  Choices choices;
  Settings& settings = choices.insert.query.settings;
  for (const Options* level = this; level != nullptr; level = level->outer_.get()) {
    const std::scoped_lock lock(level->mutex_);
    settings.insert(level->later_settings_.begin(), level->later_settings_.end());
  }
  for (const auto& [name, value] : texts()) set_choice(choices, name, value);
  // With 1, a statement could have no settings of its own.
  if (find(ADBC_CONNECTION_OPTION_READ_ONLY) == ADBC_OPTION_VALUE_ENABLED) settings["readonly"] = "2";
  choices.insert.threads = choices.mapping.threads;
  return choices;
}

}  // namespace colwire::adbc
