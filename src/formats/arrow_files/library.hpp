#pragma once

#include <colwire/arrow.hpp>
#include <colwire/compression.hpp>
#include <colwire/error.hpp>
#include <colwire/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

// What colwire asks of Apache Arrow: to encode and decode files, and to reach object stores. src/apache_arrow answers
// with the C++ libraries, and the Python module with pyarrow. Neither decides anything about types, sizes or safety.

namespace colwire::formats {

enum class Container { parquet, file, stream };

/// What Arrow has refused. It is no `Error`, so that the loaded library needs none of colwire's code.
struct ArrowFailure : std::runtime_error {
  ArrowFailure(ErrorCode kind, const std::string& reason) : std::runtime_error(reason), code(kind) {}
  ErrorCode code;
};

/// The bytes of an input. Any thread may call.
class FileBytes {
 public:
  virtual ~FileBytes() = default;

  /// Not known of a stream.
  virtual std::uint64_t size() const = 0;

  /// Returns how much of `room` it has filled, which is all unless the file ends. A stream is read in order.
  virtual std::size_t read(std::uint64_t offset, std::span<char> room) = 0;

  /// Keeps the first failure, of which only a message would get through Arrow.
  virtual void note(std::exception_ptr failure) = 0;
};

struct RowGroup {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;  ///< Before compression. If the file tells, also before a dictionary has shortened them.
};

/// The columns to read, by ascending numbers.
struct Selection {
  std::vector<int> fields{};
  std::vector<int> leaves{};        ///< The same, as Parquet counts: a struct has a leaf for each scalar in it.
  std::vector<int> dictionaries{};  ///< The leaves that are wanted as dictionaries.
  bool checks_contents = false;     ///< For batches that go to no importer, which would check their keys and offsets.
};

class BatchReader {
 public:
  virtual ~BatchReader() = default;

  virtual void schema(ArrowSchema* out) = 0;

  /// Only Parquet has any.
  virtual std::vector<RowGroup> row_groups() = 0;

  /// Those of Parquet's old type for timestamps.
  virtual std::vector<int> int96_leaves() { return {}; }

  /// Once, before `read`.
  virtual void select(const Selection& selection) = 0;

  /// The batches of a row group, of which -1 has none; or all those of an Arrow file, as they are. Their buffers are as
  /// long as they say. What makes the stream fail is noted with the `FileBytes`.
  virtual void read(int group, std::size_t batch_rows, ArrowArrayStream* out) = 0;
};

struct ReadSettings {
  Container container;
  unsigned threads;
  std::uint64_t most_bytes;            ///< For one buffer.
  std::uint64_t buffer_bytes;          ///< How much of a Parquet column to read at once.
  bool int96_as_microseconds = false;  ///< Rather than nanoseconds.
};

class BatchWriter {
 public:
  virtual ~BatchWriter() = default;

  /// Takes `batch` over.
  virtual void write(ArrowArray* batch) = 0;

  /// The batches since the last call are one row group. @pre There are some.
  virtual void end_group() = 0;

  virtual void finish() = 0;
};

struct WriteSettings {
  Container container;
  unsigned threads;
  Compression compression;
  int zstd_level;
};

/// A file or folder. In a listing its name is only the last part of its path.
struct Entry {
  std::string name{};
  bool is_folder = false;
  std::optional<std::uint64_t> size{};
  std::int64_t changed = 0;  ///< When, in a unit of the store's own.
};

/// A bucket or container. A path is empty or starts with `/`.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  virtual std::optional<Entry> find(const std::string& path) = 0;
  virtual std::vector<Entry> list(const std::string& folder) = 0;

  class Object {
   public:
    virtual ~Object() = default;
    virtual std::size_t read(std::uint64_t offset, std::span<char> room) = 0;
  };
  virtual std::unique_ptr<Object> open(const std::string& path) = 0;

  /// `flush` waits for what is on its way. Only `finish` completes the object.
  virtual std::unique_ptr<Sink> create(const std::string& path) = 0;
};

class ArrowLibrary {
 public:
  virtual ~ArrowLibrary() = default;

  virtual std::unique_ptr<BatchReader> open(std::shared_ptr<FileBytes> bytes, const ReadSettings& settings) = 0;

  /// Takes `schema` over. It only ever calls `write` of `sink`.
  virtual std::unique_ptr<BatchWriter> create(std::shared_ptr<Sink> sink, ArrowSchema* schema,
                                              const WriteSettings& settings) = 0;

  /// For a URL without a path, such as `s3://bucket?region=eu-west-1`.
  virtual std::unique_ptr<ObjectStore> store(const std::string& url) = 0;
};

/// The one that `use_arrow_library` has set, or else that of libcolwire_parquet, which the first call loads.
ArrowLibrary& arrow_library();
void use_arrow_library(ArrowLibrary& library);

}  // namespace colwire::formats

/// All that libcolwire_parquet exports.
extern "C" [[gnu::visibility("default")]] colwire::formats::ArrowLibrary* colwire_arrow_library();
