#pragma once

#include <colwire/arrow.hpp>
#include <colwire/insert.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

// A connection starts with the options of its database, and a statement has those of its connection.

namespace colwire::adbc {

using OptionTexts = std::map<std::string, std::string>;

/// What the options say about one statement.
struct Choices {
  ArrowExportOptions mapping;
  InsertOptions insert;

  const QueryOptions& query() const { return insert.query; }

  /// For a result whose session has that zone, if it is known.
  ArrowExportOptions mapping_in(const std::string& timezone) const {
    ArrowExportOptions zoned = mapping;
    if (!timezone.empty()) zoned.timezone = timezone;
    return zoned;
  }
};

/// The options of one object, as they were set. Thread-safe, as ADBC wants of reading them.
class Options {
 public:
  Options() = default;

  /// A statement's, which are `fixed` and follow those of its connection as they change.
  explicit Options(std::shared_ptr<const Options> outer) : outer_(std::move(outer)), is_fixed_(true) {}

  /// Throws for a wrong value, and for an option of ADBC's own, which its object must `keep`. Those that say how to
  /// connect are refused once the options are `fixed`.
  void set(const std::string& name, const std::string& value);
  void keep(const std::string& name, const std::string& value);

  /// Copies those of `outer` that are not set here.
  void inherit(const Options& outer);

  /// The settings so far are then the client's, which a SET can change. Later ones go with each statement.
  void fix();

  std::optional<std::string> find(const std::string& name) const;

  /// Throws `ADBC_STATUS_NOT_FOUND` where `find` gives nothing, and for what may hold a secret.
  std::string get(const std::string& name) const;

  ClientOptions client() const;
  Choices choices() const;

 private:
  OptionTexts texts() const;

  std::shared_ptr<const Options> outer_;
  mutable std::mutex mutex_;
  OptionTexts texts_;
  Settings later_settings_;
  bool is_fixed_ = false;
};

}  // namespace colwire::adbc
