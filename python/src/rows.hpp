#pragma once

#include <colwire/arrow.hpp>
#include <colwire/formats.hpp>

#include <memory>
#include <optional>

#include "interpreter.hpp"
#include "replay.hpp"

namespace colwire::python {

/// Text from its first byte, with the options that `read` was given.
struct UnreadText {
  std::unique_ptr<Source> source;
  formats::InputOptions options;
};

/// A `Reader` that Python can ask for any number of Arrow streams, as DuckDB does to learn the schema. The first that
/// asks for a batch gets the rows. Thread-safe.
class Rows {
 public:
  /// Reads the schema. Call it without the GIL.
  Rows(Reader reader, std::string zone);

  /// For text, which `reader` takes from `recording`.
  Rows(Reader reader, std::string zone, std::shared_ptr<Recording> recording, formats::InputOptions options);

  /// If this is a result of `read` in a text format, and no stream has its rows: takes the text away from it, to be
  /// parsed again with other types. Otherwise nothing happens. With or without the GIL.
  std::optional<UnreadText> claim_text() const;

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
