#pragma once

#include <colwire/block.hpp>
#include <colwire/compression.hpp>
#include <colwire/limits.hpp>
#include <colwire/stream.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The Native format as bytes in and bytes out, with no I/O. For files and other streams see io.hpp.

#pragma GCC visibility push(default)
namespace colwire {

/// The newest protocol revision that this release knows. A later one is refused.
inline constexpr std::uint64_t newest_revision = 54493;

/// How a column is serialised, beyond the plain way. They combine, and each wraps the one before it.
struct Kinds {
  bool sparse = false;      ///< Only the values that are not zero, empty or NULL. From revision 54465.
  bool replicated = false;  ///< Each distinct value once, and an index per row. From 54482.
  bool detached = false;    ///< Compressed on its own. From 54478, and only from a server.

  friend bool operator==(const Kinds&, const Kinds&) = default;
};

class Decoder;

/// How a stream was written, and what to make of it.
struct DecodeOptions {
  /// The revision of the writer, which the bytes do not say. `FORMAT Native` is 0 unless raised.
  std::uint64_t revision = 0;
  bool binary_types = false;  ///< Types are in the binary encoding.
  bool compressed = false;    ///< The blocks are inside compression frames.
  bool from_client = false;   ///< Read as a server does, which refuses detached columns.

  /// The columns to build, in this order. The others are passed over. Empty means all.
  std::vector<std::string> columns{};

  /// If set, the stream is in the Buffers format, which carries neither names nor types, and has this schema.
  std::optional<Schema> buffers_schema{};

  Limits limits{};

  /// How many threads decompress, the caller's included; 0 means one for each core. They share the frames that were
  /// fed together, so they gain only from chunks of some MiB, as `open` reads them from a file. From bytes that have
  /// an owner, `open` also has one decode the next block while the caller uses the last.
  unsigned threads = 1;

  /// The version of the ClickHouse that wrote it, such as `24.5`. Before 24.8, Variant and Dynamic had layouts that
  /// neither the bytes nor the revision tell apart. Empty means 24.8 or later.
  std::string server_version{};

  /// `open` shows it each block and the decoder, whose `offset` and `extents` say where the block's bytes were.
  /// Salvaging does not.
  std::function<void(const Block&, const Decoder&)> on_block{};
};

/// What one column took on the wire.
struct ColumnExtent {
  std::uint64_t bytes = 0;  ///< With its name and type, after decompression.
  Kinds kinds{};            ///< Of the column or of any of its tuple elements.
};

/// Turns a stream of blocks, cut anywhere, into `Block`s. Every value is checked, and no byte is read twice.
/// One thread at a time.
class Decoder {
 public:
  explicit Decoder(DecodeOptions options = {});
  Decoder(Decoder&&) noexcept;
  Decoder& operator=(Decoder&&) noexcept;
  ~Decoder();

  /// Lends `bytes` until `next` returns nothing, which it must have done since the last `feed`.
  void feed(std::string_view bytes);

  /// The same, but columns may use the bytes where they lie, and then keep `owner`. Chunks with one owner that adjoin
  /// in memory are as good as one.
  void feed(std::string_view bytes, Owner owner);

  /// A temporary would be gone before `next` reads it.
  template <std::same_as<std::string> Temporary>
  void feed(Temporary&& bytes) = delete;

  /// The next block, or nothing if it needs more bytes. Blocks with no rows, or no columns, are returned too.
  std::optional<Block> next();

  /// Where the next bytes would be copied to, once `next` has returned nothing; often empty. Bytes that are put at
  /// its start, and fed from there, are not copied. It ends no later than the block, so a read may wait to fill it.
  std::span<char> room() const;

  /// For the library's own use: the same, but it may reach past the end of the block, for reads that take what has
  /// arrived.
  std::span<char> wide_room() const;

  /// After a block, hands back the bytes that were fed and not yet read, for blocks inside another stream.
  std::string_view take_unread();

  /// Says that no more bytes will come, and throws if the stream ends inside a block or a frame.
  void finish();

  /// How many bytes have been decoded, after decompression.
  std::uint64_t offset() const;

  /// For each column of the last block, those passed over included. Valid until the next call.
  std::span<const ColumnExtent> extents() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// How Dynamic and JSON columns are written. A server that knows a layout reads it at any revision.
enum class DynamicLayout {
  by_revision,  ///< As the server would: V1, or V2 from revision 54473.
  v1,
  v2,
  flattened,
};

/// How to write. The defaults give what ClickHouse reads as `FORMAT Native`.
struct EncodeOptions {
  /// The revision of the reader. ClickHouse reads files and HTTP bodies at 0 only. As the server does, a revision
  /// below 54337 drops the zone of a top-level DateTime, and one from 1 to 54404 drops LowCardinality.
  std::uint64_t revision = 0;
  bool binary_types = false;                 ///< Types are in the binary encoding.
  std::optional<Compression> compression{};  ///< If set, each block is written as one or more frames.
  DynamicLayout dynamic_layout = DynamicLayout::by_revision;
  bool json_as_string = false;   ///< JSON columns are written as their text.
  std::string timezone = "UTC";  ///< For times without a zone of their own in JSON written as text.

  /// The kinds to use, by column name, or `column.element` inside a tuple. Throws where one is not possible.
  std::map<std::string, Kinds, std::less<>> kinds{};

  /// Writes any other column as sparse where that is smaller and the revision has it.
  bool choose_sparse = false;

  bool buffers = false;  ///< Writes the Buffers format, without names or types.

  /// How many threads compress the frames of a block, the caller's included; 0 means one for each core.
  unsigned threads = 1;

  /// Writes Variant, Dynamic and JSON as this version of ClickHouse does, such as `24.5`. Empty suits 24.8 and later.
  /// An earlier server takes those bytes for other values, and may not notice.
  std::string server_version{};
};

/// Turns blocks into bytes. One thread at a time.
class Encoder {
 public:
  explicit Encoder(EncodeOptions options = {});
  Encoder(Encoder&&) noexcept;
  Encoder& operator=(Encoder&&) noexcept;
  ~Encoder();

  /// Writes all of `block` to `sink`, and does not flush it. A block that cannot be encoded throws before any of it
  /// is written.
  void encode(const Block& block, Sink& sink);
  std::string encode(const Block& block);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colwire
#pragma GCC visibility pop
