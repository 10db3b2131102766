// Columns that leave their values in the input, and encoders that pass them on from there.

#include <colwire/io.hpp>
#include <colwire/view.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "columns/column_data.hpp"
#include "native/blocks.hpp"

namespace colwire::test {
namespace {

/// Lengths of one, two and three bytes, on both sides of each step.
Lines texts_of_every_length() {
  Lines texts;
  for (const std::size_t size : {0, 1, 126, 127, 128, 129, 16382, 16383, 16384, 16385, 70'000, 2'097'152, 0, 3}) {
    texts.emplace_back(size, static_cast<char>('a' + texts.size()));
  }
  return texts;
}

/// Strings, numbers that start at an odd byte, and enough after them that both can be borrowed.
std::string three_columns(const Lines& texts) {
  std::string bytes = varuint(3) + varuint(texts.size()) + str("s") + str("String");
  for (const std::string& text : texts) bytes += str(text);
  bytes += str(bytes.size() % 2 == 0 ? "n" : "nn") + str("UInt64");
  for (std::uint64_t row = 0; row < texts.size(); ++row) bytes += u64s({row * 1'000'003});
  return bytes + str("last") + str("FixedString(64)") + std::string(64 * texts.size(), 'z');
}

void expect_three_columns(const Block& block, const Lines& texts) {
  ASSERT_EQ(block.rows(), texts.size());
  const auto strings = block.column(0).as<std::string_view>();
  const auto numbers = block.column(1).as<std::uint64_t>();
  std::string joined;
  for (std::size_t row = 0; row < texts.size(); ++row) {
    ASSERT_TRUE(strings[row] == texts[row]) << row;
    ASSERT_EQ(numbers[row], row * 1'000'003);
    ASSERT_EQ(block.column(1).values<std::uint64_t>()[row], row * 1'000'003);
    ASSERT_EQ(block.column(0).offsets()[row + 1], (joined += texts[row]).size());
  }
  EXPECT_TRUE(block.column(0).bytes() == joined);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(block.column(1).bytes().data()) % alignof(std::uint64_t), 0U);
}

bool lies_in(std::string_view part, std::string_view whole) {
  return std::less_equal()(whole.data(), part.data()) && std::less()(part.data(), whole.data() + whole.size());
}

bool is_borrowed(const Column& column) { return column.data().bytes->is_borrowed(); }

class PieceSink final : public Sink {
 public:
  void write(std::string_view bytes) override { all += bytes; }
  void write_pieces(std::span<const std::string_view> given) override {
    pieces.insert(pieces.end(), given.begin(), given.end());
    Sink::write_pieces(given);
  }

  std::string all;
  std::vector<std::string_view> pieces;  // Only their addresses stay valid.
};

class InFolder : public testing::Test {
 protected:
  InFolder() { std::filesystem::create_directory(folder_); }
  ~InFolder() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path saved(const std::string& bytes) const {
    std::ofstream(folder_ / "saved", std::ios::binary) << bytes;
    return folder_ / "saved";
  }

  std::filesystem::path folder_ = testing::TempDir() + "/colwire-" + std::to_string(std::random_device()());
};

TEST(InPlace, ColumnsPointIntoTheirInputAndKeepItAlive) {
  const Lines texts = texts_of_every_length();
  auto bytes = std::make_shared<std::string>(three_columns(texts));
  const std::weak_ptr<std::string> watched = bytes;
  const std::string_view input = *bytes;
  std::optional<Block> block = open(memory_source(input, std::move(bytes))).next();
  EXPECT_TRUE(lies_in(block->column(0).as<std::string_view>()[1], input));
  EXPECT_TRUE(is_borrowed(block->column(1)));
  EXPECT_FALSE(is_borrowed(block->column(2)));  // No padding follows it.
  expect_three_columns(*block, texts);
  EXPECT_TRUE(block->slice(3, 2).column(0).bytes() == texts[3] + texts[4]);

  EXPECT_FALSE(watched.expired());
  block.reset();
  EXPECT_TRUE(watched.expired());
}

TEST(InPlace, ChunksAreBorrowedOnlyWhileTheyAdjoinAndHaveOneOwner) {
  const Lines texts = texts_of_every_length();
  const Chunks chunks = chunks_of(three_columns(texts), 50'000);
  const Block adjoining = decode_borrowing(chunks, 1).front();
  EXPECT_TRUE(is_borrowed(adjoining.column(0)));
  expect_three_columns(adjoining, texts);

  Decoder decoder;
  std::optional<Block> apart;
  for (const std::string& chunk : chunks) {
    const auto own = std::make_shared<std::string>(chunk);
    decoder.feed(*own, own);
    apart = decoder.next();
  }
  EXPECT_FALSE(is_borrowed(apart.value().column(0)));
  expect_three_columns(*apart, texts);
}

TEST(InPlace, InputThatChangesGivesOtherBytesOfTheSameSizes) {
  const Lines texts = texts_of_every_length();
  const auto bytes = std::make_shared<std::string>(three_columns(texts));
  const Block block = open(memory_source(*bytes, bytes)).next().value();
  std::ranges::fill(*bytes, '\xff');
  const Lines printed = texts_of(block.column(0));
  for (std::size_t row = 0; row < texts.size(); ++row) {
    EXPECT_TRUE(printed[row] == std::string(texts[row].size(), '\xff')) << row;
    EXPECT_EQ(block.column(0).offsets()[row + 1] - block.column(0).offsets()[row], texts[row].size());
  }
}

TEST(InPlace, ALengthWithBytesTooManyIsWrittenBackWithout) {
  const std::string body = hex("81 00 61 80 80 00 02 62 63 83 80 00 64 65 66");
  for (const Chunks& chunks : every_split(one_column("String", 4, body))) {
    for (const Block& block : {decode(chunks).front(), decode_borrowing(chunks, 1).front()}) {
      EXPECT_EQ(texts_of(block.column(0)), Lines({"a", "", "bc", "def"}));
      EXPECT_EQ(Encoder().encode(block), one_column("String", 4, hex("01 61 00 02 62 63 03 64 65 66")));
    }
  }
}

TEST(InPlace, BytesThatAreReadIntoTheRoomMayRunOnIntoTheNextColumns) {
  Lines texts(3000, "some text");
  texts[1500] = "";
  std::string bytes = three_columns(texts);
  bytes.replace(bytes.find('\0', 20), 1, hex("80 00"));
  bytes += bytes;
  for (const std::size_t most : {5, 1000, 1'000'000}) {
    Decoder decoder;
    std::size_t blocks = 0;
    std::size_t into_room = 0;
    for (std::string_view rest = bytes; !rest.empty();) {
      const std::span<char> room = decoder.wide_room();
      const std::size_t size =
          room.empty() ? std::min<std::size_t>(rest.size(), 20) : rest.copy(room.data(), std::min(most, room.size()));
      decoder.feed({room.empty() ? rest.data() : room.data(), size});
      into_room += room.empty() ? 0 : size;
      rest.remove_prefix(size);
      for (; const std::optional<Block> block = decoder.next(); ++blocks) expect_three_columns(*block, texts);
    }
    EXPECT_EQ(blocks, 2U);
    EXPECT_GT(into_room, bytes.size() * 3 / 4) << most;
  }
}

TEST(InPlace, TheRoomEndsNoLaterThanTheBlock) {
  for (const std::size_t length : {0, 9, 300}) {
    const std::string block = one_column("String", 3000, repeated(str(std::string(length, 'a')), 3000));
    Decoder decoder;
    for (int blocks = 0; blocks < 2; ++blocks) {
      for (std::string_view rest = block; !rest.empty();) {
        const std::span<char> room = decoder.room();
        ASSERT_LE(room.size(), rest.size());
        const std::size_t size = room.empty() ? 1 : rest.copy(room.data(), room.size());
        decoder.feed({room.empty() ? rest.data() : room.data(), size});
        rest.remove_prefix(size);
        ASSERT_EQ(decoder.next().has_value(), rest.empty());
      }
      EXPECT_FALSE(decoder.next());
    }
  }
}

TEST(InPlace, ALargeColumnStaysInItsFramesAndASmallOneDoesNotKeepThem) {
  const Lines texts = texts_of_every_length();
  const std::string one_block = framed(three_columns(texts), Compression::lz4);
  const std::string frames = one_block + one_block;
  Reader reader = open(memory_source(frames), {.compressed = true});
  expect_three_columns(reader.next().value(), texts);
  const Block second = reader.next().value();  // The first has told how much room a block needs.
  EXPECT_TRUE(is_borrowed(second.column(0)));
  EXPECT_FALSE(is_borrowed(second.column(1)));
  expect_three_columns(second, texts);
}

TEST(InPlace, BorrowedBytesCountTowardsTheLimit) {
  const auto bytes = std::make_shared<std::string>(three_columns(texts_of_every_length()));
  Reader reader = open(memory_source(*bytes, bytes), {.limits = {.max_block_bytes = 2'200'000}});
  EXPECT_TRUE(mentions(error_from([&] { reader.next(); }), "max_block_bytes"));
}

TEST(InPlace, AnEncoderPassesARunOnFromWhereItLies) {
  const auto bytes = std::make_shared<std::string>(three_columns(texts_of_every_length()));
  const Block block = open(memory_source(*bytes, bytes)).next().value();
  PieceSink sink;
  Encoder().encode(block, sink);
  EXPECT_TRUE(sink.all == *bytes);
  EXPECT_EQ(std::ranges::count_if(sink.pieces, [&](std::string_view piece) { return lies_in(piece, *bytes); }), 1);

  const Column built = packed(block.column(0));
  PieceSink of_built;
  Encoder().encode({block.schema(), {built, block.column(1), block.column(2)}}, of_built);
  EXPECT_TRUE(of_built.all == *bytes);
  const auto is_uncopied = [&](std::string_view piece) { return lies_in(piece, built.bytes()); };
  EXPECT_EQ(std::ranges::count_if(of_built.pieces, is_uncopied), 4);  // The strings from 16 KiB on.
}

TEST_F(InFolder, AFileTakesMorePiecesThanOneCallCan) {
  Lines texts;
  for (int i = 0; i < 3000; ++i) texts.push_back(i % 7 == 0 ? "" : std::to_string(i));
  const auto sink = file_sink(folder_ / "pieces");
  sink->write_pieces(std::vector<std::string_view>(texts.begin(), texts.end()));
  sink->finish();
  std::string want;
  for (const std::string& text : texts) want += text;
  const auto source = mapped_file_source(folder_ / "pieces");
  EXPECT_EQ(source->read(), want);
}

TEST_F(InFolder, AMappedFileIsBorrowedFromAfterItsReaderHasGone) {
  const Lines texts = texts_of_every_length();
  const Block block = open(mapped_file_source(saved(three_columns(texts)))).next().value();
  EXPECT_TRUE(is_borrowed(block.column(0)));
  expect_three_columns(block, texts);
}

TEST_F(InFolder, WhatCannotBeMappedIsRead) {
  EXPECT_EQ(mapped_file_source(saved(""))->read(), "");
  EXPECT_EQ(mapped_file_source("/dev/null")->read(), "");
  EXPECT_EQ(error_from([&] { mapped_file_source(folder_ / "missing"); }).code(), ErrorCode::io);
}

TEST_F(InFolder, AMappedFileThatHasChangedDoesNotEndWell) {
  const std::filesystem::path path = saved(three_columns({"a", "b"}));
  std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - std::chrono::hours(1));
  Reader reader = open(mapped_file_source(path));
  reader.next();
  std::fstream(path, std::ios::in | std::ios::out | std::ios::binary).seekp(12) << 'x';
  EXPECT_TRUE(mentions(error_from([&] { reader.next(); }), "the file was changed while it was read"));
}

}  // namespace
}  // namespace colwire::test
