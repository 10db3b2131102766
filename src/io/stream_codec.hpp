#pragma once

#include <colwire/stream.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "compress/stream_magic.hpp"

// The standard compressed streams, as files and HTTP bodies hold them. ClickHouse's own frames are in compress/.

namespace colwire {

/// What the extension of `path` says, in any letter case. Throws `unsupported` for `.xz` and the other codecs that
/// only ClickHouse has, so that such a name never gets plain bytes.
std::optional<StreamCodec> stream_codec_of(const std::filesystem::path& path);

/// What to say of such data in a file whose name does not tell it.
std::string advice_for(StreamCodec codec);

/// That of a source which converts the bytes of `source`, and may need several reads of it for one of its own.
inline Readiness readiness_through(const Source& source) {
  return source.readiness() == Readiness::always ? Readiness::always : Readiness::unknown;
}

/// The plain bytes of `source`, which holds one or more members or frames. It waits for `source` only when it has
/// nothing to give. Damage is `corrupt`; an end inside a frame, or before the first, is `truncated`.
std::unique_ptr<Source> decompressing(std::unique_ptr<Source> source, StreamCodec codec);

/// Writes one checksummed frame to `sink`. After `flush` a reader can decompress all that was written so far.
/// `flush` and `finish` reach `sink` too. Only gzip and zstd have a use for `threads`.
std::unique_ptr<Sink> compressing(std::unique_ptr<Sink> sink, StreamCodec codec, unsigned threads = 1);

/// Each of those two if the extension of `path` asks for it.
std::unique_ptr<Source> decompressed_by_name(std::unique_ptr<Source> source, const std::filesystem::path& path);
std::unique_ptr<Sink> compressed_by_name(std::unique_ptr<Sink> sink, const std::filesystem::path& path,
                                         unsigned threads);

}  // namespace colwire
