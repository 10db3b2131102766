#pragma once

#include <colwire/client.hpp>
#include <colwire/structs.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Rows from many threads into a table, in batches that are stored once. Link with colwire::client.

#pragma GCC visibility push(default)
namespace colwire {

struct InserterOptions {
  /// A batch ends at either size, or once its first row is `period` old and the batches before it have been sent.
  std::size_t max_rows = 100'000;
  std::size_t max_bytes = std::size_t{64} << 20;
  std::chrono::milliseconds period{1000};

  /// As in `InsertOptions`.
  unsigned retries = 10;
  bool accept_duplicates = false;

  /// `write` waits while the rows that are not yet confirmed take this much.
  std::size_t max_held_bytes = std::size_t{256} << 20;

  /// As in `CastOptions`.
  bool round = false;
  bool null_as_default = false;

  /// For an `Inserter<Block>`: the columns that its blocks have. None means all that can be written.
  std::vector<std::string> columns{};

  /// For each statement. Its callbacks run on the inserter's thread.
  QueryOptions query{};
};

struct InserterCounters {
  std::uint64_t accepted_rows = 0;   ///< Those that `write` has taken.
  std::uint64_t confirmed_rows = 0;  ///< Of those, the first so many are stored.
  std::uint64_t batches = 0;         ///< That were confirmed.
  std::uint64_t retries = 0;
  std::size_t held_bytes = 0;  ///< Of the rows that are not yet confirmed.
};

/// Rows that a failed inserter hands back.
struct UnstoredBlock {
  Block block;
  Delivery delivery;  ///< Unless it is `unsent`, the table may have them all the same.
};

namespace detail {

/// A `StructBuilder` of any struct.
class RowGatherer {
 public:
  virtual ~RowGatherer() = default;

  /// Returns the bytes of all its rows.
  virtual std::size_t append(const void* row) = 0;
  virtual Block finish() = 0;
};

template <typename T>
class StructGatherer final : public RowGatherer {
 public:
  StructGatherer(const Schema& schema, const CastOptions& options) : rows_(schema, options) {}

  static std::unique_ptr<RowGatherer> make(const Schema& schema, const CastOptions& options) {
    return std::make_unique<StructGatherer>(schema, options);
  }

  std::size_t append(const void* row) override {
    rows_.append(*static_cast<const T*>(row));
    return rows_.bytes();
  }

  Block finish() override { return rows_.finish(); }

 private:
  StructBuilder<T> rows_;
};

}  // namespace detail

/// `Inserter<Block>` takes blocks, and `Inserter<Event>` that struct too.
template <typename T = Block>
class Inserter;

/// Thread-safe. A thread of its own sends the batches in order, and retries as `insert` does. Once a batch has failed
/// for good, so has the inserter: every `write`, `flush` and `finish` throws that error, which unlike that of
/// a bad row has a `delivery`.
template <>
class Inserter<Block> {
 public:
  /// Asks the server for the table's columns. `table` is as for `Client::insert`.
  Inserter(const Client& client, std::string_view table, InserterOptions options = {})
      : Inserter(client, table, std::move(options), nullptr) {}

  Inserter(Inserter&&) noexcept;
  Inserter& operator=(Inserter&&) noexcept;

  /// Tries to `finish`, but cannot report a failure.
  ~Inserter();

  const Schema& schema() const;

  /// Columns are found by name, and converted as by `cast`. If it throws, none of the rows has been taken.
  void write(const Block& block);

  /// Returns once every row that was written before it is confirmed.
  void flush();

  /// The same, and then no more can be written.
  void finish();

  InserterCounters counters() const;

  /// After a failure: the rows that were taken and not confirmed, in order and in the table's types.
  std::vector<UnstoredBlock> take_unstored();

 protected:
  using MakeGatherer = std::unique_ptr<detail::RowGatherer> (*)(const Schema&, const CastOptions&);
  Inserter(const Client& client, std::string_view table, InserterOptions options, MakeGatherer make);
  void write_row(const void* row);

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

template <typename T>
class Inserter : public Inserter<Block> {
 public:
  /// The server gives the columns that `T` lacks their defaults. Throws as `StructBuilder` does.
  Inserter(const Client& client, std::string_view table, InserterOptions options = {})
      : Inserter<Block>(client, table, with_columns(std::move(options)), detail::StructGatherer<T>::make) {}

  using Inserter<Block>::write;

  /// A row with a value that does not fit is refused alone: it throws, and the inserter goes on.
  void write(const T& row) { write_row(std::addressof(row)); }

 private:
  static InserterOptions with_columns(InserterOptions options) {
    options.columns = column_names<T>();
    return options;
  }
};

}  // namespace colwire
#pragma GCC visibility pop
