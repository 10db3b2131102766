#pragma once

#include <colwire/limits.hpp>
#include <colwire/stream.hpp>

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// ClickHouse's checksummed compression frames, as in `compress=1`, the TCP protocol and MergeTree's column files.

#pragma GCC visibility push(default)
namespace colwire {

/// How written frames are compressed. `none` still writes frames, with their checksums.
enum class Compression { none, lz4, zstd };

/// One verified and decompressed frame.
struct Frame {
  std::string_view data;         ///< Valid until the decoder's next call.
  std::string_view method;       ///< "LZ4", "ZSTD", "Delta", ...; static storage.
  std::uint64_t offset = 0;      ///< Where the frame starts in the stream.
  std::uint64_t wire_bytes = 0;  ///< Its size in the stream, with checksum and header.
};

/// Turns a stream of frames, cut anywhere, into plain bytes. It does no I/O. One thread at a time.
/// It reads NONE, LZ4, ZSTD and the column codecs; AES, SZ3, ZXC and the removed QPL codecs are `unsupported`.
class FrameDecoder {
 public:
  /// `offset` is where in the stream the first byte fed stands. `threads` share the frames that were fed together;
  /// 0 means one for each core.
  explicit FrameDecoder(const Limits& limits = {}, std::uint64_t offset = 0, unsigned threads = 1);
  FrameDecoder(FrameDecoder&&) noexcept;
  FrameDecoder& operator=(FrameDecoder&&) noexcept;
  ~FrameDecoder();

  /// Lends `bytes` until `next` returns nothing, which it must have done since the last `feed`.
  void feed(std::string_view bytes);

  /// A temporary would be gone before `next` reads it.
  template <std::same_as<std::string> Temporary>
  void feed(Temporary&& bytes) = delete;

  /// The next frame, or nothing if it needs more bytes. It reads no further than that frame's end.
  std::optional<Frame> next();

  /// Hands back the bytes that were fed and not yet read, for frames that stand inside another stream.
  std::string_view take_unread();

  /// Throws if the stream ends inside a frame. @pre `next` has returned nothing, or `take_unread` was called.
  void finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// A sink that passes what it is given to another sink, as frames of at most 1 MiB of plain bytes.
/// Its destructor does not flush. One thread at a time.
class FrameEncoder final : public Sink {
 public:
  /// `target` must outlive the encoder. Level 0 is the method's usual level. LZ4 takes 1 to 12, which mean
  /// LZ4HC, and ZSTD 1 to 22. `threads` share the frames between two flushes; 0 means one for each core. They change
  /// no byte, and only the caller's thread uses `target`.
  FrameEncoder(Sink& target, Compression method, int level = 0, unsigned threads = 1);
  ~FrameEncoder() override;

  void write(std::string_view bytes) override;

  /// Gives the target all that was written, as whole frames. Neither this nor `finish` flushes or finishes it.
  void flush() override;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colwire
#pragma GCC visibility pop
