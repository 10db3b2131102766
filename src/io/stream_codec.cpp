#include "io/stream_codec.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/ascii.hpp"
#include "base/fail.hpp"

namespace colwire {

std::optional<StreamCodec> stream_codec_of(const std::filesystem::path& path) {
  const std::string extension = path.extension();
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return equal_ignoring_case(extension, name); });
  };
  if (is_one_of({".gz", ".gzip"})) return StreamCodec::gzip;
  if (is_one_of({".zst", ".zstd"})) return StreamCodec::zstd;
  if (is_one_of({".lz4"})) return StreamCodec::lz4;
  if (!is_one_of({".xz", ".lzma", ".bz2", ".br", ".deflate", ".snappy"})) return std::nullopt;
  throw Error(ErrorCode::unsupported,
              fmt::format("{} files are not supported; use .gz, .zst or .lz4, or pipe the plain bytes", extension),
              {.source = path});
}

std::unique_ptr<Source> decompressed_by_name(std::unique_ptr<Source> source, const std::filesystem::path& path) {
  const std::optional<StreamCodec> codec = stream_codec_of(path);
  return codec ? decompressing(std::move(source), *codec) : std::move(source);
}

std::unique_ptr<Sink> compressed_by_name(std::unique_ptr<Sink> sink, const std::filesystem::path& path,
                                         unsigned threads) {
  const std::optional<StreamCodec> codec = stream_codec_of(path);
  return codec ? compressing(std::move(sink), *codec, threads) : std::move(sink);
}

std::string advice_for(StreamCodec codec) {
  const char* const extension = codec == StreamCodec::gzip ? "gz" : codec == StreamCodec::zstd ? "zst" : "lz4";
  return fmt::format("the data of a .{} file; give the file that extension, or decompress it first", extension);
}

}  // namespace colwire
