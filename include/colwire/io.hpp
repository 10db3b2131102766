#pragma once

#include <colwire/block.hpp>
#include <colwire/cast.hpp>
#include <colwire/compression.hpp>
#include <colwire/error.hpp>
#include <colwire/native.hpp>
#include <colwire/stream.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

// Files, and streams of blocks. Each function throws an `ErrorCode::io` if it cannot open its file.

#pragma GCC visibility push(default)
namespace colwire {

/// A file to read; `-` is standard input. One whose name ends in `.gz`, `.zst` or `.lz4` is decompressed.
std::unique_ptr<Source> file_source(const std::filesystem::path& path);

/// As `file_source`, but a plain regular file is mapped, and columns use its bytes where they lie. Mind the risk: if
/// the file is changed while they live their values change, and if it is cut the process gets SIGBUS. A change that
/// comes before the last read is an error there.
std::unique_ptr<Source> mapped_file_source(const std::filesystem::path& path);

/// Bytes in memory, which must outlive the source.
std::unique_ptr<Source> memory_source(std::string_view bytes);

/// Bytes that `owner` keeps. Columns use them where they lie.
std::unique_ptr<Source> memory_source(std::string_view bytes, Owner owner);

/// A file to write; `-` is standard output. The file appears under its name, whole, only when the sink is
/// finished. Until then an older file of that name is untouched. Pipes and devices are written directly.
/// A file whose name ends in `.gz`, `.zst` or `.lz4` is compressed, the first two on `threads` threads (0: the cores).
std::unique_ptr<Sink> file_sink(const std::filesystem::path& path, unsigned threads = 1);

/// The bytes of `source`, of which `on_read` is told each count. For Parquet, several threads may call it in turns.
std::unique_ptr<Source> counted_source(std::unique_ptr<Source> source, std::function<void(std::size_t)> on_read);

/// The plain bytes of the compression frames in `source`. `threads` are as for a `FrameDecoder`.
std::unique_ptr<Source> from_frames(std::unique_ptr<Source> source, const Limits& limits = {}, unsigned threads = 1,
                                    std::function<void(const Frame&)> on_frame = {});

/// Writes compression frames to `sink`, as a `FrameEncoder` does, but `flush` and `finish` reach that too.
std::unique_ptr<Sink> to_frames(std::unique_ptr<Sink> sink, Compression method, int level = 0, unsigned threads = 1);

/// What a `Reader` reads from. Implement it to give blocks from anywhere the same interface. One thread at a time.
class BlockSource {
 public:
  virtual ~BlockSource() = default;

  /// The next block, or nothing at the end. A block with no rows tells the schema.
  virtual std::optional<Block> next() = 0;

  /// Asked for only after the end.
  virtual std::optional<Block> totals() { return std::nullopt; }
  virtual std::optional<Block> extremes() { return std::nullopt; }

  /// What error messages call this source.
  virtual std::string name() const { return {}; }
};

template <typename T>
class StructRange;

/// Blocks of one schema, from a file or a query. One thread at a time.
class Reader {
 public:
  explicit Reader(std::unique_ptr<BlockSource> source);
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  /// Reads the first block if need be. It has no columns if the stream is empty, as an empty `FORMAT Native` is.
  const Schema& schema();

  /// The next block that has rows, or nothing at the end. Every good block comes before an error does.
  /// The reader keeps the block's columns alive until it is read again.
  std::optional<Block> next();

  /// As `next`, but with the blocks that have no rows, for a copy that is to be exact.
  std::optional<Block> next_including_empty();

  /// The rows that are left, as structs; see structs.hpp. Throws unless each member has a column that fits it.
  /// The range keeps the stream open, so the reader may be a temporary. Use one at a time: the rows that it has not
  /// given go back to the reader when it is destroyed.
  template <typename T>
  StructRange<T> rows();

  /// A query's totals and extremes, once `next` has returned nothing.
  std::optional<Block> totals();
  std::optional<Block> extremes();

 private:
  template <typename T>
  friend class StructRange;

  Reader(const Reader&) = default;  // Of the same stream.

  /// The rows of `block` from `first` on come next.
  void put_back(Block block, std::size_t first) noexcept;

  class Impl;
  std::shared_ptr<Impl> impl_;
};

/// What a `Writer` writes to. Its blocks have been checked against the writer's schema. One thread at a time.
class BlockSink {
 public:
  virtual ~BlockSink() = default;

  /// The block may have no rows, or no columns. It may be kept.
  virtual void write(const Block& block) = 0;

  /// Formats that have no place for these leave them out, as ClickHouse does.
  virtual void write_totals(const Block& /*totals*/) {}
  virtual void write_extremes(const Block& /*extremes*/) {}

  /// Called once, and only if all went well.
  virtual void finish() = 0;
};

/// Takes blocks of one schema, for a file or an insert. One thread at a time.
class Writer {
 public:
  Writer(Schema schema, std::unique_ptr<BlockSink> sink);
  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;

  /// Never flushes: without `finish`, a file does not appear and an insert is abandoned.
  ~Writer();

  const Schema& schema() const;

  /// A block of another schema is refused, and the writer goes on. Any other error is final.
  void write(const Block& block);

  /// A range of structs as one block, by a `StructBuilder`; see structs.hpp. If a row is refused, none is written, and
  /// the writer goes on.
  template <typename Range>
  void write_rows(Range&& rows, const CastOptions& options = {});

  /// After the last `write`, and in this order.
  void write_totals(const Block& totals);
  void write_extremes(const Block& extremes);

  /// Only when this returns is the output complete.
  void finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Reads the Native format. Nothing is read before the reader's first call.
Reader open(const std::filesystem::path& path, DecodeOptions options = {});
Reader open(std::unique_ptr<Source> source, DecodeOptions options = {});

/// A stretch of a damaged file from which no block could be saved.
struct Loss {
  std::uint64_t begin;  ///< In bytes. In a compressed file, whole frames, of which the outer two may be lost in part.
  std::uint64_t end;
  Error cause;
};

/// As `open`, but after damage it goes on with the next block that decodes and has the file's schema. It calls
/// `on_loss` from `next`. Without compression frames no block has a checksum, so a changed value is not seen. In a
/// damaged `.gz`, `.zst` or `.lz4` file, any block may have such values.
Reader salvage(std::unique_ptr<Source> source, DecodeOptions options, std::function<void(const Loss&)> on_loss);

/// Writes the Native format. If it is given no block it writes one with no rows, so that the schema is kept.
Writer create(const std::filesystem::path& path, const Schema& schema, EncodeOptions options = {});
Writer create(std::unique_ptr<Sink> sink, const Schema& schema, EncodeOptions options = {});

}  // namespace colwire
#pragma GCC visibility pop
