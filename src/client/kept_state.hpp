#pragma once

#include <colwire/client_options.hpp>

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/assignments.hpp"

namespace colwire::client {

/// What a client's USE and SET statements have chosen so far. Without a session, the client gives it to every
/// connection. In a session the server has it too, and this only keeps the client's options from undoing it.
class KeptState {
 public:
  /// Of a statement that the server has accepted. No value may be a placeholder.
  void apply(std::span<const Assignment> assignments);

  const std::optional<std::string>& database() const { return database_; }

  /// From `SET param_name = ...`, as in TSV.
  const std::map<std::string, std::string>& params() const { return params_; }

  /// In the order in which they take effect. Each setting is there once, and so is each `profile`.
  std::span<const Assignment> settings() const { return settings_; }

  /// Null if the setting has not been SET, or if a later profile may have changed it.
  const Assignment* find(std::string_view name) const;

  bool has_profile() const { return find("profile") != nullptr; }

  /// `options` without those that have been SET since.
  Settings still_holding(Settings options) const;

  /// The statements that bring a new connection to these settings, on top of the client's `options`.
  std::vector<std::string> set_statements(const Settings& options) const;

 private:
  std::optional<std::string> database_;
  std::map<std::string, std::string> params_;
  std::vector<Assignment> settings_;
};

/// A SET statement for settings that are given as text. @pre There is at least one.
std::string set_statement(const Settings& settings);

}  // namespace colwire::client
