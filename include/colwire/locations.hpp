#pragma once

#include <colwire/formats.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

// Files wherever they are: paths, `http(s)://` for reading, `s3://`, `gs://` and `abfs(s)://`. Link with
// colwire::client; the object stores also need colwire::parquet.

#pragma GCC visibility push(default)
namespace colwire::locations {

/// Reads files, folders and patterns such as `lake/**/*.parquet` as one table. Columns are matched by name, and
/// `key=value` folders become columns, except those of one file that is named alone.
Reader open(const std::vector<std::string>& locations, formats::InputOptions options = {});

/// As `formats::create`. An object is written into a temporary file, and uploaded in `finish`.
Writer create(const std::string& location, const Schema& schema, formats::OutputOptions options = {});

// The steps of those two, for a program that shows progress, leaves files out or changes their bytes on the way.

/// A `key=value` folder. No value is NULL.
struct Partition {
  std::string key;
  std::optional<std::string> value;
};

/// One file to read.
struct InputFile {
  std::string name;  ///< For messages: it has no password. Its extension is the file's.

  /// Gives its bytes, and may be called more than once. `may_map` allows what `mapped_file_source` does.
  std::function<std::unique_ptr<Source>(bool may_map)> open;

  std::optional<std::uint64_t> size{};  ///< Of those bytes. It is not known for a pipe, or for `.gz` and its kin.
  bool is_named = true;                 ///< Rather than found in a folder or by a pattern.
  std::vector<Partition> partitions{};  ///< The folders that become columns.
  bool is_packed = false;               ///< `open` decompresses it, and checks its checksum only at the end.
};

/// The files that paths, URLs, folders and patterns stand for: at least one for each. Those of one are in order of
/// name.
std::vector<InputFile> find_files(std::span<const std::string> locations);

/// The sum of their sizes, if all are known.
std::optional<std::uint64_t> bytes_to_read(std::span<const InputFile> files);

/// The files as one table, with the columns of the first. Each is opened when its turn comes. Here and in `open`,
/// `native.compressed` is for any format.
Reader join_files(std::vector<InputFile> files, formats::InputOptions options = {});

/// Throws if writing to `output` would feed on itself: it is one of several `files`, as in a second run of a merge,
/// or a descriptor of one of them. A single named file may be replaced by its own conversion.
void refuse_own_output(std::span<const InputFile> files, const std::string& output);

/// As `file_sink`, for any location.
std::unique_ptr<Sink> sink_to(const std::string& location, unsigned threads = 1);

/// A location without its password and query, which may be secret.
std::string name_of(const std::string& location);

}  // namespace colwire::locations
#pragma GCC visibility pop
