#pragma once

#include <colwire/arrow.hpp>

#include <memory>
#include <optional>

#include "interpreter.hpp"

namespace colwire::python {

/// A `Reader` that Python can ask for any number of Arrow streams, as DuckDB does to learn the schema. The first that
/// asks for a batch gets the rows. Thread-safe.
class Rows {
 public:
  /// Reads the schema. Call it without the GIL.
  Rows(Reader reader, std::string zone);

  const Schema& schema() const;
  nb::capsule arrow_schema(ArrowExportOptions options) const;

  /// With `keep_error` the caller promises to `raise_error`, which throws what made the stream fail, if anything.
  nb::capsule arrow_stream(ArrowExportOptions options, bool keep_error) const;
  void raise_error() const;

  /// Known once a stream has ended.
  std::optional<Rows> totals() const;

  /// Drops the reader, which cancels a query.
  void close() const;

 private:
  struct State;
  class Lease;

  std::shared_ptr<State> state_;
};

}  // namespace colwire::python
