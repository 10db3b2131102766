#pragma once

#include <colwire/type.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/statement.hpp"

namespace colwire::adbc {

/// A statement, and the places in it for parameters: either each `?`, or ClickHouse's own `{name:Type}`.
class Placeholders {
 public:
  explicit Placeholders(std::string_view text);

  const client::Statement& statement() const { return statement_; }

  /// The first of each name, in order. For a `?` the name and the type are empty.
  std::span<const client::Placeholder> parameters() const { return parameters_; }
  bool are_marks() const { return !parameters_.empty() && parameters_.front().name.empty(); }

  /// The name under which a parameter is sent.
  std::string name_of(std::size_t index) const;

  /// The statement with `{name:Type}` for each `?`.
  std::string sql(std::span<const Type> types) const;

  /// For `INSERT INTO t VALUES (?, ?)`, whose parameters are just its rows: the statement up to its data.
  std::optional<std::string> insert_of_rows() const;

 private:
  client::Statement statement_;
  std::vector<client::Placeholder> parameters_;
};

}  // namespace colwire::adbc
