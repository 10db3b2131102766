// More threads change no byte and no error. Other tests compare the one thread with a server.

#include <colwire/arrow.hpp>
#include <colwire/formats.hpp>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <latch>
#include <random>
#include <thread>

#include "arrow/node.hpp"
#include "base/workers.hpp"
#include "compress/frames.hpp"
#include "compress/frames_ahead.hpp"
#include "io/stream_codec.hpp"
#include "native/blocks.hpp"

namespace colwire::test {
namespace {

constexpr std::size_t frame_bytes = std::size_t{1} << 20;

std::string words(std::size_t size) {
  std::mt19937 random(size);
  std::string text;
  while (text.size() < size) text += "word" + std::to_string(random() % 1000) + std::string(random() % 200, ' ');
  return text.substr(0, size);
}

/// Large frames, among which small ones and one too large to be opened ahead.
std::vector<std::string> mixed_frames() {
  std::vector<std::string> frames;
  for (const std::size_t size : {90'000, 7, 100'000, 110'000, 300, 120'000, 130'000, 140'000, 150'000, 1, 160'000}) {
    frames.push_back(framed(words(size), size % 20'000 == 0 ? Compression::zstd : Compression::lz4));
  }
  frames.insert(frames.begin() + 4, frame(0x02, 5 * frame_bytes, std::string(5 * frame_bytes, 'x')));
  return frames;
}

std::string joined(const std::vector<std::string>& pieces) {
  std::string all;
  for (const std::string& piece : pieces) all += piece;
  return all;
}

/// The frames' content and places, and then the error if there is one.
std::string account_of(const Chunks& chunks, unsigned threads) {
  FrameDecoder decoder({}, 0, threads);
  std::string account;
  try {
    for (const std::string& chunk : chunks) {
      decoder.feed(chunk);
      while (const auto next = decoder.next()) account.append(next->data).append(std::to_string(next->offset));
      account += '|';  // No frame is held back for a later chunk.
    }
    decoder.finish();
  } catch (const Error& error) {
    account += error.what();
  }
  return account;
}

Block block_from_json(const std::string& structure, const std::string& lines) {
  const formats::InputOptions options{.format = formats::Format::parse("JSONEachRow"),
                                      .structure = Schema::parse(structure)};
  return formats::open(memory_source(lines), options).next().value();
}

Block events() {
  std::string lines;
  for (int row = 0; row < 1500; ++row) {
    const std::string n = std::to_string(row);
    const std::string mixed = row % 3 == 0 ? n : row % 3 == 1 ? "[\"" + n + "\"]" : "null";
    lines += fmt::format(R"({{"t":{0},"k":"k{1}","d":{2},"j":{{"a":{{"b":{0}}},"p{3}":{2}}}}})", n, row % 700, mixed,
                         row % 5);
    lines += '\n';
  }
  return block_from_json(
      "t DateTime('Europe/Berlin'), k LowCardinality(String), d Dynamic, j JSON(max_dynamic_paths=3)", lines);
}

std::string written(const Block& block, std::string_view format, unsigned threads) {
  std::string text;
  const formats::OutputOptions options{
      .format = formats::Format::parse(format), .statistics = [] { return formats::Statistics{}; }, .threads = threads};
  Writer writer = formats::create(std::make_unique<StringSink>(text), block.schema(), options);
  for (int i = 0; i < 2; ++i) {
    writer.write(block);
    text += '|';  // Nothing is held back for a later call.
  }
  writer.finish();
  return text;
}

class FailingSink final : public Sink {
 public:
  void write(std::string_view /*bytes*/) override {
    EXPECT_EQ(std::this_thread::get_id(), owner_);
    throw Error(ErrorCode::io, "the disk is full");
  }

 private:
  std::thread::id owner_ = std::this_thread::get_id();
};

TEST(Workers, RunAsManyJobsAtOnceAsThereAreThreads) {
  std::latch all_running(3);
  Workers workers(3);
  for (int i = 0; i < 3; ++i) workers.submit([&] { all_running.arrive_and_wait(); });
  for (int i = 0; i < 3; ++i) workers.wait_for_oldest();
  EXPECT_TRUE(all_running.try_wait());
}

TEST(Workers, ThrowEachErrorInItsTurn) {
  Workers workers(3);
  for (int i = 0; i < 50; ++i) workers.submit([i] { throw Error(ErrorCode::io, std::to_string(i)); });
  for (int i = 0; i < 50; ++i) EXPECT_EQ(error_from([&] { workers.wait_for_oldest(); }).reason(), std::to_string(i));
}

TEST(Workers, ShareTheirThreadsWithEveryOtherQueue) {
  const auto helper_of = [](Workers& workers) {
    std::latch both_running(2);
    std::array<std::thread::id, 2> ids;
    for (std::thread::id& id : ids) {
      workers.submit([&] {
        id = std::this_thread::get_id();
        both_running.arrive_and_wait();
      });
    }
    for (int i = 0; i < 2; ++i) workers.wait_for_oldest();
    return ids[0] == std::this_thread::get_id() ? ids[1] : ids[0];
  };
  Workers first(2);
  Workers second(2);
  EXPECT_EQ(helper_of(first), helper_of(second));
}

TEST(Threads, PackAColumnOnceWhoeverAsks) {
  const std::string plain = one_column("String", 5000, repeated(str("text"), 5000));
  const Column column = decode_borrowing({plain}, 1).front().column(0);
  std::array<std::string_view, 4> found;
  for_each_column(found.size(), column.size(), 4, [&](std::size_t i) { found[i] = column.bytes(); });
  EXPECT_TRUE(found[0] == repeated("text", 5000));
  for (const std::string_view bytes : found) EXPECT_EQ(bytes.data(), found[0].data());
}

TEST(Threads, DecodeAheadAndFailAfterTheSameBlocks) {
  const std::string plain = one_column("FixedString(1024)", 1100, words(1100 * 1024));
  const auto bytes = std::make_shared<std::string>(repeated(plain, 3) + one_column("NoType", 1, "") + plain);
  Reader reader = open(memory_source(*bytes, bytes), {.threads = 2});
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(reader.next().value().column(0).bytes() == words(1100 * 1024));
  EXPECT_EQ(error_from([&] { reader.next(); }).location().block, 4U);

  open(memory_source(*bytes, bytes), {.threads = 2}).next();  // It is dropped while a job runs.
}

TEST(Threads, UseBlocksWhileLaterFramesAreOpenedBesideThem) {
  const std::string body = repeated(str(words(1000)), 2500);
  const std::string plain =
      varuint(2) + varuint(2500) + str("s") + str("String") + body + str("n") + str("UInt8") + words(2500);
  const auto wire = std::make_shared<std::string>(framed(repeated(plain, 5), Compression::lz4));
  Reader reader = open(memory_source(*wire, wire), {.compressed = true, .threads = 3});
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(Encoder().encode(reader.next().value()) == plain);
  EXPECT_FALSE(reader.next());
}

TEST(Threads, CompressToTheSameGzip) {
  const std::string plain = words(5 * frame_bytes);
  const auto compress = [&](unsigned threads, std::size_t piece) {
    std::string packed;
    const auto sink = compressing(std::make_unique<StringSink>(packed), StreamCodec::gzip, threads);
    for (const std::string& chunk : chunks_of(plain, piece)) sink->write(chunk);
    sink->finish();
    return packed;
  };
  EXPECT_TRUE(compress(3, 70'001) == compress(1, plain.size()));
}

TEST(Threads, ConvertColumnsAndNameTheFirstThatFails) {
  const std::string lines = repeated(R"({"a":"1","b":"2","c":"3"})", 5000) + R"({"a":"1","b":"x","c":"y"})";
  const Block block = block_from_json("a String, b String, c String", lines);
  arrow::Owned<ArrowSchema> schema;
  arrow::Owned<ArrowArray> array;
  export_arrow(block.schema(), &schema, {.string_views = true});
  export_arrow(block, &array, {.string_views = true, .threads = 3});
  EXPECT_EQ(Encoder().encode(import_arrow(schema, array, {.threads = 3})),
            Encoder().encode(import_arrow(schema, array)));
  const Error error = error_from(
      [&] { import_arrow(schema, array, {.structure = Schema::parse("a UInt8, b UInt8, c UInt8"), .threads = 3}); });
  EXPECT_EQ(error.location().column, "b");
}

TEST(Threads, CompressToTheSameFrames) {
  const std::string plain = words(7 * frame_bytes);
  for (const Compression method : {Compression::none, Compression::lz4, Compression::zstd}) {
    const auto compress = [&](unsigned threads) {
      std::string wire;
      StringSink sink(wire);
      FrameEncoder encoder(sink, method, 0, threads);
      for (const std::size_t size : {100UL, plain.size(), 200'000UL, 300'000UL, 5UL}) {
        encoder.write(plain.substr(0, size));
      }
      encoder.flush();
      wire += '|';
      encoder.write("a last small frame");
      encoder.finish();
      return wire;
    };
    EXPECT_TRUE(compress(2) == compress(1));
  }
}

TEST(Threads, DecompressTheSameInAnyChunking) {
  const std::string wire = joined(mixed_frames());
  for (const std::size_t size : {wire.size(), std::size_t{70'000}, std::size_t{9'000}}) {
    const Chunks chunks = chunks_of(wire, size);
    EXPECT_TRUE(account_of(chunks, 2) == account_of(chunks, 1)) << size;
  }
}

TEST(Threads, ReportDamageAfterTheSameGoodFrames) {
  for (const std::size_t damaged : {0, 2, 3, 7}) {
    for (const std::size_t byte : {3, 16, 20, 24, 30}) {  // The checksum, the method, both sizes and the body.
      std::vector<std::string> frames = mixed_frames();
      frames.erase(frames.begin() + 4);
      frames[damaged][byte] ^= 0x20;
      const std::string want = account_of({joined(frames)}, 1);
      ASSERT_FALSE(want.ends_with('|'));
      EXPECT_TRUE(account_of({joined(frames)}, 3) == want) << damaged << ' ' << byte;
    }
  }
}

TEST(Threads, HandBackTheFramesThatWereOpenedAhead) {
  const std::vector<std::string> frames = mixed_frames();
  const std::string wire = joined(frames);
  FrameDecoder decoder({}, 0, 3);
  decoder.feed(wire);
  EXPECT_TRUE(decoder.next().value().data == words(90'000));
  EXPECT_EQ(decoder.take_unread().size(), wire.size() - frames[0].size());
  decoder.feed(frames.back());
  EXPECT_TRUE(decoder.next().value().data == words(160'000));
}

// Such a frame may hold a layer of max_frame_bytes, which every thread would then have at once.
TEST(Threads, OpenNoFrameOfSeveralLayersAhead) {
  Slabs slabs;
  const FramesAhead ahead(2, Limits().max_frame_bytes, slabs);
  EXPECT_TRUE(ahead.takes({Method::zstd, 100'000, 100'000}));
  EXPECT_FALSE(ahead.takes({Method::multiple, 100'000, 100'000}));
}

TEST(Threads, LeaveTheCallersBytesAloneBetweenCalls) {
  FrameDecoder decoder({}, 0, 3);
  const std::string wire = joined(mixed_frames());  // Freed before the decoder, which the sanitizers would notice.
  decoder.feed(wire);
  EXPECT_EQ(decoder.next().value().data.size(), 90'000U);
}

TEST(Threads, ReadAndWriteCompressedNative) {
  const std::string plain = one_column("FixedString(1024)", 3072, words(3 * frame_bytes));
  const Block block = decode({plain}).front();
  const std::string wire = Encoder({.compression = Compression::zstd, .threads = 0}).encode(block);
  EXPECT_TRUE(decompress({wire}) == plain);
  Reader reader = open(memory_source(wire), {.compressed = true, .threads = 2});
  EXPECT_TRUE(reader.next().value().column(0).bytes() == block.column(0).bytes());
}

TEST(Threads, PrintTheSameText) {
  const Block block = events();
  for (const char* format : {"TSVWithNames", "CSV", "JSONEachRow", "Values", "JSON", "RowBinary"}) {
    EXPECT_TRUE(written(block, format, 3) == written(block, format, 1)) << format;
  }
}

TEST(Threads, PrintRowsThatAreFarLongerThanThoseBefore) {
  std::string body = std::string(2000, '\0');
  for (int row = 0; row < 300; ++row) body += str(words(20'000));
  const Block block = decode({one_column("String", 2300, body)}).front();
  EXPECT_TRUE(written(block, "Values", 2) == written(block, "Values", 1));
}

TEST(Threads, NameTheColumnThatCannotBePrinted) {
  std::string labels(5000, '\1');
  labels[3000] = '\2';
  const Block block = decode({one_column("Enum8('a' = 1)", labels.size(), labels)}).front();
  EXPECT_STREQ(error_from([&] { written(block, "TSV", 3); }).what(),
               error_from([&] { written(block, "TSV", 1); }).what());
}

TEST(Threads, StopWhenTheSinkFails) {
  const Block block = decode({one_column("FixedString(1024)", 8192, words(8 * frame_bytes))}).front();
  for (const char* format : {"TSV", "Native"}) {
    Writer writer = formats::create(
        std::make_unique<FailingSink>(), block.schema(),
        {.format = formats::Format::parse(format), .native = {.compression = Compression::lz4}, .threads = 2});
    EXPECT_TRUE(mentions(error_from([&] { writer.write(block); }), "the disk is full"));
  }
}

}  // namespace
}  // namespace colwire::test
