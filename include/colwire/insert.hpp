#pragma once

#include <colwire/client.hpp>
#include <colwire/formats.hpp>
#include <colwire/locations.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

// Whole inputs into a table, whatever their columns and types. Link with colwire::client.

#pragma GCC visibility push(default)
namespace colwire {

struct InsertOptions {
  QueryOptions query{};

  /// As in `CastOptions`. A NULL that a column cannot hold gets its DEFAULT, if it has one, without being asked.
  bool round = false;
  bool null_as_default = false;

  /// Passes over columns that the table lacks. Otherwise they are an error.
  bool skip_unknown_columns = false;

  /// Makes the table from the input's columns if it is missing, and tells `on_create` the statement that did.
  bool create = false;
  std::function<void(const std::string& statement)> on_create{};

  /// How many threads convert the columns of a block, the caller's included; 0 means one for each core.
  unsigned threads = 1;

  /// Above 0, the rows go in batches, each with its own deduplication token. After a `transient` error a batch is tried
  /// again this many times, with waits that double from 0.1 s to 10 s.
  unsigned retries = 0;

  /// Sends a batch again that the server may have stored, although the table does not deduplicate.
  bool accept_duplicates = false;

  /// Is told the counts of rows after each block and at the end. After a failure, the table holds the first
  /// `confirmed` of the last call and may hold up to `sent`; if there was no call, it holds none.
  std::function<void(std::uint64_t sent, std::uint64_t confirmed)> on_rows{};
};

/// Each inserts all the rows and returns their number, once the server has confirmed them. Columns are found by name
/// and converted as by `cast`, and a missing value gets the table's DEFAULT. `table` is as for `Client::insert`.
/// After an error the server may keep some of the rows.
std::uint64_t insert(const Client& client, std::string_view table, Reader rows, const InsertOptions& options = {});

/// `file` may be any location that `locations::open` takes.
/// Text is parsed with the table's types, unless `input` has a structure. ClickHouse's format settings apply.
std::uint64_t insert(const Client& client, std::string_view table, const std::filesystem::path& file,
                     const formats::InputOptions& input = {}, const InsertOptions& options = {});
std::uint64_t insert(const Client& client, std::string_view table, std::span<const locations::InputFile> files,
                     const formats::InputOptions& input = {}, const InsertOptions& options = {});

/// Inserts the result of `select` on `source`, in batches that are each confirmed, with or without `retries`.
/// A statement that is not read-only is refused.
std::uint64_t copy_rows(const Client& source, std::string_view select, const Client& target, std::string_view table,
                        const InsertOptions& options = {});

}  // namespace colwire
#pragma GCC visibility pop
