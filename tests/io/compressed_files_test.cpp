#include <colwire/io.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "io/stream_codec.hpp"
#include "support/bytes.hpp"
#include "support/chunk_source.hpp"

namespace colwire::test {
namespace {

namespace fs = std::filesystem;

struct Codec {
  StreamCodec codec;
  std::string extension;
  std::string tool;
};

void PrintTo(const Codec& codec, std::ostream* out) { *out << codec.tool; }

std::string read_all(const std::unique_ptr<Source>& source) {
  std::string all;
  for (std::string_view chunk = source->read(); !chunk.empty(); chunk = source->read()) all += chunk;
  return all;
}

std::string numbers() {
  std::string text;
  for (int i = 0; i < 30'000; ++i) text += std::to_string(i % 100) + '\n';
  return text;
}

/// Many times the adapters' buffers: first what does not shrink at all, then what shrinks to almost nothing.
std::string noise_and_zeros() {
  std::string bytes(std::size_t{2} << 20, '\0');
  std::generate_n(bytes.begin(), 500'000, std::mt19937(1));
  return bytes;
}

class CompressedFile : public testing::TestWithParam<Codec> {
 protected:
  CompressedFile() { fs::create_directory(folder_); }
  ~CompressedFile() override { fs::remove_all(folder_); }

  fs::path plain() const { return folder_ / "plain"; }
  fs::path packed() const { return folder_ / ("packed" + GetParam().extension); }
  static std::string from_server(const std::string& name) {
    return fixture("outfile/" + name + ".tsv" + GetParam().extension);
  }
  static void save(const fs::path& path, const std::string& bytes) { std::ofstream(path, std::ios::binary) << bytes; }

  static std::unique_ptr<Source> unpacking(Chunks chunks) {
    return decompressing(std::make_unique<ChunkSource>(std::move(chunks)), GetParam().codec);
  }

  static int run_tool(const std::string& options, const fs::path& from, const fs::path& to) {
    return std::system(
        (GetParam().tool + " -q " + options + " <'" + from.string() + "' >'" + to.string() + "'").c_str());
  }

  Error error_reading(const std::string& bytes) const {
    save(packed(), bytes);
    Error error = error_from([&] { read_all(file_source(packed())); });
    EXPECT_EQ(error.location().source, packed());
    return error;
  }

 private:
  fs::path folder_ = fs::path(testing::TempDir()) / ("colwire-" + std::to_string(std::random_device()()));
};

TEST_P(CompressedFile, ReadsWhatClickHouseWritesInAnyChunks) {
  for (const std::size_t size : {1, 7, 4096}) {
    EXPECT_TRUE(read_all(unpacking(chunks_of(from_server("numbers"), size))) == numbers());
    EXPECT_EQ(read_all(unpacking(chunks_of(from_server("empty"), size))), "");
  }
}

TEST_P(CompressedFile, ReadsSeveralFrames) {
  save(packed(), from_server("empty") + from_server("numbers") + from_server("numbers"));
  EXPECT_TRUE(read_all(file_source(packed())) == numbers() + numbers());
}

TEST_P(CompressedFile, ReadsWhatTheStandardToolWrites) {
  save(plain(), noise_and_zeros());
  ASSERT_EQ(run_tool("-c", plain(), packed()), 0);
  EXPECT_TRUE(read_all(file_source(packed())) == noise_and_zeros());
}

TEST_P(CompressedFile, WritesWhatTheStandardToolReads) {
  for (const std::string& bytes : {noise_and_zeros(), std::string()}) {
    fs::remove(packed());
    const auto sink = file_sink(packed());
    sink->write(bytes);
    sink->flush();
    sink->write(bytes);
    EXPECT_FALSE(fs::exists(packed()));
    sink->finish();
    sink->finish();
    EXPECT_EQ(error_from([&] { sink->write("late"); }).code(), ErrorCode::invalid_argument);
    ASSERT_EQ(run_tool("-dc", packed(), plain()), 0);
    EXPECT_TRUE(read_all(file_source(plain())) == bytes + bytes);
  }
}

TEST_P(CompressedFile, AllThatWasFlushedCanBeReadBeforeTheEnd) {
  std::string wire;
  const auto sink = compressing(std::make_unique<StringSink>(wire), GetParam().codec);
  std::string written;
  for (const std::string& piece : {std::string("a"), std::string(), noise_and_zeros()}) {
    sink->write(piece);
    sink->flush();
    written += piece;
    const auto source = unpacking({wire});
    std::string seen;
    while (seen.size() < written.size()) seen += source->read();
    EXPECT_TRUE(seen == written);
    EXPECT_EQ(error_from([&] { source->read(); }).code(), ErrorCode::truncated);
  }
}

TEST_P(CompressedFile, EveryCutIsAnError) {
  const std::string whole = from_server("numbers");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_EQ(error_from([&] { read_all(unpacking({whole.substr(0, size)})); }).code(), ErrorCode::truncated) << size;
  }
  EXPECT_EQ(error_reading(whole + whole.substr(0, 20)).code(), ErrorCode::truncated);
}

TEST_P(CompressedFile, DamageIsAnError) {
  std::string wire;
  const auto sink = compressing(std::make_unique<StringSink>(wire), GetParam().codec);
  sink->write(noise_and_zeros());
  sink->finish();
  const std::string trailed = wire + "and then some other text";
  wire[1000] ^= 1;  // In stored bytes, where only a checksum can tell.
  for (const std::string& bytes : {wire, trailed, numbers(), std::string(4096, '\0')}) {
    const Error error = error_reading(bytes);
    EXPECT_EQ(error.code(), ErrorCode::corrupt);
    EXPECT_TRUE(mentions(error, "cannot decompress as " + GetParam().tool)) << error.what();
  }
}

// From RFC 1952: extra bytes, a name, a comment and the header's checksum, around a stored block.
TEST(Gzip, ReadsAHeaderWithEveryFieldInAnyChunks) {
  const std::string member =
      hex("1f 8b 08 1e 00 00 00 00 00 03 02 00 78 79 6e 00 63 00 44 7e 01 02 00 fd ff 68 69 ac 2a 93 d8 02 00 00 00");
  for (const Chunks& chunks : every_split(member + member)) {
    EXPECT_EQ(read_all(decompressing(std::make_unique<ChunkSource>(chunks), StreamCodec::gzip)), "hihi");
  }
}

TEST_P(CompressedFile, GivesAsMuchBeforeDamageIntoAnyRoom) {
  const std::unique_ptr<Sink> sink = file_sink(packed());
  sink->write(repeated(numbers(), 10));
  sink->finish();
  std::ifstream file(packed(), std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  bytes.back() ^= 1;

  const auto size_before_damage = [&](std::size_t room_bytes) {
    const std::unique_ptr<Source> source = unpacking({bytes});
    std::string room(room_bytes, '\0');
    std::size_t size = 0;
    const Error error = error_from([&] {
      while (const std::size_t more = source->read_into(room).size()) size += more;
    });
    EXPECT_EQ(error.code(), ErrorCode::corrupt);
    return size;
  };
  EXPECT_EQ(size_before_damage(200'000), size_before_damage(1));
  EXPECT_EQ(size_before_damage(2'000'000), size_before_damage(1));
}

INSTANTIATE_TEST_SUITE_P(Each, CompressedFile,
                         testing::Values(Codec{StreamCodec::gzip, ".gz", "gzip"},
                                         Codec{StreamCodec::zstd, ".zst", "zstd"},
                                         Codec{StreamCodec::lz4, ".lz4", "lz4"}));

TEST(StreamCodec, FollowsTheLastExtension) {
  EXPECT_EQ(stream_codec_of("a.csv.GZ"), StreamCodec::gzip);
  EXPECT_EQ(stream_codec_of("a.zstd"), StreamCodec::zstd);
  EXPECT_EQ(stream_codec_of("a.gz.csv"), std::nullopt);
  EXPECT_EQ(stream_codec_of("a.gz/b"), std::nullopt);
  EXPECT_EQ(error_from([] { stream_codec_of("a.csv.xz"); }).code(), ErrorCode::unsupported);
}

}  // namespace
}  // namespace colwire::test
