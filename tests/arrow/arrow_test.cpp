// Ownership and sharing, where the sanitizers can watch. tests/e2e/python compares values with a server's.

#include <colwire/arrow.hpp>
#include <colwire/error.hpp>
#include <colwire/formats.hpp>
#include <colwire/value.hpp>
#include <colwire/view.hpp>

#include <gtest/gtest.h>

#include <cerrno>

#include "arrow/node.hpp"

namespace colwire {
namespace {

using arrow::Owned;

Reader rows_of(std::string_view structure, std::string_view tsv) {
  return formats::open(memory_source(tsv), {.format = formats::Format{}, .structure = Schema::parse(structure)});
}

TEST(Arrow, LosslessStreamGivesTheSameValuesInBlocksOfAnySize) {
  constexpr std::string_view structure =
      "b Nullable(Bool), e Nullable(Enum8('a' = 1)), l LowCardinality(Nullable(String)), i Int256, d Decimal(5, 2), "
      "t DateTime64(2, 'UTC'), m Map(String, Array(UUID)), v Variant(UInt8, Array(String)), y Dynamic, j JSON";
  constexpr std::string_view tsv =
      "true\ta\tx\t-1\t1.5\t2020-01-01 00:00:00.25\t{'k':['550e8400-e29b-41d4-a716-446655440000']}\t7\t1\t{\"a\":1}\n"
      "\\N\t\\N\t\\N\t2\t-3\t1960-01-01 00:00:00\t{}\t['s']\t\\N\t{}\n"
      "false\ta\t\t3\t0\t1970-01-01 00:00:00\t{'':[]}\t\\N\t[1]\t{\"a\":{\"b\":\"c\"}}\n";
  const Block want = *rows_of(structure, tsv).next();
  for (const std::size_t block_rows : {1, 2, 3}) {
    ArrowArrayStream stream{};
    export_arrow(rows_of(structure, tsv), &stream, {.lossless = true});
    Reader back = import_arrow(&stream, {.block_rows = block_rows});
    EXPECT_EQ(stream.release, nullptr);
    ASSERT_EQ(back.schema(), want.schema());
    std::size_t first = 0;
    for (std::optional<Block> block; (block = back.next()); first += block->rows()) {
      for (std::size_t i = 0; i < want.columns().size() * block->rows(); ++i) {
        const std::size_t column = i / block->rows();
        const std::size_t row = i % block->rows();
        EXPECT_TRUE(block->column(column).at(row) == want.column(column).at(first + row)) << want.schema()[column].name;
      }
    }
    EXPECT_EQ(first, 3U);
  }
}

TEST(Arrow, AnImportedBlockBorrowsFromItsBatchAndOutlivesTheStream) {
  std::string tsv;
  for (int row = 0; row < 200; ++row) tsv += std::to_string(row) + "\ttext " + std::to_string(row) + '\n';
  std::vector<Block> blocks;
  {
    ArrowArrayStream stream{};
    export_arrow(rows_of("n UInt32, s String", tsv), &stream);
    Reader reader = import_arrow(&stream, {.block_rows = 90});
    while (const std::optional<Block> block = reader.next()) blocks.push_back(*block);
  }
  ASSERT_EQ(blocks.size(), 3U);
  const auto texts = [&](std::size_t block) { return blocks[block].column(1).as<std::string_view>(); };
  EXPECT_EQ(texts(0)[89].data() + texts(0)[89].size(), texts(1)[0].data());
  EXPECT_EQ(texts(1)[1], "text 91");
  EXPECT_EQ(texts(2)[19], "text 199");
  EXPECT_EQ(blocks[1].column(0).values<std::uint32_t>()[89], 179U);
}

TEST(Arrow, AChildSharesTheBlocksBuffersAndOutlivesItsParent) {
  Owned<ArrowArray> child;
  {
    const Block block = *rows_of("n UInt32, s String", "7\tseven\n").next();
    Owned<ArrowArray> batch;
    export_arrow(block, &batch);
    EXPECT_EQ(batch.children[0]->buffers[1], block.column(0).bytes().data());
    EXPECT_EQ(batch.children[1]->buffers[1], block.column(1).offsets().data());
    EXPECT_EQ(batch.children[1]->buffers[2], block.column(1).bytes().data());
    static_cast<ArrowArray&>(child) = *batch.children[1];
    batch.children[1]->release = nullptr;
  }
  EXPECT_EQ(std::string_view(static_cast<const char*>(child.buffers[2]), 5), "seven");
}

TEST(Arrow, AStreamsErrorIsFinalAndSaysWhere) {
  int errors = 0;
  Owned<ArrowArrayStream> stream;
  // Each half of "é" is invalid, though the column's bytes as a whole are not.
  export_arrow(rows_of("s String", "\xc3\n\xa9\n"), &stream, {.on_error = [&](const auto&) { ++errors; }});
  Owned<ArrowArray> batch;
  EXPECT_EQ(stream.get_next(&stream, &batch), EINVAL);
  EXPECT_EQ(stream.get_next(&stream, &batch), EINVAL);
  EXPECT_EQ(errors, 1);
  EXPECT_STREQ(stream.get_last_error(&stream),
               R"(block 1, column "s": expected UTF-8 text, found "\xc3"; to get the bytes, set binary_strings)");
}

TEST(Arrow, ImportRefusesOffsetsAndKeysThatLeadOutside) {
  const Block block = *rows_of("a Array(UInt8), l LowCardinality(String)", "[1,2]\tx\n").next();
  Owned<ArrowSchema> schema;
  export_arrow(block.schema(), &schema);
  const std::array<std::int64_t, 2> offsets{0, 3};
  const std::int32_t key = 9;
  for (const auto& [column, buffer] : {std::pair<int, const void*>(0, offsets.data()), {1, &key}}) {
    Owned<ArrowArray> batch;
    export_arrow(block, &batch);
    EXPECT_EQ(import_arrow(schema, batch).schema(), block.schema());
    batch.children[column]->buffers[1] = buffer;
    EXPECT_THROW(import_arrow(schema, batch), Error);
  }
}

}  // namespace
}  // namespace colwire
