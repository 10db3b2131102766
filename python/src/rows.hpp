#pragma once

#include <colwire/arrow.hpp>
#include <colwire/formats.hpp>

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "interpreter.hpp"
#include "replay.hpp"

namespace colwire::python {

/// Text from its first byte, with the options that `read` was given.
struct UnreadText {
  std::unique_ptr<Source> source;
  formats::InputOptions options;
};

/// A block, and the zone of its times whose type has none.
struct ZonedBlock {
  /// The capsules of its schema and its array.
  nb::tuple arrow_array(ArrowExportOptions options) const;

  /// For each of its first rows, a list of the values as ClickHouse prints them, or None.
  nb::list texts(std::size_t most_rows) const;

  Block block;
  std::string timezone;
  std::optional<std::uint64_t> number{};  ///< For errors.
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

  /// `close` requests `own`, which cancels the query, and `of_client` closes this. Call it without the GIL.
  void tie_to(std::stop_source own, const std::stop_token& of_client) const;

  /// Tells the garbage collector of an object that only the reader holds. It may be null.
  Rows owning(const Held& object) const;
  int traverse(visitproc visit, void* arg) const;

  const Schema& schema() const;
  nb::capsule arrow_schema(ArrowExportOptions options) const;

  /// With `keep_error` the caller promises to `raise_error`, which throws what made the stream fail, if anything.
  nb::capsule arrow_stream(ArrowExportOptions options, bool keep_error) const;
  void raise_error() const;

  /// Takes the rows as a stream would, for `next_block`. The caller then closes this.
  void claim() const;
  std::optional<ZonedBlock> next_block() const;

  /// The first blocks, up to the one with that many rows in all, which stay to be read. Nothing if the rows are taken.
  std::optional<std::vector<ZonedBlock>> peek(std::size_t rows) const;

  /// Known once a stream has ended.
  std::optional<Rows> totals() const;

  /// Drops the reader, which cancels a query. If another thread is reading, that one soon throws, and drops it.
  void close() const;

  /// For a thread that waits for a pipe. It throws after Ctrl-C, or once the result that it reads has been closed.
  static void check_while_waiting();

 private:
  struct State;
  class Lease;

  std::shared_ptr<State> state_;
};

}  // namespace colwire::python
