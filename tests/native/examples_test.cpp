// Known bytes and their values, in both directions. Most are the examples of ClickHouse's specification of the Native
// format. The rest follow layouts that were seen on ClickHouse 26.7.

#include <colwire/builder.hpp>

#include <gtest/gtest.h>

#include "native/blocks.hpp"

namespace colwire::test {
namespace {

struct Example {
  std::string type;
  Lines rows;        // As ClickHouse prints them.
  std::string body;  // What follows the type.
  EncodeOptions options{};
  std::vector<Value> values{};  // Where the text does not tell the type.

  std::string bytes() const { return one_column(type, rows.size(), body, options.revision); }

  Block build() const {
    BlockBuilder builder(Schema::parse("c " + type));
    ColumnBuilder column = builder.column(0);
    for (const Value& value : values) column.append(value);
    for (std::size_t row = values.size(); row < rows.size(); ++row) {
      rows[row] == "\\N" ? column.append(std::nullopt) : column.append_text(rows[row]);
    }
    return builder.finish();
  }
};

void expect_read(const Example& example) {
  const std::string bytes = example.bytes();
  for (const Chunks& chunks : every_split(bytes)) {
    const std::vector<Block> blocks = decode(chunks, {.revision = example.options.revision});
    ASSERT_EQ(blocks.size(), 1U);
    const Column& column = blocks[0].column("c");
    ASSERT_EQ(column.type().name(), example.type);
    ASSERT_EQ(texts_of(column), example.rows);
    for (std::size_t row = 0; row < example.values.size(); ++row) ASSERT_TRUE(column.at(row) == example.values[row]);
  }
}

void expect_both_ways(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    SCOPED_TRACE(example.type + " " + testing::PrintToString(example.rows));
    expect_read(example);
    EncodeOptions options = example.options;
    options.server_version = "26.7";  // It repeats the count in V1, as the examples do.
    EXPECT_EQ(Encoder(options).encode(example.build()), example.bytes());
  }
}

EncodeOptions with_kinds(std::map<std::string, Kinds, std::less<>> kinds) {
  return {.revision = 54488, .kinds = std::move(kinds)};
}

TEST(Examples, FixedWidth) {
  expect_both_ways({
      {"UInt32", {"1", "256", "65536"}, hex("01 00 00 00  00 01 00 00  00 00 01 00")},
      {"Int32", {"-1", "42"}, hex("ff ff ff ff  2a 00 00 00")},
      {"Float32", {"1.5"}, hex("00 00 c0 3f")},
      {"Float64", {"1.5"}, hex("00 00 00 00 00 00 f8 3f")},
      {"BFloat16", {"1.5"}, hex("c0 3f")},
      {"Bool", {"true", "false", "true"}, hex("01 00 01")},
      {"Date", {"1970-01-02"}, hex("01 00")},
      {"Date32", {"1900-01-01"}, hex("21 9c ff ff")},
      {"DateTime('UTC')", {"2024-03-15 14:30:00"}, hex("68 5b f4 65"), {.revision = 54337}},
      {"DateTime64(3, 'UTC')", {"2024-01-15 12:30:45.123"}, hex("83 51 1a 0d 8d 01 00 00")},
      {"DateTime64(0)", {"2024-01-15 12:30:45"}, hex("75 25 a5 65 00 00 00 00")},
      {"Time", {"12:34:56"}, hex("f0 b0 00 00")},
      {"Time64(3)", {"12:34:56.789"}, hex("95 2c b3 02 00 00 00 00")},
      {"IntervalDay", {"5"}, u64s({5})},
      {"UUID", {"550e8400-e29b-41d4-a716-446655440000"}, hex("d4 41 9b e2 00 84 0e 55  00 00 44 55 66 44 16 a7")},
      {"IPv4", {"192.168.1.10"}, hex("0a 01 a8 c0")},
      {"IPv6", {"2001:db8::1"}, hex("20 01 0d b8 00 00 00 00  00 00 00 00 00 00 00 01")},
      {"Enum8('active' = 1, 'inactive' = 2)", {"active", "inactive", "active"}, hex("01 02 01")},
      {"Enum16('a' = 1, 'b' = 30000)", {"b"}, hex("30 75")},
      {"Decimal(9, 4)", {"123.4567"}, hex("87 d6 12 00")},
      {"Decimal(18, 1)", {"-1.5"}, hex("f1 ff ff ff ff ff ff ff")},
      {"Decimal(38, 4)", {"123.4567"}, hex("87 d6 12 00 00 00 00 00") + u64s({0})},
      {"Nullable(Nothing)", {"\\N", "\\N", "\\N"}, hex("01 01 01 30 30 30")},
      {"FixedString(3)", {"abc", hex("64 65 00")}, hex("61 62 63 64 65 00")},
  });
}

TEST(Examples, Strings) {
  const std::string long_text(300, 'x');
  const std::string dictionary = u64s({1, 0x600, 2}) + hex("00 01 61") + u64s({1}) + hex("01");
  expect_both_ways({
      {"String", {"ab", "", "c"}, hex("02 61 62 00 01 63")},
      {"String", {long_text}, hex("ac 02") + long_text},
      {"String", {"ab", "", "c"}, hex("00 02 61 62 00 01 63"), {.revision = 54491}},
      {"String", {"ab", "", "c"}, hex("00") + u64s({2, 2, 3}) + "abc", {.revision = 54492}},
      {"Array(String)", {"['a','bb']"}, hex("00") + u64s({2, 1, 3}) + "abb", {.revision = 54492}},
      {"LowCardinality(String)", {"a"}, hex("00") + dictionary, {.revision = 54492}},
  });
}

TEST(Examples, Composites) {
  const Lines nested_rows{"[(10,'x'),(20,'y')]", "[(30,'z')]"};
  const std::string nested = u64s({2, 3}) + hex("0a 14 1e") + str("x") + str("y") + str("z");
  expect_both_ways({
      {"Nullable(UInt8)", {"5", "\\N", "9"}, hex("00 01 00 05 00 09")},
      {"Nullable(String)", {"hello", "\\N", "world"}, hex("00 01 00") + str("hello") + str("") + str("world")},
      {"Array(UInt32)",
       {"[10,20,30]", "[]", "[40,50]"},
       u64s({3, 3, 5}) + hex("0a 00 00 00  14 00 00 00  1e 00 00 00  28 00 00 00  32 00 00 00")},
      {"Array(String)", {"['a','bb']", "[]"}, u64s({2, 2}) + str("a") + str("bb")},
      {"Array(Array(UInt32))",
       {"[[1,2]]", "[]", "[[3],[4,5]]"},
       u64s({1, 1, 3, 2, 3, 5}) + hex("01 00 00 00  02 00 00 00  03 00 00 00  04 00 00 00  05 00 00 00")},
      {"Tuple(UInt8, UInt8)", {"(1,4)", "(2,5)", "(3,6)"}, hex("01 02 03 04 05 06")},
      {"Tuple(UInt32, String)", {"(10,'a')", "(20,'bb')"}, hex("0a 00 00 00  14 00 00 00") + str("a") + str("bb")},
      {"Tuple()", {"()", "()"}, hex("30 30")},
      {"Map(UInt8, UInt8)", {"{1:10,2:20}", "{3:30}"}, u64s({2, 3}) + hex("01 02 03 0a 14 1e")},
      {"Map(String, UInt32)", {"{'a':1,'b':2}"}, u64s({2}) + str("a") + str("b") + hex("01 00 00 00  02 00 00 00")},
      {"Nested(a UInt8, b String)", nested_rows, nested},
      {"Array(Tuple(a UInt8, b String))", nested_rows, nested},
      {"LowCardinality(String)",
       {"a", "b", "a", "c", "b"},
       u64s({1, 0x600, 4}) + hex("00 01 61 01 62 01 63") + u64s({5}) + hex("01 02 01 03 02")},
      {"LowCardinality(Nullable(String))",
       {"a", "\\N", "", "b"},
       u64s({1, 0x600, 4}) + hex("00 00 01 61 01 62") + u64s({4}) + hex("02 00 01 03")},
      {"Array(LowCardinality(String))", {"[]", "[]"}, u64s({1, 0, 0})},
      {"QBit(Int8, 3)", {"[1,0,-1]"}, hex("04 04 04 04 04 04 04 05")},
      {"QBit(Int8, 9)", {"[1,0,0,0,0,0,0,0,-128]"}, hex("01 00") + std::string(12, '\0') + hex("00 01")},
      {"QBit(Int8, 16, 8)", {"[1,0,0,0,0,0,0,0,0,-128,0,0,0,0,0,0]"}, hex("00 00 00 00 00 00 00 01") + u64s({2})},
  });
}

TEST(Examples, VariantAndDynamic) {
  const Lines rows{"42", "hi", "\\N"};
  const std::vector<Value> values{std::uint64_t{42}, "hi", std::nullopt};
  const std::string types = varuint(2) + str("String") + str("UInt64");
  const std::string runs = str("hi") + u64s({42});
  const std::string shared = hex("09 04") + u64s({42}) + hex("04 15 02 68 69");
  const EncodeOptions v2{.dynamic_layout = DynamicLayout::v2};
  const EncodeOptions flattened{.dynamic_layout = DynamicLayout::flattened};
  const std::string after_version = types + u64s({0}) + hex("02 01 ff") + runs;
  expect_both_ways({
      {"Variant(String, UInt64)", rows, u64s({0}) + hex("01 00 ff") + runs, {}, values},
      {"Dynamic", rows, u64s({3}) + types + hex("01 00 02") + runs, flattened, values},
      {"Dynamic", rows, u64s({1}) + varuint(2) + after_version, {}, values},
      {"Dynamic", rows, u64s({2}) + after_version, v2, values},
      {"Dynamic", rows, hex("00") + u64s({1}) + varuint(2) + after_version, {.revision = 54472}, values},
      {"Dynamic", rows, hex("00") + u64s({2}) + after_version, {.revision = 54473}, values},
      {"Dynamic(max_types=0)", rows, u64s({2}) + varuint(0) + u64s({0}) + hex("00 00 ff") + shared, v2, values},
      {"Dynamic",
       {"1", "2"},
       u64s({2}) + varuint(2) + str("Int8") + str("UInt8") + u64s({0}) + hex("00 02 01 02"),
       v2,
       {std::int8_t{1}, std::uint8_t{2}}},
      {"Array(Dynamic)", {"[]"}, u64s({2}) + varuint(0) + u64s({0, 0}), v2},
  });
}

TEST(Examples, Json) {
  const Lines rows{R"({"a":42,"b":"hi"})"};
  const EncodeOptions v2{.dynamic_layout = DynamicLayout::v2};
  const EncodeOptions flattened{.dynamic_layout = DynamicLayout::flattened};
  const std::string a_and_no_shared = hex("00") + u64s({42, 0});
  expect_both_ways({
      {"JSON", {R"({"a":1})"}, u64s({1}) + hex("07 7b 22 61 22 3a 31 7d"), {.json_as_string = true}},
      {"JSON",
       {R"({"a":"\/"})"},
       u64s({1}) + str(R"({"a":"\/"})"),
       {.dynamic_layout = DynamicLayout::flattened, .json_as_string = true}},
      {"JSON", rows,
       u64s({3}) + hex("02 01 61 01 62") + u64s({3}) + hex("01") + str("Int64") + u64s({3}) + hex("01") +
           str("String") + hex("00") + u64s({42}) + hex("00 02 68 69"),
       flattened},
      {"JSON", {"{}", "{}"}, u64s({3}) + hex("00"), flattened},
      {"JSON",
       {R"({"a":42})"},
       u64s({0}) + hex("01 01 01 61") + u64s({1}) + hex("01 01") + str("Int64") + u64s({0}) + a_and_no_shared},
      {"JSON",
       {R"({"a":42})"},
       u64s({2}) + hex("01 01 61") + u64s({2}) + hex("01") + str("Int64") + u64s({0}) + a_and_no_shared,
       v2},
      {"JSON(max_dynamic_paths=0)", rows,
       u64s({2}) + hex("00") + u64s({2}) + str("a") + str("b") + hex("09 0a") + u64s({42}) + hex("04 15 02 68 69"), v2},
      {"JSON(a UInt8, b String)", rows, u64s({2}) + hex("00 2a") + str("hi") + u64s({0}), v2},
      {"Nullable(JSON)", {"\\N"}, u64s({2}) + hex("00 01") + u64s({0}), v2},
  });
}

TEST(Examples, Kinds) {
  constexpr Kinds sparse{.sparse = true};
  constexpr Kinds replicated{.replicated = true};
  expect_both_ways({
      {"UInt8", {"0", "0", "7", "0"}, hex("01 01 02") + last_run(1) + hex("07"), with_kinds({{"c", sparse}})},
      {"String", {"", ""}, hex("01 01") + last_run(2), with_kinds({{"c", sparse}})},
      {"Nullable(UInt8)", {"\\N", "0"}, hex("01 01 01") + last_run(0) + hex("00"), with_kinds({{"c", sparse}})},
      {"String", {"a", "b", "a"}, hex("01 04  03 01 00 01 00  02 01 61 01 62"), with_kinds({{"c", replicated}})},
      {"UInt8",
       {"0", "7", "0"},
       hex("01 05 03 00 01 03  03 01 00 01 00  02 01") + last_run(0) + hex("07"),
       with_kinds({{"c", {.sparse = true, .replicated = true}}})},
      {"Tuple(UInt8, UInt8, UInt8)",
       {"(0,5,6)", "(0,5,6)"},
       hex("01 04 01 01 00  02 01 00 00 01") + last_run(1) + hex("00") + last_run(0) + hex("05 06"),
       with_kinds({{"c", replicated}, {"c.1", sparse}, {"c.2", sparse}})},
      {"Point", {"(0,0)"}, hex("01 00 01 00") + last_run(1) + u64s({0}), with_kinds({{"c.1", sparse}})},
      {"UInt64", {"0", "0"}, hex("01 01") + last_run(2), {.revision = 54465, .choose_sparse = true}},
      {"UInt64", {"0", "0"}, hex("00") + u64s({0, 0}), {.revision = 54464, .choose_sparse = true}},
      {"UInt64", {"0", "1"}, hex("00") + u64s({0, 1}), {.revision = 54465, .choose_sparse = true}},
      {"Nullable(UInt64)", {"\\N", "\\N"}, hex("01 01") + last_run(2), {.revision = 54483, .choose_sparse = true}},
      {"Nullable(UInt64)", {"\\N", "\\N"}, hex("00 01 01") + u64s({0, 0}), {.revision = 54482, .choose_sparse = true}},
  });
}

TEST(Examples, DetachedStacksAndTheirBlob) {
  const Block block = Example{"UInt8", {"0", "7"}, {}}.build();
  const std::string runs = hex("01") + last_run(0) + hex("07");
  const std::string indexes = hex("02 01 00 01 02");
  const std::vector<std::tuple<Kinds, std::string, std::string>> stacks{
      {{false, false, true}, hex("01 02"), hex("00 07")},
      {{true, false, true}, hex("01 03"), runs},
      {{false, true, true}, hex("01 05 03 00 03 02"), indexes + hex("00 07")},
      {{true, true, true}, hex("01 05 04 00 01 03 02"), indexes + runs},
  };
  for (const auto& [kinds, stack, plain] : stacks) {
    const std::string body = stack + str(framed(plain, Compression::lz4));
    expect_both_ways({{"UInt8", {"0", "7"}, body, with_kinds({{"c", kinds}})}});
    const std::string two_frames = framed(plain.substr(0, 1)) + framed(plain.substr(1), Compression::zstd);
    expect_read({"UInt8", {"0", "7"}, stack + str(two_frames), {.revision = 54488}});
  }
}

TEST(Examples, WhatOthersMayWriteIsRead) {
  const std::vector<Example> examples{
      // COMPACT discriminators: a granule of one repeated, then a plain one.
      {"Variant(String, UInt8)", {"1", "2", "a", "\\N"}, u64s({1}) + hex("02 01 01  02 00 00 ff  01 61  01 02")},
      {"Nullable(UInt8)", {"\\N", "\\N"}, hex("01 02 06 06")},
      {"Nullable(Nothing)", {"\\N"}, hex("00 7f")},
      {"String", {"a"}, hex("81 80 00 61")},
      {"LowCardinality(String)", {"a"}, u64s({1, 0x203, 2}) + hex("01 61 01 61") + u64s({1, 1})},
      {"String", {"b", "a"}, hex("01 04 02 08") + u64s({2, 0}) + hex("03 01 61 01 61 01 62"), {.revision = 54482}},
      {"Dynamic", {"7"}, u64s({1}) + hex("20 02") + str("UInt8") + str("Int8") + u64s({0}) + hex("02 07")},
      {"Dynamic", {"7"}, u64s({3}) + hex("02") + str("UInt8") + str("String") + hex("00 07")},
      {"Array(UInt8)", {"[]", "[7]"}, hex("01 01 01") + last_run(0) + u64s({1}) + hex("07"), {.revision = 54465}},
  };
  for (const Example& example : examples) {
    SCOPED_TRACE(example.type);
    expect_read(example);
  }
}

TEST(Examples, TheSparseFillerIsZeroEvenWhereTheEnumHasNone) {
  const std::string bytes = one_column("Enum8('a' = 1)", 2, hex("01 01") + last_run(2), 54465);
  EXPECT_EQ(decode({bytes}, {.revision = 54465}).at(0).column(0).bytes(), hex("00 00"));
}

TEST(Examples, FlattenedDiscriminatorsWidenAt256Types) {
  for (const std::size_t count : {255, 256}) {
    Example example{"Dynamic", {}, u64s({3}) + varuint(count), {.dynamic_layout = DynamicLayout::flattened}};
    std::string discriminators;
    for (std::size_t i = 0; i <= count; ++i) {
      discriminators += u64s({i}).substr(0, count == 255 ? 1 : 2);
      const std::string type = "Enum16('a' = " + std::to_string(1000 + i) + ")";
      if (i < count) example.body += str(type);
      example.values.push_back(i < count ? Value("a").to(Type::parse(type)) : Value());
      example.rows.emplace_back(i < count ? "a" : "\\N");
    }
    example.body += discriminators;
    for (std::size_t i = 0; i < count; ++i) example.body += u64s({1000 + i}).substr(0, 2);
    EXPECT_EQ(texts_of(decode({example.bytes()}).at(0).column(0)), example.rows);
    EXPECT_EQ(Encoder(example.options).encode(example.build()), example.bytes());
  }
}

TEST(Examples, Blocks) {
  BlockBuilder builder(Schema::parse("`1` UInt8"));
  builder.append_row({1});
  const Block one = builder.finish();
  const std::string info = hex("01 00 02 ff ff ff ff 00");
  const std::string column = hex("01 31 05") + "UInt8";
  const std::vector<std::tuple<std::uint64_t, Block, std::string>> blocks{
      {54479, Block(), info + hex("00 00")},
      {54480, Block(), hex("01 00 02 ff ff ff ff 03 00 00  00 00")},
      {54454, Block::empty(one.schema()), info + hex("01 00") + column + hex("00")},
      {54454, one, info + hex("01 01") + column + hex("00 01")},
      {54453, one, info + hex("01 01") + column + hex("01")},
      {0, one, hex("01 01") + column + hex("01")},
      {54480, Block({}, {}, {true, 5, {7, -2}}),
       hex("01 01  02 05 00 00 00  03 02 07 00 00 00 fe ff ff ff  00  00 00")},
  };
  for (const auto& [revision, block, bytes] : blocks) {
    SCOPED_TRACE(revision);
    EXPECT_EQ(Encoder({.revision = revision}).encode(block), bytes);
    for (const Chunks& chunks : every_split(bytes)) {
      const Block read = decode(chunks, {.revision = revision}).at(0);
      EXPECT_TRUE(read.schema() == block.schema() && read.info() == block.info());
      ASSERT_EQ(read.rows(), block.rows());
      EXPECT_TRUE(read.rows() == 0 || read.column(0).at(0) == Value(std::uint8_t{1}));
    }
  }
}

TEST(Examples, BinaryTypesInTheHeaderAndInADynamic) {
  const Example example{"Dynamic", {"hi"}, {}, {}, {"hi"}};
  const std::string bytes = hex("01 01 01 63 2b 20") + u64s({1}) + hex("01 01 15") + u64s({0}) + hex("01") + str("hi");
  EXPECT_EQ(Encoder({.binary_types = true, .server_version = "26.7"}).encode(example.build()), bytes);
  EXPECT_EQ(texts_of(decode({bytes}, {.binary_types = true}).at(0).column(0)), example.rows);
}

// The bytes are those of 24.5, 24.8 and 25.8.
TEST(Examples, VariantAndDynamicFollowTheServersVersion) {
  const std::string values = hex("00") + str("hi");
  const std::string listed = str("String") + u64s({0}) + hex("01") + str("hi");
  const std::vector<std::tuple<std::string, std::string, std::string>> layouts{
      {"24.5.1.1", "Variant(String, UInt8)", values},
      {"24.8", "Variant(String, UInt8)", u64s({0}) + values},
      {"24.5", "Dynamic", u64s({1}) + str("Variant(String)") + values},
      {"24.8", "Dynamic", u64s({1}) + hex("20 01") + listed},
      {"25.8", "Dynamic", u64s({1}) + hex("01 01") + listed},
  };
  for (const auto& [version, type, body] : layouts) {
    SCOPED_TRACE(testing::Message() << type << " of " << version);
    const std::string bytes = one_column(type, 1, body);
    BlockBuilder builder(Schema::parse("c " + type));
    builder.append_row({"hi"});
    EXPECT_EQ(Encoder({.server_version = version}).encode(builder.finish()), bytes);
    for (const Chunks& chunks : every_split(bytes)) {
      EXPECT_EQ(texts_of(decode(chunks, {.server_version = version}).at(0).column(0)), Lines{"hi"});
    }
  }
}

TEST(Examples, AnObjectComesAsATupleAndGoesAsText) {
  const std::string tuple = one_column("Object('json')", 1, hex("00") + str("Tuple(a Int8)") + hex("01"));
  const std::string text = one_column("Object('json')", 1, hex("01") + str(R"({"a":1})"));
  for (const std::string& bytes : {tuple, text}) {
    for (const Chunks& chunks : every_split(bytes)) EXPECT_EQ(Encoder().encode(decode(chunks).at(0)), text);
  }
}

TEST(Examples, BuffersHasSizesAndNeverStringOffsets) {
  BlockBuilder builder(Schema::parse("n UInt8, s String"));
  builder.append_row({7, "ab"});
  const Block block = builder.finish();
  const std::string bytes = u64s({2, 1, 1}) + hex("07") + u64s({3}) + str("ab");
  for (const std::uint64_t revision : {0, 54492}) {
    EXPECT_EQ(Encoder({.revision = revision, .buffers = true}).encode(block), bytes);
    for (const Chunks& chunks : every_split(bytes)) {
      const Block read = decode(chunks, {.revision = revision, .buffers_schema = block.schema()}).at(0);
      EXPECT_EQ(texts_of(read.column("n")), Lines{"7"});
      EXPECT_EQ(texts_of(read.column("s")), Lines{"ab"});
    }
  }
}

TEST(Examples, OldRevisionsLoseLowCardinalityAndTheZone) {
  const std::vector<std::tuple<std::string, std::uint64_t, std::string>> announced{
      {"Array(LowCardinality(String))", 0, "Array(LowCardinality(String))"},
      {"Array(LowCardinality(String))", 54404, "Array(String)"},
      {"Array(LowCardinality(String))", 54405, "Array(LowCardinality(String))"},
      {"DateTime('UTC')", 0, "DateTime"},
      {"DateTime('UTC')", 54336, "DateTime"},
      {"Nullable(DateTime('UTC'))", 54336, "Nullable(DateTime('UTC'))"},
      {"DateTime64(3, 'UTC')", 54336, "DateTime64(3, 'UTC')"},
  };
  for (const auto& [type, revision, name] : announced) {
    const Block header = Block::empty(Schema::parse("c " + type));
    EXPECT_EQ(Encoder({.revision = revision}).encode(header), one_column(name, 0, "", revision));
  }
}

}  // namespace
}  // namespace colwire::test
