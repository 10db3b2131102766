// What the decoder and the encoder refuse, and how they behave along a stream.

#include <colwire/builder.hpp>
#include <colwire/io.hpp>

#include <gtest/gtest.h>

#include "base/budget.hpp"
#include "native/block_reader.hpp"
#include "native/blocks.hpp"

namespace colwire::test {
namespace {

using enum ErrorCode;

constexpr std::uint64_t with_every_kind = 54488;

std::string seven(std::uint64_t revision = 0) {
  return one_column("UInt8", 1, hex(revision < 54454 ? "07" : "00 07"), revision);
}

struct Rejection {
  std::string type;
  std::uint64_t rows;
  std::string good;  // The column's bytes up to where the error points.
  std::string bad;
  std::string words;
  ErrorCode code = corrupt;
  std::string column = "c";
};

/// The bad block follows a good one, which must be delivered.
void expect_error_in_second_block(const std::string& good, const std::string& bad, const Error& wanted,
                                  const DecodeOptions& options) {
  SCOPED_TRACE(wanted.reason());
  const std::string start = seven(options.revision) + good;
  for (const Chunks& chunks : every_split(start + bad)) {
    std::vector<Block> blocks;
    const Error error = error_from([&] { decode_into(blocks, chunks, options); });
    ASSERT_TRUE(mentions(error, wanted.reason())) << error.what();
    ASSERT_EQ(error.code(), wanted.code());
    ASSERT_EQ(error.location().block, 2U);
    ASSERT_EQ(error.location().column, wanted.location().column);
    ASSERT_EQ(error.offset(), start.size());
    ASSERT_EQ(blocks.size(), 1U);
  }
}

void expect_rejections(const DecodeOptions& options, const std::vector<Rejection>& rejections) {
  for (const Rejection& one : rejections) {
    expect_error_in_second_block(one_column(one.type, one.rows, one.good, options.revision), one.bad,
                                 Error(one.code, one.words, {.column = one.column}), options);
  }
}

TEST(Rejections, OffsetsKeysAndDiscriminators) {
  const std::string dictionary = "LowCardinality(String)";
  const std::string entries = u64s({1, 0x600, 2}) + str("") + str("a");
  const std::string variant = "Variant(String, UInt8)";
  const std::vector<Rejection> rejections{
      {"Array(UInt8)", 2, u64s({2}), u64s({1}) + hex("0a 14"), "an array offset of at least 2, found 1"},
      {"Map(UInt8, UInt8)", 2, u64s({1}), u64s({0}), "offset of at least 1, found 0"},
      {"Tuple(a UInt8, b Array(UInt8))", 2, hex("01 02") + u64s({1}), u64s({0}), "offset", corrupt, "c.b"},
      {dictionary, 1, "", u64s({2}), "LowCardinality version 1, found 2"},
      {dictionary, 1, u64s({1}), u64s({0x700}), "global dictionary"},
      {dictionary, 1, u64s({1}), u64s({0x604}), "found 0x604"},
      {dictionary, 1, u64s({1}), u64s({0x400}), "found 0x400"},
      {dictionary, 2, entries, u64s({1}), "expected 2 dictionary keys, found 1"},
      {dictionary, 2, entries + u64s({2}) + hex("01"), hex("02"), "key below 2, found 2"},
      {"LowCardinality(Nullable(String))", 1, u64s({1, 0x600, 0, 1}), hex("00"), "key below 0"},
      {variant, 1, "", u64s({2}), "Variant mode 0 or 1, found 2"},
      {variant, 2, u64s({0}) + hex("ff"), hex("02"), "discriminator below 2"},
      {variant, 2, u64s({1}), hex("02 01 02"), "discriminator below 2"},
      {variant, 2, u64s({1}), hex("03 01 00"), "granule of 1 to 2 rows"},
      {variant, 2, u64s({1}), hex("00 00"), "granule of 1 to 2 rows"},
      {variant, 2, u64s({1}), hex("02 02"), "in format 2"},
      {"UInt32", 2, hex("01 00 00 00 02"), "", "ends in the middle", truncated},
      {"AggregateFunction(mystery, UInt8)", 1, "", hex("00"), "finalizeAggregation", unsupported},
  };
  expect_rejections({}, rejections);
  expect_rejections({.revision = 54492}, {{"String", 2, hex("00") + u64s({2}), u64s({1}), "a string offset"}});
}

TEST(Rejections, DynamicAndJson) {
  const std::string no_types = u64s({2}) + hex("00") + u64s({0});
  const std::string shared_row = no_types + hex("00");
  const std::string two_shared = u64s({2}) + hex("00");
  const std::string values = str(hex("01 07")) + str(hex("01 07"));
  const std::vector<Rejection> rejections{
      {"Dynamic", 1, "", u64s({0}), "Dynamic version 1, 2 or 3, found 0"},
      {"Dynamic", 1, "", u64s({4}), "found 4"},
      {"Dynamic", 1, u64s({2}), varuint(255), "at most 254 types"},
      {"Dynamic", 1, u64s({3}) + hex("02") + str("Int8"), str("Int8"), "appears twice"},
      {"Dynamic", 1, u64s({3}) + hex("01"), str("Nothing"), "not allowed in Dynamic"},
      {"Dynamic", 1, u64s({3}) + hex("01"), str("Nullable(Int8)"), "not allowed in Dynamic"},
      {"Dynamic", 1, u64s({2}) + hex("01"), str("Dynamic"), "not allowed in Dynamic"},
      {"Dynamic", 2, u64s({3}) + hex("01") + str("Int8") + hex("01"), hex("02"), "discriminator below 2"},
      {"Dynamic", 3, u64s({3}) + hex("00 00 00"), "", "ends in the middle", truncated},
      {"Dynamic", 1, shared_row, str(hex("04 01")), "in shared value 1"},
      {"Dynamic", 1, shared_row, str(hex("01 07 07")), "1 bytes are left"},
      {"JSON", 1, "", u64s({4}), "JSON version 0 to 3, found 4"},
      {"JSON", 1, u64s({3}) + hex("02") + str("a"), str("a"), "appears twice"},
      {"JSON", 1, u64s({0}) + hex("02 02") + str("a"), str("a"), "appears twice"},
      {"JSON(a UInt8)", 1, u64s({2}) + hex("01"), str("a"), "appears twice"},
      {"JSON", 1, u64s({3}) + hex("01") + str("a.b"), u64s({9}), "Dynamic version", corrupt, "c.a.b"},
      {"JSON(a UInt8)", 2, u64s({3}) + hex("00 07"), "", "ends in the middle", truncated, "c.a"},
      {"JSON", 1, two_shared, u64s({2}) + str("b") + str("a") + values, "in order"},
      {"JSON", 1, two_shared, u64s({2}) + str("a") + str("a") + values, "in order"},
      {"JSON(a UInt8)", 1, two_shared + hex("07"), u64s({2}) + str("a") + str("b") + values, "appears twice in row 1"},
      {"JSON", 1, u64s({1}), str("{\"a\":"), "expected"},
  };
  expect_rejections({}, rejections);
}

TEST(Rejections, Kinds) {
  const std::string blob = framed(hex("07"));
  const std::vector<Rejection> rejections{
      {"UInt8", 1, "", hex("02"), "0 or 1 for custom serialization"},
      {"UInt8", 1, hex("01"), hex("06"), "kind up to 5, found 6"},
      {"UInt8", 1, hex("01"), hex("05 02 00 01"), "3 or 4 kinds, found 2"},
      {"UInt8", 1, hex("01"), hex("05 05 00 01 03 02 02"), "3 or 4 kinds, found 5"},
      {"UInt8", 1, hex("01"), hex("05 03 01 03 02"), "in the order"},
      {"UInt8", 1, hex("01"), hex("05 03 00 03 01"), "in the order"},
      {"UInt8", 1, hex("01"), hex("05 03 00 02 03"), "in the order"},
      {"UInt8", 1, hex("01"), hex("05 03 00 01 01"), "in the order"},
      {"UInt8", 1, hex("01"), hex("05 03 00 01 04"), "in the order"},
      {"Tuple(UInt8)", 1, hex("01 00"), hex("02"), "cannot be detached"},
      {"UInt8", 2, hex("01 01 02"), "", "next run to have fewer than 2"},
      {"UInt8", 2, hex("01 01") + last_run(3), "", "last run to have 2"},
      {"UInt8", 2, hex("01 01") + last_run(1), "", "last run to have 2"},
      {"UInt8", 2, hex("01 04"), hex("03"), "expected 2 replicated rows, found 3"},
      {"UInt8", 2, hex("01 04 02"), hex("03"), "1, 2, 4 or 8 bytes, found 3"},
      {"UInt8", 2, hex("01 04 02 02 00 00"), hex("01 00 01 07"), "element below 1, found 1"},
      {"UInt8", 2, hex("01 02") + varuint(blob.size()), blob, "inside a detached column"},
      {"UInt8", 1, hex("01 02") + varuint(blob.size() + 1), framed(hex("07 07")), "bytes are left"},
      {"UInt8", 1, hex("01 02") + varuint(blob.size()), "x" + blob.substr(1), "checksum"},
      {"UInt8", 1, hex("01 02 00"), "", "inside a detached column"},
  };
  expect_rejections({.revision = with_every_kind}, rejections);
  expect_rejections({.revision = with_every_kind, .from_client = true},
                    {{"UInt8", 1, "", hex("01 02") + str(blob), "only a server may send"},
                     {"UInt8", 1, "", hex("01 05 03 00 03 02"), "only a server may send"}});
}

TEST(Rejections, Headers) {
  const auto expect = [](std::uint64_t revision, const std::string& good, const std::string& bad, const Error& error) {
    expect_error_in_second_block(good, bad, error, {.revision = revision});
  };
  const std::string named = hex("01 01") + str("c");
  expect(54480, hex("01 00"), hex("04"), {corrupt, "BlockInfo field from 0 to 3, found 4"});
  expect(54479, hex("01 00"), hex("03 00"), {corrupt, "needs revision 54480"});
  expect(0, "", varuint(1'000'001) + varuint(1), {corrupt, "at most 1000000 columns"});
  expect(0, "", varuint(1) + varuint(1'000'000'000'001), {corrupt, "1000000000000 rows"});
  expect(0, "", hex("00 01"), {corrupt, "a block of no columns"});
  expect(0, hex("01"), "", {truncated, "ends in the middle"});
  expect(0, named, str("Mystery"), {unsupported, "Mystery", {.column = "c"}});
  expect(0, named, str("Nullable(Nullable(UInt8))"), {corrupt, "Nullable", {.column = "c"}});
  expect(0, named, str("Array(UInt8"), {corrupt, "expected", {.column = "c"}});
}

TEST(Rejections, ARevisionNewerThanIsKnown) {
  EXPECT_EQ(error_from([] { Decoder({.revision = newest_revision + 1}); }).code(), unsupported);
  EXPECT_EQ(error_from([] { Encoder({.revision = newest_revision + 1}); }).code(), unsupported);
}

TEST(Rejections, BuffersThatDoNotFitTheirStructure) {
  const DecodeOptions options{.buffers_schema = Schema::parse("c UInt8")};
  EXPECT_TRUE(mentions(decode_error({u64s({2, 1})}, options), "byte 0: expected the 1 columns"));
  for (const std::uint64_t size : {0, 2}) {
    const Error error = decode_error({u64s({1, 1, size}) + hex("07 07")}, options);
    EXPECT_EQ(error.code(), corrupt);
    EXPECT_TRUE(mentions(error, "column \"c\", byte 16")) << error.what();
  }
}

TEST(Rejections, KindsThatCannotBeWrittenLeaveTheSinkUntouched) {
  const Block block = Block::empty(Schema::parse("n UInt8, m Nullable(UInt8), a Array(UInt8), t Tuple(x UInt8)"));
  const std::vector<std::pair<EncodeOptions, std::string>> refused{
      {{.revision = 54464, .kinds = {{"n", {.sparse = true}}}}, "54465"},
      {{.revision = 54482, .kinds = {{"m", {.sparse = true}}}}, "54483"},
      {{.revision = 54481, .kinds = {{"n", {.replicated = true}}}}, "54482"},
      {{.revision = 54477, .kinds = {{"n", {.detached = true}}}}, "54478"},
      {{.revision = 54488, .kinds = {{"a", {.sparse = true}}}}, "cannot be sparse"},
      {{.revision = 54488, .kinds = {{"t.x", {.detached = true}}}}, "cannot be detached"},
      {{.revision = 54488, .kinds = {{"t.y", {.sparse = true}}}}, "no column"},
      {{.revision = 54488, .kinds = {{"n", {.sparse = true}}}, .buffers = true}, "no kinds"},
  };
  for (const auto& one : refused) {
    std::string bytes;
    StringSink sink(bytes);
    const Error error = error_from([&] { Encoder(one.first).encode(block, sink); });
    EXPECT_EQ(error.code(), invalid_argument);
    EXPECT_TRUE(mentions(error, one.second)) << error.what();
    EXPECT_EQ(bytes, "");
  }
}

TEST(NativeLimits, AClaimedCountTakesLittleMemory) {
  constexpr std::uint64_t many = 100'000'000;
  const std::vector<std::string> claims{
      one_column("UInt64", many, "x"),
      one_column("String", many, str("x")),
      one_column("String", 1, varuint(many) + "x"),
      one_column("Array(UInt64)", 1, u64s({many, 1})),
      one_column("LowCardinality(String)", 1, u64s({1, 0x600, many})),
      one_column("Variant(UInt8)", many, u64s({0})),
      one_column("Dynamic", 1, u64s({3}) + varuint(UINT64_MAX) + str("Int8")),
      one_column("JSON", 1, u64s({3}) + varuint(UINT64_MAX) + str("a")),
      one_column("QBit(Int8, 8)", many, "x"),
      one_column("AggregateFunction(count)", many, "x"),
      varuint(1'000'000) + varuint(1),
  };
  for (const std::string& claim : claims) {
    Budget budget(Limits().max_block_bytes);
    const Budget::Scope scope(budget);
    native::BlockReader reader({});
    Input in;
    in.feed(claim);
    const Task<Block> task = reader.read(in);
    EXPECT_FALSE(task.done()) << claim;
    EXPECT_LT(budget.used(), 4U << 20) << claim;
  }
}

TEST(NativeLimits, AFewBytesCannotExpandPastTheBudget) {
  constexpr std::uint64_t huge = 1'000'000'000'000;
  const auto sparse = [](const std::string& type, std::uint64_t rows, const std::string& before_runs = "") {
    return one_column(type, rows, hex("01 01") + before_runs + last_run(rows), with_every_kind);
  };
  const auto replicated = [](const std::string& type, const std::string& element) {
    const std::string indexes = varuint(2000) + hex("01") + std::string(2000, '\0');
    return one_column(type, 2000, hex("01 04") + indexes + hex("01") + element, with_every_kind);
  };
  const std::string kilobyte(1000, 'x');
  const std::string zeros = framed(std::string(2 << 20, '\0'), Compression::zstd);
  const std::vector<std::string> bombs{
      sparse("UInt8", huge),
      sparse("String", huge),
      sparse("Nullable(FixedString(1000))", 2000),
      sparse("Tuple(Tuple(), Tuple(), Tuple())", 100'000, hex("00 00 00")),
      replicated("String", str(kilobyte)),
      replicated("FixedString(1000)", kilobyte),
      replicated("Array(UInt8)", u64s({1000}) + kilobyte),
      one_column("UInt8", 2 << 20, hex("01 02") + str(zeros), with_every_kind),
      one_column("JSON", huge, hex("00") + u64s({3}) + hex("00"), with_every_kind),
      one_column("Variant(UInt8)", huge, hex("00") + u64s({1}) + varuint(huge) + hex("01 ff"), with_every_kind),
      one_column("Array(UInt8)", 1, hex("00") + u64s({std::uint64_t{1} << 62}), with_every_kind),
  };
  for (const std::string& bomb : bombs) {
    const Error error = decode_error({bomb}, {.revision = with_every_kind, .limits = {.max_block_bytes = 1 << 20}});
    EXPECT_EQ(error.code(), limit_exceeded) << error.what();
    EXPECT_TRUE(mentions(error, "max_block_bytes")) << error.what();
  }
}

TEST(NativeLimits, NamesCountTowardsTheBudget) {
  std::string columns = varuint(20) + varuint(0);
  std::string paths = u64s({3}) + varuint(20);
  for (char letter = 'a'; letter < 'a' + 20; ++letter) {
    columns += str(std::string(100'000, letter)) + str("UInt8");
    paths += str(std::string(100'000, letter));
  }
  for (const std::string& bytes : {columns, one_column("JSON", 1, paths)}) {
    EXPECT_TRUE(mentions(decode_error({bytes}, {.limits = {.max_block_bytes = 1 << 20}}), "max_block_bytes"));
  }
}

TEST(NativeLimits, TheBudgetIsPerBlock) {
  const Chunks chunks(100, one_column("UInt8", 20'000, std::string(20'000, 'x')));
  EXPECT_EQ(decode(chunks, {.limits = {.max_block_bytes = 1 << 17}}).size(), 100U);
}

TEST(NativeLimits, NestingThatTheDataAnnouncesStopsAtMaxDepth) {
  const auto repeated = [](const std::string& bytes) {
    std::string all;
    for (int i = 0; i < 20'000; ++i) all += bytes;
    return all;
  };
  const std::string types = u64s({3}) + hex("01");
  const std::vector<std::string> deep{
      one_column("Dynamic", 1, repeated(types + str("Array(Dynamic)"))),
      one_column("JSON", 1, repeated(types + str("a") + types + str("JSON"))),
      one_column("Dynamic", 1, u64s({2}) + hex("00") + u64s({0}) + hex("00") + str(repeated(hex("1e 2b 20 01")))),
      one_column("JSON", 1, u64s({1}) + str(repeated("{\"a\":["))),
      one_column(repeated("Array("), 1, ""),
  };
  for (const std::string& bytes : deep) {
    const Error error = decode_error({bytes});
    EXPECT_EQ(error.code(), limit_exceeded);
    EXPECT_TRUE(mentions(error, "max_depth")) << error.what();
  }
}

TEST(NativeLimits, Strings) {
  const Limits limits{.max_string_bytes = 3};
  expect_rejections({.limits = limits}, {{"String", 2, str("abc"), str("abcd"), "max_string_bytes", limit_exceeded}});
  expect_rejections({.revision = 54492, .limits = limits},
                    {{"String", 2, hex("00") + u64s({3}), u64s({7}), "max_string_bytes", limit_exceeded}});
}

TEST(Stream, StringsOfEveryLengthClassSurviveAnyChunkSize) {
  Lines texts;
  std::string body;
  for (const std::size_t size : {0, 127, 128, 16383, 16384, 5, 300'000, 0, 1}) {
    texts.emplace_back(size, static_cast<char>('a' + texts.size()));
    body += str(texts.back());
  }
  const std::string block = one_column("String", texts.size(), body);
  for (const std::size_t size : {1000, 16385, 1 << 20}) {
    const std::vector<Block> blocks = decode(chunks_of(block + block, size));
    EXPECT_TRUE(texts_of(blocks.at(0).column(0)) == texts && texts_of(blocks.at(1).column(0)) == texts);
    EXPECT_TRUE(Encoder().encode(blocks[1]) == block);
  }
}

// A server sorts alternatives by names that it does not always send, so their order on the wire is the only guide.
TEST(Stream, AlternativesKeepTheOrderOfTheirSender) {
  const std::string types = str("Tuple(`top` UInt8)") + str("Tuple(a Int8)");
  const std::string dynamic = one_column("Dynamic", 1, u64s({2}) + hex("02") + types + u64s({0}) + hex("01 ff"));
  const std::string variant = one_column("Variant(Tuple(`top` UInt8), Tuple(a Int8))", 1, u64s({0}) + hex("00 ff"));
  for (const std::string& bytes : {dynamic, variant}) {
    Block block = decode({bytes}).at(0);
    EXPECT_EQ(Encoder({.dynamic_layout = DynamicLayout::v2}).encode(block), bytes);
    for (const DynamicLayout layout : {DynamicLayout::v2, DynamicLayout::flattened, DynamicLayout::v1}) {
      EXPECT_EQ(texts_of(block.column(0)), Lines{"(255)"});
      block =
          decode({Encoder({.binary_types = true, .dynamic_layout = layout}).encode(block)}, {.binary_types = true})[0];
    }
    EXPECT_EQ(texts_of(block.column(0)), Lines{"(255)"});
  }
}

TEST(Stream, AJsonTypeKeepsTheOrderOfItsSendersPaths) {
  const std::string typed = hex("02") + str("b") + hex("15") + str("a") + hex("01");
  const std::string bytes = hex("01 00 01 63  30 00 80 08 20") + typed + hex("02") + str("y") + str("x") + hex("00");
  const Block header = decode({bytes}, {.binary_types = true}).at(0);
  EXPECT_EQ(header.schema()[0].type.name(), "JSON(a UInt8, b String, SKIP x, SKIP y)");
  EXPECT_EQ(Encoder({.binary_types = true}).encode(header), bytes);
}

TEST(Stream, AnErrorIsFinal) {
  const std::string bytes = hex("00 01") + seven();
  Decoder decoder;
  decoder.feed(bytes);
  const std::string first = error_from([&] { decoder.next(); }).what();
  EXPECT_EQ(error_from([&] { decoder.next(); }).what(), first);
  EXPECT_EQ(error_from([&] { decoder.feed(bytes); }).what(), first);
  EXPECT_EQ(error_from([&] { decoder.take_unread(); }).what(), first);
  EXPECT_EQ(error_from([&] { decoder.finish(); }).what(), first);
}

TEST(Stream, BytesThatAreStillLentCannotBeDropped) {
  for (const bool compressed : {false, true}) {
    const std::string bytes = compressed ? framed(seven()) : seven();
    Decoder fed_twice({.compressed = compressed});
    fed_twice.feed(bytes);
    EXPECT_EQ(error_from([&] { fed_twice.feed(bytes); }).code(), invalid_argument);
    Decoder finished_early({.compressed = compressed});
    finished_early.feed(bytes);
    EXPECT_EQ(error_from([&] { finished_early.finish(); }).code(), invalid_argument);
  }
}

TEST(Stream, TakeUnreadHandsBackWhatFollowsABlock) {
  for (const bool compressed : {false, true}) {
    const std::string bytes = (compressed ? framed(seven()) : seven()) + "rest";
    Decoder decoder({.compressed = compressed});
    for (std::uint64_t blocks = 1; blocks <= 2; ++blocks) {
      decoder.feed(bytes);
      ASSERT_TRUE(decoder.next());
      EXPECT_EQ(decoder.take_unread(), "rest");
      EXPECT_EQ(decoder.offset(), blocks * seven().size());
    }
    decoder.finish();
  }
  const std::string overfull = framed(seven() + "x");
  Decoder decoder({.compressed = true});
  decoder.feed(overfull);
  ASSERT_TRUE(decoder.next());
  EXPECT_EQ(error_from([&] { decoder.take_unread(); }).code(), corrupt);
}

TEST(Stream, BlocksSpanFramesOfAnyMethodAndErrorsNameTheFrame) {
  const std::string plain = seven() + one_column("Array(UInt8)", 2, u64s({2, 1}));
  const std::string two = framed(plain.substr(0, 5), Compression::lz4) + framed(plain.substr(5, 15));
  for (const Chunks& chunks : every_split(two + framed(plain.substr(20), Compression::zstd))) {
    std::vector<Block> blocks;
    const Error error = error_from([&] { decode_into(blocks, chunks, {.compressed = true}); });
    ASSERT_EQ(texts_of(blocks.at(0).column(0)), Lines{"7"});
    ASSERT_EQ(error.offset(), plain.size() - 8);
    ASSERT_EQ(error.location().frame_offset, two.size());
  }
}

TEST(Stream, ExtentsCoverColumnsThatArePassedOver) {
  const std::string sparse = str("s") + str("Tuple(UInt8)") + hex("01 00 01") + last_run(1);
  const std::string plain = str("p") + str("UInt8") + hex("00 07");
  const std::string bytes = block_info(with_every_kind) + hex("02 01") + sparse + plain;
  Decoder decoder({.revision = with_every_kind, .columns = {"p"}});
  decoder.feed(bytes);
  EXPECT_EQ(decoder.next().value_or(Block()).schema().to_string(), "p UInt8");
  ASSERT_EQ(decoder.extents().size(), 2U);
  EXPECT_EQ(decoder.extents()[0].bytes, sparse.size());
  EXPECT_TRUE(decoder.extents()[0].kinds == Kinds{.sparse = true});
  EXPECT_EQ(decoder.extents()[1].bytes, plain.size());
  EXPECT_EQ(decode_error({bytes}, {.revision = with_every_kind, .columns = {"q"}}).code(), invalid_argument);
}

std::string exception_trailer() {
  const std::string tag = "abcdefghijklmnop";
  const std::string message = "Code: 395. DB::Exception: boom. (FUNCTION_THROW_IF_VALUE_IS_NON_ZERO)\n";
  return "\r\n__exception__\r\n" + tag + "\r\n" + message + std::to_string(message.size()) + " " + tag +
         "\r\n__exception__\r\n";
}

TEST(Stream, TheServersTrailerIsItsError) {
  const std::string trailer = exception_trailer();
  const std::vector<std::pair<std::string, DecodeOptions>> streams{
      {seven() + trailer, {}},
      {seven() + trailer.substr(0, 70), {}},
      {seven(54488) + trailer, {.revision = 54488}},
      {seven(54488) + trailer.substr(0, 70), {.revision = 54488}},
      {hex("01 01 01 63 01 07") + trailer, {.binary_types = true}},
      {framed(seven()) + framed(trailer, Compression::lz4), {.compressed = true}},
      {framed(seven() + trailer.substr(0, 9)) + framed(trailer.substr(9)), {.compressed = true}},
      {u64s({1, 1, 1}) + hex("07") + trailer, {.buffers_schema = Schema::parse("c UInt8")}},
  };
  for (const auto& stream : streams) {
    for (const Chunks& chunks : every_split(stream.first)) {
      std::vector<Block> blocks;
      const Error error = error_from([&] { decode_into(blocks, chunks, stream.second); });
      ASSERT_EQ(error.server_code(), 395) << error.what();
      ASSERT_TRUE(mentions(error, "boom"));
      ASSERT_EQ(blocks.size(), 1U);
    }
  }
}

TEST(Stream, DataMayLookLikeTheTrailer) {
  EXPECT_EQ(texts_of(decode({one_column("String", 1, str(exception_trailer()))}).at(0).column(0)),
            Lines{exception_trailer()});
  std::string block = "\r\n";  // 13 columns and 10 rows.
  for (int i = 0; i < 13; ++i) block += str("c") + str("UInt8") + "0123456789";
  EXPECT_EQ(decode(chunks_of(block, 1)).at(0).columns().size(), 13U);
}

TEST(Stream, RefusesOldLayoutsThatNoServerWrites) {
  const std::vector<std::tuple<std::string, std::string, std::string>> faults{
      {"Variant(String, UInt8)", hex("02"), "a discriminator below 2"},
      {"Dynamic", u64s({1}) + str("UInt8") + hex("00 07"), "the Variant type of a Dynamic"},
      {"Dynamic", u64s({1}) + str("Variant()") + hex("00"), "a discriminator below 0"},
      {"Object('json')", hex("02"), "Object layout 0 or 1"},
      {"Object('json')", hex("00") + str("UInt8") + hex("07"), "the Tuple type of an Object"},
      {"Object('json')", hex("00") + str("Tuple(a Object('json'))"), "the Tuple type of an Object"},
  };
  for (const auto& [type, body, words] : faults) {
    const Error error = decode_error({one_column(type, 1, body)}, {.server_version = "24.5"});
    EXPECT_TRUE(error.code() == ErrorCode::corrupt && mentions(error, words)) << error.what();
  }
  EXPECT_THROW(Decoder({.server_version = "24"}), Error);
  EXPECT_THROW(Encoder({.server_version = "latest"}), Error);
}

TEST(Stream, WrongOptionsGetAHint) {
  const std::vector<std::tuple<std::string, DecodeOptions, std::string>> mistakes{
      {seven(54454), {}, "below 54480; to say which, set revision"},
      {seven(54488), {}, "at least 54480; to say which, set revision"},
      {framed(seven(54488)), {.compressed = true}, "to say which, set revision"},
      {seven(), {.revision = 54488}, "set revision to 0"},
      {seven(), {.binary_types = true}, "set binary_types to false"},
      {hex("01 04 01 63 01 07 07 07 07"), {}, "encoding, set binary_types"},
      {framed(seven(), Compression::lz4), {}, "to read it, set compressed"},
      {seven() + seven() + seven(), {.compressed = true}, "set compressed to false"},
      {hex("1f 8b 08 00 00 00 00 00 00 03"), {}, "gzip"},
      {"event: data\ndata: AQE=\n\n", {}, "set framing"},
      {"Code: 60. DB::Exception: Unknown table\n", {}, "Unknown table"},
      {"id,name\n1,one\n", {}, "set format"},
  };
  for (const auto& [bytes, options, hint] : mistakes) {
    const Error error = decode_error({bytes}, options);
    EXPECT_TRUE(mentions(error, hint)) << error.what();
  }
  EXPECT_TRUE(decode_error({one_column("UInt32", 1, "x")}).advice().empty());

  std::string damaged = framed(seven());
  damaged.front() ^= 1;  // In the checksum, so it is a frame all the same.
  EXPECT_TRUE(decode_error({damaged}, {.compressed = true}).advice().empty());
}

TEST(NativeFiles, CreateKeepsTheSchemaAndOpenNamesTheFile) {
  const std::filesystem::path path = testing::TempDir() + "colwire_" + std::to_string(getpid()) + ".native";
  const Schema schema = Schema::parse("c UInt8");
  create(path, schema).finish();
  EXPECT_TRUE(open(path).schema() == schema);
  EXPECT_FALSE(open(path).next());

  Writer writer = create(path, schema);
  writer.write(decode({seven()}).at(0));
  writer.finish();
  EXPECT_EQ(std::filesystem::file_size(path), seven().size());
  std::ofstream(path, std::ios::app) << hex("00 00") << one_column("UInt8", 0, "") << seven() << 'x';

  Reader reader = open(path);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(reader.next().value_or(Block()).rows(), 1U);
  const Error error = error_from([&] { reader.next(); });
  EXPECT_EQ(error.location().source, path.string());
  EXPECT_EQ(error.location().block, 5U);
  std::filesystem::remove(path);
}

TEST(NativeFiles, AnEmptyStreamHasNoColumns) {
  Reader reader = open(memory_source(""));
  EXPECT_TRUE(reader.schema().empty());
  EXPECT_FALSE(reader.next());
}

}  // namespace
}  // namespace colwire::test
