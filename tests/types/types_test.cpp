// Expected names and bytes are those of ClickHouse 26.7, unless a test says otherwise.

#include <colwire/schema.hpp>
#include <colwire/type.hpp>

#include <gtest/gtest.h>

#include "support/bytes.hpp"
#include "types/binary_type.hpp"
#include "types/type_parser.hpp"

namespace colwire::test {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

Type from_binary(const std::string& bytes, const Limits& limits = {}) {
  Cursor in(bytes);
  Type type = read_binary_type(in, limits);
  EXPECT_TRUE(in.at_end());
  return type;
}

std::string to_binary(const Type& type) {
  Buffer out;
  write_binary_type(type, out);
  return std::string(out.view());
}

TEST(TypeName, IsTheOneThatAServerWrites) {
  const Pairs spellings{
      {"Array ( /* a */ Nullable(UInt8()) )", "Array(Nullable(UInt8))"},
      {"Array(/* a /* b */ c */ UInt8 // d\n) # e", "Array(UInt8)"},
      {"bigint", "Int64"},
      {"INT UNSIGNED", "UInt32"},
      {"TINYINT SIGNED(5)", "Int8"},
      {"double precision", "Float64"},
      {"VARCHAR(10)", "String"},
      {"BINARY(3)", "FixedString(3)"},
      {"Decimal", "Decimal(10, 0)"},
      {"numeric(5)", "Decimal(5, 0)"},
      {"Decimal128(4)", "Decimal(38, 4)"},
      {"DateTime64", "DateTime64(3)"},
      {"DateTime(3)", "DateTime64(3)"},
      {"DateTime(0, 'UTC')", "DateTime('UTC')"},
      {"DateTime32", "DateTime"},
      {"DateTime('Fixed/UTC+05:30:00')", "DateTime('Fixed/UTC+05:30:00')"},
      {"Time64", "Time64(3)"},
      {"Enum('a', 'b')", "Enum8('a' = 1, 'b' = 2)"},
      {"Enum('a' = 127, 'b')", "Enum16('a' = 127, 'b' = 128)"},
      {"Enum8('' = 1, ',)=' = -1)", "Enum8(',)=' = -1, '' = 1)"},
      {R"x(Enum8('it''s\x41\n\0\\' = 1))x", R"x(Enum8('it\'sA\n\0\\' = 1))x"},
      {R"x(Enum8('\z\/\N' = 1))x", R"x(Enum8('\\z/' = 1))x"},
      {"Tuple", "Tuple()"},
      {"Tuple(String String,)", "Tuple(String String)"},
      {R"x(Tuple("select" UInt8, `a``b` UInt8, 1a UInt8, a$b UInt8, `key` UInt8))x",
       R"x(Tuple(`select` UInt8, `a\`b` UInt8, `1a` UInt8, `a$b` UInt8, key UInt8))x"},
      {"Nullable(Tuple(Point))", "Nullable(Tuple(Point))"},
      {"Nested(a LowCardinality(UUID))", "Nested(a LowCardinality(UUID))"},
      {"Map(LowCardinality(String), Geometry)", "Map(LowCardinality(String), Geometry)"},
      {"Variant(Int8, IPv4, Nothing, Int8)", "Variant(IPv4, Int8)"},
      {"Variant(AggregateFunction(sum, UInt8), AggregateFunction(count))",
       "Variant(AggregateFunction(count), AggregateFunction(sum, UInt8))"},
      {"Dynamic(max_types = 32)", "Dynamic"},
      {"JSON(max_dynamic_paths=1024)", "JSON"},
      {"JSON(SKIP REGEXP 'r', SKIP z, b.c UInt8, max_dynamic_paths=1, a Date, max_dynamic_types=2)",
       "JSON(max_dynamic_types=2, max_dynamic_paths=1, a Date, `b.c` UInt8, SKIP z, SKIP REGEXP 'r')"},
      {"JSON(`skip` UInt8, max_dynamic_paths UInt8)", "JSON(max_dynamic_paths UInt8, `skip` UInt8)"},
      {"JSON(SKIP `regexp`, SKIP `skip`)", "JSON(SKIP regexp, SKIP skip)"},
      {"QBit(Float32, 16, 16)", "QBit(Float32, 16)"},
      {"AggregateFunction(count())", "AggregateFunction(count)"},
      {"AggregateFunction(0, sumMap, Array(UInt8), Array(UInt8))",
       "AggregateFunction(sumMap, Array(UInt8), Array(UInt8))"},
      {"AggregateFunction(quantiles(.25, 1.0, 1e-7), UInt8)", "AggregateFunction(quantiles(0.25, 1., 1e-7), UInt8)"},
      {"SimpleAggregateFunction(any, AggregateFunction(count))",
       "SimpleAggregateFunction(any, AggregateFunction(count))"},
      {R"(Enum8('\xff\a\e' = 1))", "Enum8('\xff\a\x1b' = 1)"},
  };
  for (const auto& [text, name] : spellings) {
    EXPECT_EQ(Type::parse(text).name(), name);
    EXPECT_EQ(Type::parse(name).name(), name);
    EXPECT_EQ(from_binary(to_binary(Type::parse(text))).name(), name);
  }
}

TEST(TypeName, IsRefusedWithItsCause) {
  const Pairs faults{
      {"", "expected a type at character 1"},
      {"uint8", "did you mean UInt8?"},
      {"UInt8 x", "expected the end of the type at character 7"},
      {"Array(UInt8", "found the end"},
      {"Enum8('a", "closing quote"},
      {"Enum8()", "at least one item"},
      {"Enum8('a' = 1, 'a' = 2)", "appears twice"},
      {"Enum8('a' = 1, 'b' = 1)", "appears twice"},
      {"Enum8('a' = 128)", "from -128 to 127"},
      {"Enum16('a' = 32768)", "16 bits"},
      {"Decimal(77, 0)", "from 1 to 76"},
      {"Decimal(5, 6)", "from 0 to 5"},
      {"DateTime64(10)", "from 0 to 9"},
      {"FixedString(0)", "FixedString size"},
      {"FixedString(18446744073709551617)", "a whole number"},
      {"Tuple(a UInt8, UInt8)", "all of its elements or none"},
      {"Tuple(a UInt8, a UInt8)", "appears twice"},
      {"Tuple(null UInt8)", "cannot be called"},
      {"Nullable(Array(UInt8))", "in Nullable"},
      {"Nullable(LowCardinality(String))", "in Nullable"},
      {"Nullable(Dynamic)", "in Nullable"},
      {"Nullable(AggregateFunction(count))", "in Nullable"},
      {"LowCardinality(Decimal(9, 2))", "in LowCardinality"},
      {"LowCardinality(Nullable(DateTime64(3)))", "in LowCardinality"},
      {"Map(LowCardinality(Nullable(String)), UInt8)", "as a Map key"},
      {"Variant(Nullable(UInt8))", "in Variant"},
      {"Variant(Nothing)", "from 1 to 255"},
      {"Dynamic(max_types=255)", "from 0 to 254"},
      {"JSON(a UInt8, a String)", "appears twice"},
      {"QBit(UInt8, 8)", "in QBit"},
      {"QBit(Float32, 16, 4)", "stride"},
  };
  for (const auto& fault : faults) {
    const Error error = error_from([&] { Type::parse(fault.first); });
    EXPECT_TRUE(mentions(error, fault.second)) << fault.first << ": " << error.what();
  }
}

TEST(Type, TellsItsParts) {
  const Type map = Type::parse("Map(Enum16('b' = -300, 'a' = 7), Nullable(Decimal(20, 3)))");
  EXPECT_EQ(map.layout(), Layout::array);
  EXPECT_EQ(map.child(0).child_names()[1], "values");
  const Type& key = map.child(0).child(0);
  EXPECT_EQ(key.stored_as(), TypeKind::int16);
  EXPECT_EQ(key.enum_label(-300), "b");
  EXPECT_EQ(key.enum_label(65536 + 7), std::nullopt);
  EXPECT_EQ(key.enum_value("a"), 7);
  EXPECT_EQ(key.enum_value("c"), std::nullopt);
  const Type& value = map.child(0).child(1);
  EXPECT_TRUE(value.admits_null());
  EXPECT_EQ(value.child(0).stored_as(), TypeKind::int128);
  EXPECT_EQ(value.child(0).scale(), 3U);
  EXPECT_EQ(Type::parse("SimpleAggregateFunction(max, DateTime('UTC'))").timezone(), "UTC");
  EXPECT_EQ(Type::parse("Geometry").child(3).name(), "Point");
}

// ClickHouse 26.9 writes the first two, with discriminators in the order as written.
TEST(Variant, InAStreamKeepsAnOrderThatDependsOnTheServer) {
  const std::string states = "Variant(AggregateFunction(sumMap, Array(UInt8), Array(UInt8)), AggregateFunction(count))";
  EXPECT_EQ(parse_announced_type(states, {}).name(), states);
  EXPECT_EQ(from_binary(to_binary(parse_announced_type(states, {}))).name(), states);
  EXPECT_EQ(parse_announced_type("Variant(Tuple(`top` UInt8), Tuple(a UInt8))", {}).child(1).name(), "Tuple(a UInt8)");
  EXPECT_EQ(parse_announced_type("Variant(String, Map(Int8, Int8))", {}).child(1).name(), "String");
  EXPECT_EQ(parse_announced_type("Variant(String, AggregateFunction(count))", {}).child(1).name(), "String");
}

TEST(Schema, ReadsAStructure) {
  const Schema schema = Schema::parse(R"(id UInt64, "user name" Nullable(text), n.a Array(Int8),)");
  EXPECT_EQ(schema.to_string(), "id UInt64, `user name` Nullable(String), `n.a` Array(Int8)");
  EXPECT_EQ(schema.index_of("n.a"), 2U);
  EXPECT_TRUE(mentions(error_from([&] { schema.index_of("x"); }), R"(the columns are "id", "user name")"));
}

const Pairs encodings{
    {"Tuple(Nothing, UInt8, UInt16, UInt32, UInt64, UInt128, UInt256, Int8, Int16, Int32, Int64, Int128, Int256)",
     "1f 0d 00 01 02 03 04 05 06 07 08 09 0a 0b 0c"},
    {"Tuple(Float32, Float64, BFloat16, Date, Date32, DateTime, Time, String, UUID, IPv4, IPv6, Bool)",
     "1f 0c 0d 0e 31 0f 10 11 32 15 1d 28 29 2d"},
    {"Tuple(DateTime('UTC'), DateTime64(3), DateTime64(9, 'UTC'), Time64(6), IntervalNanosecond, IntervalYear)",
     "1f 06 12 03 55 54 43 13 03 14 09 03 55 54 43 34 06 22 00 22 0a"},
    {"Tuple(Decimal(9, 2), Decimal(10, 0), Decimal(38, 38), Decimal(39, 1), FixedString(300))",
     "1f 05 19 09 02 1a 0a 00 1b 26 26 1c 27 01 16 ac 02"},
    {"Tuple(a Enum8('x' = -1, 'y' = 2), `b c` Enum16('z' = -300))",
     "20 02 01 61 17 02 01 78 ff 01 79 02 03 62 20 63 18 01 01 7a d4 fe"},
    {"Map(LowCardinality(String), Array(Nullable(UInt8)))", "27 26 15 1e 23 01"},
    {"Nested(a Point, b Tuple())", "2f 02 01 61 2c 05 50 6f 69 6e 74 01 62 1f 00"},
    {"Variant(IPv4, Int8, Ring)", "2a 03 28 07 2c 04 52 69 6e 67"},
    {"Tuple(Dynamic, Dynamic(max_types=3), JSON)", "1f 03 2b 20 2b 03 30 00 80 08 20 00 00 00"},
    {"JSON(max_dynamic_types=2, max_dynamic_paths=300, `a.b` UInt8, SKIP c, SKIP REGEXP 'd')",
     "30 00 ac 02 02 01 03 61 2e 62 01 01 01 63 01 01 64"},
    {"Tuple(QBit(Float32, 8), QBit(BFloat16, 16, 8))", "1f 02 36 0d 08 37 31 10 08"},
    {"AggregateFunction(count)", "25 00 05 63 6f 75 6e 74 00 00"},
    {"AggregateFunction(quantiles(0.5, 1.), UInt8)",
     "25 00 09 71 75 61 6e 74 69 6c 65 73 02 07 00 00 00 00 00 00 e0 3f 07 00 00 00 00 00 00 f0 3f 01 01"},
    {"AggregateFunction(1, sumMapFiltered([1, -2]), Array(Int8), Array(UInt8))",
     "25 01 0e 73 75 6d 4d 61 70 46 69 6c 74 65 72 65 64 01 0d 02 01 01 02 03 02 1e 07 1e 01"},
    {R"(AggregateFunction(groupConcat('\''), String))", "25 00 0b 67 72 6f 75 70 43 6f 6e 63 61 74 01 0c 01 27 01 15"},
    {"SimpleAggregateFunction(groupUniqArrayArray(300), Array(UInt8))",
     "2e 13 67 72 6f 75 70 55 6e 69 71 41 72 72 61 79 41 72 72 61 79 01 01 ac 02 01 1e 01"},
};

TEST(BinaryType, IsWrittenAsAServerWritesIt) {
  for (const auto& [name, digits] : encodings) EXPECT_EQ(to_binary(Type::parse(name)), hex(digits)) << name;
}

TEST(BinaryType, IsReadInAnyChunking) {
  const Limits limits;
  for (const auto& [name, digits] : encodings) {
    for (const Chunks& chunks : every_split(hex(digits))) {
      Input in;
      Task<Type> task = read_binary_type(in, limits);
      for (const std::string& chunk : chunks) {
        ASSERT_FALSE(task.done()) << name;
        in.feed(chunk);
        in.resume();
      }
      EXPECT_EQ(complete(std::move(task), "a type").name(), name);
    }
  }
}

// The tags are those of ClickHouse's src/Common/FieldBinaryEncoding.cpp.
TEST(BinaryType, HasParametersOfEveryKind) {
  const auto with = [](const std::string& digits) { return hex("25 00 01 66 01 " + digits + " 00"); };
  const Pairs parameters{
      {"NULL", "00"},
      {"true", "13 01"},
      {"-9223372036854775808", "02 ff ff ff ff ff ff ff ff ff 01"},
      {"(1, ['a'])", "0e 02 01 01 0d 01 0c 01 61"},
      {"'-1.5'::Decimal32(1)", "08 01 f1 ff ff ff"},
      {"'3'::UInt128", "03 03" + repeated(" 00", 15)},
  };
  for (const auto& [text, digits] : parameters) {
    const Type type = Type::parse("AggregateFunction(f(" + text + "))");
    EXPECT_EQ(type.name(), "AggregateFunction(f(" + text + "))");
    EXPECT_EQ(to_binary(type), with(digits)) << text;
    EXPECT_EQ(from_binary(with(digits)).name(), "AggregateFunction(f(" + text.substr(0, text.find("::")) + "))");
  }
  EXPECT_EQ(from_binary(with("10 04 03 02 01")).name(), "AggregateFunction(f('1.2.3.4'))");
}

TEST(BinaryType, IsRefusedWithItsCause) {
  const Pairs faults{
      {"33", "found the tag 0x33"},
      {"19 0a 00", "wrong width"},
      {"22 0b", "Interval unit"},
      {"23 1e 01", "in Nullable"},
      {"2c 01 78", "unknown type"},
      {"30 01", "version 0"},
      {"25 00 01 28 00 00", "expected an aggregate function"},
      {"25 00 01 66 01 16", "expected a function parameter"},
      {"2e 01 66 00 00", "expected one type"},
      {"1f ff ff ff ff ff ff ff ff 7f 01", "the bytes end"},
  };
  for (const auto& fault : faults) {
    const Error error = error_from([&] { from_binary(hex(fault.first)); });
    EXPECT_TRUE(mentions(error, fault.second)) << fault.first << ": " << error.what();
  }
}

TEST(Limits, BoundTheDepthOfBothSpellingsAlike) {
  const Limits limits{.max_depth = 5};
  for (const auto& level : Pairs{{"Array(", "1e "}, {"Tuple(", "1f 01 "}}) {
    const auto text = [&](int n) { return Type::parse(repeated(level.first, n) + "UInt8" + repeated(")", n), limits); };
    const auto binary = [&](int n) { return from_binary(hex(repeated(level.second, n) + "01"), limits); };
    EXPECT_EQ(text(4).name(), binary(4).name());
    EXPECT_TRUE(mentions(error_from([&] { text(5); }), "max_depth"));
    EXPECT_TRUE(mentions(error_from([&] { binary(5); }), "max_depth"));
  }
}

TEST(Limits, StopEndlessParameters) {
  for (const char* opening : {"[", "1::AggregateFunction(f("}) {
    EXPECT_TRUE(
        mentions(error_from([&] { Type::parse("AggregateFunction(f(" + repeated(opening, 50'000)); }), "max_depth"));
  }
  const std::string start = hex("25 00 01 66 01");
  EXPECT_TRUE(mentions(error_from([&] { from_binary(start + repeated("\x0d\x01", 50'000)); }), "max_depth"));
  const std::string nulls = start + "\x0d" + varuint(1000) + std::string(1001, '\0');
  EXPECT_TRUE(mentions(error_from([&] { from_binary(nulls, {.max_type_bytes = 100}); }), "max_type_bytes"));
}

TEST(Limits, BoundTheSizeOfAType) {
  const Limits limits{.max_type_bytes = 100};
  EXPECT_TRUE(
      mentions(error_from([&] { Type::parse("Tuple(" + repeated("Int8,", 20) + ")", limits); }), "max_type_bytes"));
  EXPECT_TRUE(mentions(error_from([&] { from_binary("\x1f" + varuint(200) + repeated("\x01", 200), limits); }),
                       "max_type_bytes"));
  EXPECT_TRUE(mentions(error_from([&] { from_binary("\x12" + varuint(1ULL << 40), limits); }), "max_type_bytes"));
}

}  // namespace
}  // namespace colwire::test
