#pragma once

#include <colwire/arrow.hpp>

#include <exception>
#include <memory>
#include <mutex>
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

/// What a Python object gives through Arrow's PyCapsule interface: a stream, or else one batch.
class ArrowInput {
 public:
  explicit ArrowInput(const nb::object& data);

  /// The names of the columns.
  std::vector<std::string> names() const;

  /// Call it once, without the GIL.
  Reader open(ArrowImportOptions options) const;

 private:
  Held capsules_;
  ArrowArrayStream* stream_ = nullptr;
  const ArrowSchema* schema_ = nullptr;
  const ArrowArray* array_ = nullptr;
};

}  // namespace colwire::python
