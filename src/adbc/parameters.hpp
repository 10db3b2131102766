#pragma once

#include <colwire/arrow.hpp>
#include <colwire/client.hpp>

#include <span>
#include <utility>
#include <vector>

#include "adbc/placeholders.hpp"

namespace colwire::adbc {

/// The rows that are bound to a statement, each of which runs it once.
class Parameters {
 public:
  /// One row with no values, for a statement that has nothing bound.
  Parameters() : rows_(1) {}

  /// Reads all of `stream`, which it takes over. Columns go to the parameters by position, or else by name.
  Parameters(ArrowArrayStream* stream, const Placeholders& places, bool by_name, const Limits& limits);

  /// No rows, and the type of NULL for each `?`: enough to ask for a schema with.
  static Parameters unknown(const Placeholders& places);

  std::size_t rows() const { return rows_.size(); }

  /// The same for all rows. One is Nullable only if it has a NULL, although Arrow's fields mostly say that they may.
  std::span<const Type> types() const { return types_; }

  /// The values are then cast to `type` when they are bound.
  void declare(std::size_t parameter, Type type) { types_.at(parameter) = std::move(type); }

  /// `query` with the values of a row. If there are no rows, with zero or empty ones.
  QueryOptions bound(QueryOptions query, const Placeholders& places, std::size_t row) const;

 private:
  std::vector<Type> types_;
  std::vector<std::vector<Value>> rows_;
};

/// Throws unless the numbers are equal.
void require_count(std::size_t parameters, std::size_t columns);

/// As `AdbcStatementGetParameterSchema`.
void export_parameters(const Placeholders& places, const ArrowExportOptions& mapping, ArrowSchema* out);

}  // namespace colwire::adbc
