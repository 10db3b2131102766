#pragma once

#include <colwire/type.hpp>

#include <cstddef>
#include <map>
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

  /// For an INSERT with VALUES: the column of each `?` that is a whole value of a row, by the parameter's index.
  std::map<std::size_t, std::size_t> whole_values() const;

  /// Whether it is like `INSERT INTO t VALUES (?, ?)`, whose parameters are just its one row.
  bool is_insert_of_rows() const;

  /// @pre It is an INSERT that takes data.
  std::string up_to_data() const { return statement_.sql.substr(0, *statement_.data_offset); }

 private:
  client::Statement statement_;
  std::vector<client::Placeholder> parameters_;
};

}  // namespace colwire::adbc
