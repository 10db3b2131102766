#include "compress/frames.hpp"

#include <gtest/gtest.h>

#include <random>

#include "base/budget.hpp"
#include "compress/frame_header.hpp"

namespace colwire::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// Two real frames, of 26 and 136 bytes, with different methods.
struct TwoFrames {
  Capture first{"none_every_length"};
  Capture second{"lz4hc_u64"};
  std::size_t boundary = 26;
  std::string bytes = first.frames.substr(0, boundary) + second.frames;
  std::string plain = first.plain.substr(0, 1) + second.plain;
};

std::string compress(const Chunks& writes, Compression method, int level = 0) {
  std::string frames;
  StringSink sink(frames);
  FrameEncoder encoder(sink, method, level);
  for (const std::string& bytes : writes) encoder.write(bytes);
  encoder.finish();
  return frames;
}

std::vector<std::size_t> plain_sizes(const std::string& frames) {
  FrameDecoder decoder;
  decoder.feed(frames);
  std::vector<std::size_t> sizes;
  while (const std::optional<Frame> next = decoder.next()) sizes.push_back(next->data.size());
  return sizes;
}

std::string words(std::size_t size) {
  std::minstd_rand random(1);
  std::string text;
  while (text.size() < size) text += "word " + std::to_string(random() % 1000) + " and more of the same, ";
  return text.substr(0, size);
}

TEST(FrameDecoder, AcceptsTheServersChecksumsForEveryLengthClass) {
  const Capture capture("none_every_length");
  EXPECT_EQ(decompress({capture.frames}), capture.plain);
}

TEST(FrameDecoder, GivesTheSameBytesInAnyChunking) {
  const TwoFrames stream;
  for (const Chunks& chunks : every_split(stream.bytes)) EXPECT_EQ(decompress(chunks), stream.plain);
  for (std::size_t size = 2; size < 60; ++size) EXPECT_EQ(decompress(chunks_of(stream.bytes, size)), stream.plain);
}

TEST(FrameDecoder, ReportsEveryCutInsideAFrameAtThatFramesStart) {
  const TwoFrames stream;
  for (std::size_t size = 1; size < stream.bytes.size(); ++size) {
    if (size == stream.boundary) continue;
    const Error error = decompress_error(stream.bytes.substr(0, size));
    EXPECT_EQ(error.code(), ErrorCode::truncated);
    EXPECT_EQ(error.offset(), size < stream.boundary ? 0 : stream.boundary);
  }
}

TEST(FrameDecoder, TakesAnEmptyStreamAsNoFrames) { EXPECT_EQ(decompress({""}), ""); }

TEST(FrameDecoder, NoticesEveryFlippedBit) {
  const TwoFrames stream;
  for (std::size_t bit = 0; bit < stream.bytes.size() * 8; ++bit) {
    std::string damaged = stream.bytes;
    damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
    EXPECT_EQ(decompress_error(damaged).offset(), bit / 8 < stream.boundary ? 0 : stream.boundary);
  }
}

TEST(FrameDecoder, RepeatsItsFirstError) {
  std::string bytes = TwoFrames().bytes;
  bytes[0] ^= 1;
  FrameDecoder decoder({}, /*offset=*/700);
  decoder.feed(bytes);
  const Error error = error_from([&] { decoder.next(); });
  EXPECT_STREQ(error.what(), "byte 700: the checksum of this NONE frame of 26 bytes is wrong: the data is damaged");
  EXPECT_STREQ(error_from([&] { decoder.next(); }).what(), error.what());
  EXPECT_STREQ(error_from([&] { decoder.finish(); }).what(), error.what());
}

TEST(FrameDecoder, DescribesEachFrameAndHandsBackWhatFollows) {
  const std::string bytes = TwoFrames().bytes + "next packet";
  FrameDecoder decoder({}, /*offset=*/100);
  decoder.feed(bytes);
  EXPECT_EQ(decoder.next()->data.data(), bytes.data() + 25);  // Not copied.
  const Frame second = decoder.next().value();
  EXPECT_EQ(second.method, "LZ4");
  EXPECT_EQ(second.offset, 126U);
  EXPECT_EQ(second.wire_bytes, 136U);
  EXPECT_EQ(decoder.take_unread(), "next packet");
  EXPECT_NO_THROW(decoder.finish());
}

TEST(FrameDecoder, RefusesToDropBytesThatItHasNotRead) {
  FrameDecoder decoder;
  decoder.feed("abc");
  EXPECT_EQ(error_from([&] { decoder.feed("def"); }).code(), ErrorCode::invalid_argument);
}

TEST(FrameDecoder, RefusesABadHeaderWithoutWaitingForTheBody) {
  const std::string checksum(16, '\0');
  const std::tuple<std::string, ErrorCode, std::string> cases[] = {
      {hex("41") + u32(100) + u32(100), ErrorCode::corrupt, "unknown method byte 0x41"},
      {hex("82") + u32(8) + u32(100), ErrorCode::corrupt, "at least 9, found 8"},
      {hex("82") + u32(100) + u32(0), ErrorCode::corrupt, "at least 1, found 0"},
      {hex("82") + u32(9 + 1001) + u32(100), ErrorCode::limit_exceeded, "max_frame_bytes = 1000"},
      {hex("82") + u32(100) + u32(1001), ErrorCode::limit_exceeded, "max_frame_bytes = 1000"},
      {hex("02") + u32(9 + 1000) + u32(1000), ErrorCode::truncated, "frame of 1025 bytes, found 25"},
  };
  for (const auto& [header, code, reason] : cases) {
    const Error error = decompress_error(checksum + header, {.max_frame_bytes = 1000});
    EXPECT_EQ(error.code(), code) << error.what();
    EXPECT_TRUE(mentions(error, reason)) << error.what();
  }
}

TEST(FrameDecoder, TakesNoMemoryForABodyThatHasNotArrived) {
  Budget budget(1024);
  const Budget::Scope scope(budget);
  const std::string start = std::string(16, '\0') + hex("02") + u32(1 << 30) + u32(1 << 30) + "abc";
  EXPECT_EQ(decompress_error(start).code(), ErrorCode::truncated);
}

TEST(FrameDecoder, ExpandsAZstdFrameThatReallyIsHuge) {
  // No content size, a window of 128 KiB, then blocks that each repeat "x" 128 Ki times.
  std::string body = hex("28 b5 2f fd 00 38");
  for (int block = 1; block < 40; ++block) body += hex("02 00 10 78");
  const std::string bytes = frame(0x90, 5 * mebibyte, body + hex("03 00 10 78"));
  EXPECT_TRUE(decompress({bytes}) == std::string(5 * mebibyte, 'x'));

  Budget budget(4 * mebibyte);
  const Budget::Scope scope(budget);
  EXPECT_TRUE(mentions(decompress_error(bytes), "max_block_bytes"));
}

TEST(FrameHeader, TellsAFrameFromABlock) {
  const TwoFrames stream;
  EXPECT_EQ(peek_frame_header(stream.bytes.substr(stream.boundary, 25)).value().wire_bytes(), 136U);
  EXPECT_FALSE(peek_frame_header(stream.bytes.substr(0, 24)));
  EXPECT_FALSE(peek_frame_header(fixture("captured/dynamic_v1.native")));
}

TEST(FrameHeader, TellsAnIntactFrameFromADamagedOrCutOne) {
  const TwoFrames stream;
  EXPECT_TRUE(starts_with_intact_frame(stream.bytes));
  EXPECT_FALSE(starts_with_intact_frame(stream.bytes.substr(0, 25)));
  EXPECT_FALSE(starts_with_intact_frame("?" + stream.bytes.substr(1)));
  EXPECT_FALSE(starts_with_intact_frame(std::string(100, '\0')));
}

TEST(FrameEncoder, WritesTheServersBytesForEveryLengthClass) {
  const Capture capture("none_every_length");
  std::string frames;
  std::size_t done = 0;
  for (const std::size_t size : plain_sizes(capture.frames)) {
    frames += compress({capture.plain.substr(std::exchange(done, done + size), size)}, Compression::none);
  }
  EXPECT_EQ(frames, capture.frames);
}

TEST(FrameEncoder, RoundTripsAtEachMethodAndLevel) {
  const std::string text = words(mebibyte + 1000);
  const std::tuple<Compression, int, int> cases[] = {{Compression::none, 0, 0x02},
                                                     {Compression::lz4, 0, 0x82},
                                                     {Compression::lz4, 4, 0x82},
                                                     {Compression::zstd, 0, 0x90},
                                                     {Compression::zstd, 5, 0x90}};
  for (const auto& [method, level, method_byte] : cases) {
    const std::string frames = compress({text}, method, level);
    EXPECT_EQ(frames[16], static_cast<char>(method_byte));
    EXPECT_EQ(frames.size() < text.size() / 2, method != Compression::none);
    EXPECT_TRUE(decompress(chunks_of(frames, 5000)) == text);
  }
}

TEST(FrameEncoder, FillsEachFrameHoweverTheWritesAreCut) {
  using Sizes = std::vector<std::size_t>;
  const std::string text = words(mebibyte + 300'000);
  EXPECT_EQ(plain_sizes(compress(chunks_of(text, 7000), Compression::lz4)), (Sizes{mebibyte, 300'000}));
  const std::string frames = compress({"head", text, "tail"}, Compression::lz4);
  EXPECT_EQ(plain_sizes(frames), (Sizes{mebibyte, 300'008}));
  EXPECT_TRUE(decompress({frames}) == "head" + text + "tail");
}

TEST(FrameEncoder, WritesNoFrameForNoBytes) { EXPECT_EQ(compress({""}, Compression::zstd), ""); }

TEST(FrameEncoder, RefusesALevelThatTheMethodLacks) {
  EXPECT_TRUE(mentions(error_from([] { compress({}, Compression::lz4, 13); }), "from 0 to 12 for LZ4"));
  EXPECT_TRUE(mentions(error_from([] { compress({}, Compression::zstd, -1); }), "from 0 to 22 for ZSTD"));
}

}  // namespace
}  // namespace colwire::test
