#pragma once

#include <colwire/client.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "adbc/metadata.hpp"
#include "adbc/operation.hpp"
#include "adbc/options.hpp"

namespace colwire::adbc {

/// Only the options that its connections start with.
class Database {
 public:
  void set(const std::string& name, const std::string& value) { options_.set(name, value); }
  std::string get(const std::string& name) const { return options_.get(name); }

  /// Checks the options. It does not connect.
  void init();

  /// Throws before `init`.
  const Options& options() const;

 private:
  Options options_;
  bool is_open_ = false;
};

/// A client of its own, since USE and SET must not reach other connections. Its statements share that one's pool.
class Connection {
 public:
  void set(const std::string& name, const std::string& value);
  std::string get(const std::string& name) const;

  void init(const Database& database);
  void cancel();

  /// Throws before `init`.
  const Client& client() const;
  std::shared_ptr<const Options> options() const { return options_; }

  arrow::Node info(std::optional<std::span<const std::uint32_t>> codes);
  arrow::Node objects(int depth, const Filter& filter);
  arrow::Node statistics(const Filter& filter);
  void table_schema(std::string_view database, std::string_view table, ArrowSchema* out);

 private:
  inserting::Questions questions(std::stop_token stop = {}) const;

  std::shared_ptr<Options> options_ = std::make_shared<Options>();
  std::optional<Client> client_;
  Latest latest_;
};

}  // namespace colwire::adbc
