// `column<T>()` and `as<T>()`.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "structs/rows.hpp"

namespace colwire::test {
namespace {

/// The RowBinary of `value` in a column of `type`, or "refused".
template <typename T, typename U>
std::string appended(const std::string& type, const U& value) {
  BlockBuilder builder(Schema::parse("c " + type));
  builder.reserve(1);  // Or else no value would take the short way.
  Appender<T> column = builder.column<T>("c");
  try {
    column.append(value);
  } catch (const Error& error) {
    EXPECT_EQ(error.location().column, "c");
    EXPECT_EQ(builder.bytes(), 0U);
    return "refused";
  }
  return row_binary(builder.finish().column(0));
}

TEST(Appender, KeepsAllBitsOfAnInt128) {
  const std::string two_to_100 = u64s({0, std::uint64_t{1} << 36});
  EXPECT_EQ(appended<Int128>("Int128", Wide{1} << 100), two_to_100);
  EXPECT_EQ(appended<Wide>("Int128", Wide{1} << 100), two_to_100);
  EXPECT_EQ(appended<Int256>("Int256", Wide{-2}), hex("fe") + repeated("\xff", 31));
  EXPECT_EQ(appended<UInt256>("UInt256", ~UnsignedWide{0}), repeated("\xff", 16) + u64s({0, 0}));
  EXPECT_EQ(appended<Int128>("Int128", ~UnsignedWide{0}), "refused");
  EXPECT_EQ(appended<std::int64_t>("Int64", Wide{1} << 100), "refused");
  EXPECT_EQ(to_string(Int128(Wide{1} << 100)), "1267650600228229401496703205376");
}

TEST(Appender, RefusesANegativeNumberForAnyUnsignedType) {
  EXPECT_EQ(appended<UInt128>("UInt128", -1), "refused");
  EXPECT_EQ(appended<UInt256>("UInt256", Int256(-1)), "refused");
  EXPECT_EQ(appended<std::uint64_t>("UInt64", -1), "refused");
  EXPECT_EQ(appended<std::int64_t>("UInt64", std::int64_t{-1}), "refused");
  EXPECT_EQ(appended<UInt128>("UInt128", 1), u64s({1, 0}));
}

TEST(Appender, RoundsOnlyAFractionIntoAFloat) {
  EXPECT_EQ(appended<float>("Float32", 0.1), hex("cd cc cc 3d"));
  EXPECT_EQ(appended<float>("Float32", HUGE_VAL), hex("00 00 80 7f"));
  EXPECT_EQ(appended<float>("Float32", 1e300), "refused");
  EXPECT_EQ(appended<double>("Float32", 1e300), "refused");
  EXPECT_EQ(appended<double>("Float64", std::numeric_limits<long double>::max()), "refused");
  EXPECT_EQ(appended<float>("Float32", 16'777'216), hex("00 00 80 4b"));
  EXPECT_EQ(appended<float>("Float32", 16'777'217), "refused");
  EXPECT_EQ(appended<float>("BFloat16", 1.5F), hex("c0 3f"));
  EXPECT_EQ(appended<std::uint8_t>("UInt8", 2.0), hex("02"));
  EXPECT_EQ(appended<std::uint8_t>("UInt8", 2.5), "refused");
  EXPECT_EQ(appended<std::uint8_t>("UInt8", 2.5L), "refused");
}

TEST(Appender, ChecksTheNumberBehindAnEnumOrAnAtomic) {
  enum Status { ok = 200, moved = 300 };
  EXPECT_EQ(appended<std::uint8_t>("UInt8", ok), hex("c8"));
  EXPECT_EQ(appended<std::uint8_t>("UInt8", moved), "refused");
  EXPECT_EQ(appended<std::uint8_t>("UInt8", std::atomic<int>(200)), hex("c8"));
  EXPECT_EQ(appended<std::uint8_t>("UInt8", std::atomic<int>(300)), "refused");
  EXPECT_EQ(appended<bool>("Bool", std::atomic<bool>(true)), hex("01"));
  EXPECT_EQ(appended<bool>("Bool", 2), "refused");
  EXPECT_EQ(appended<List<std::uint8_t>>("Array(UInt8)", std::vector{ok, moved}), "refused");
}

TEST(Appender, RefusesAStoredNumberThatTheTypeCannotShow) {
  EXPECT_EQ(appended<std::int32_t>("Decimal(5, 2)", -99'999), hex("61 79 fe ff"));
  EXPECT_EQ(appended<std::int32_t>("Decimal(5, 2)", 100'000), "refused");
  EXPECT_EQ(appended<std::int32_t>("Decimal(5, 2)", 2e9), "refused");
  EXPECT_EQ(appended<List<std::int32_t>>("Array(Decimal(5, 2))", std::vector{1, 2'000'000'000}), "refused");
  EXPECT_EQ(appended<std::int64_t>("DateTime64(3)", 1'700'000'000'000'000'000), "refused");
  EXPECT_EQ(appended<std::int64_t>("DateTime64(0)", 253'402'300'799), u64s({253'402'300'799}));  // The last second.
  EXPECT_EQ(appended<std::int64_t>("DateTime64(0)", 253'402'300'800), "refused");
  // This type shows the largest number, but not the least.
  EXPECT_EQ(appended<List<std::int64_t>>("Array(DateTime64(8))", std::vector{INT64_MIN}), "refused");
  EXPECT_EQ(appended<std::uint8_t>("Bool", std::uint8_t{2}), "refused");

  Int256 two_to_192;
  two_to_192.limbs[3] = 1;
  EXPECT_EQ(appended<Int256>("Decimal(76, 2)", two_to_192), u64s({0, 0, 0, 1}));
  EXPECT_EQ(appended<Int256>("Decimal(50, 2)", two_to_192), "refused");
}

TEST(Appender, TakesOnlyTheNumbersOfAnEnum) {
  const std::string type = "Enum16('a' = -300, 'b' = 2, 'c' = 4)";
  EXPECT_EQ(appended<std::int16_t>(type, -300), hex("d4 fe"));
  EXPECT_EQ(appended<std::int16_t>(type, 4), hex("04 00"));
  EXPECT_EQ(appended<std::int16_t>(type, std::int16_t{3}), "refused");
  for (const int number : {-301, 0, 3, 5, 65'540}) EXPECT_EQ(appended<std::int16_t>(type, number), "refused") << number;
}

TEST(Appender, RefusesANullPointerAsText) {
  const char* const none = nullptr;
  EXPECT_EQ(appended<std::string_view>("String", none), "refused");
  EXPECT_EQ(appended<std::string_view>("String", nullptr), "refused");
  EXPECT_EQ(appended<List<std::string_view>>("Array(String)", std::vector{"a", none}), "refused");
  EXPECT_EQ(appended<Value>("String", none), "refused");
  EXPECT_EQ(appended<std::string_view>("String", "ab"), str("ab"));
}

TEST(Appender, LeavesADefaultUnderANull) {
  BlockBuilder builder(Schema::parse("n Nullable(Int16), s Nullable(String), e Nullable(Enum8('a' = 7))"));
  builder.column<std::optional<std::int16_t>>("n").extend(std::vector<std::optional<int>>{-1, std::nullopt, -1});
  builder.column<std::optional<std::string_view>>("s").extend(std::vector<std::optional<std::string>>{"a", {}, "b"});
  builder.column<std::optional<std::int8_t>>("e").extend(std::vector<std::optional<int>>{7, std::nullopt, 7});
  const Block block = builder.finish();
  EXPECT_EQ(block.column("n").child(0).bytes(), hex("ff ff 00 00 ff ff"));
  EXPECT_EQ(row_binary(block.column("s")), hex("00 01 61 01 00 01 62"));
  EXPECT_EQ(block.column("e").child(0).bytes(), hex("07 07 07"));
}

TEST(Appender, CopiesStringsAndArraysOfEverySize) {
  BlockBuilder builder(Schema::parse("s String, maybe Nullable(String), a Array(UInt8), gaps Array(Nullable(UInt8))"));
  auto strings = builder.column<std::string_view>("s");
  auto maybes = builder.column<std::optional<std::string_view>>("maybe");
  auto arrays = builder.column<List<std::uint8_t>>("a");
  auto gaps = builder.column<List<std::uint8_t>>("gaps");
  std::string expected;
  std::string expected_maybes;
  std::string expected_gaps;
  for (std::string text; text.size() < 100; text += static_cast<char>(text.size() + 1)) {
    const std::vector<std::uint8_t> items(text.begin(), text.end());
    strings.append(text);
    maybes.append(text.size() % 3 == 0 ? std::optional(text) : std::nullopt);
    arrays.append(items);
    gaps.append(items);
    expected += str(text);
    expected_maybes += text.size() % 3 == 0 ? hex("00") + str(text) : hex("01");
    expected_gaps += varuint(text.size());
    for (const char item : text) expected_gaps += hex("00") + item;
  }
  const Block block = builder.finish();
  EXPECT_EQ(row_binary(block.column("s")), expected);
  EXPECT_EQ(row_binary(block.column("maybe")), expected_maybes);
  EXPECT_EQ(row_binary(block.column("a")), expected);
  EXPECT_EQ(row_binary(block.column("gaps")), expected_gaps);
}

TEST(Appender, MarksPlainValuesInANullableAsPresent) {
  BlockBuilder builder(Schema::parse("n Nullable(UInt8), f Nullable(Float32), w Nullable(Int128), s Nullable(String)"));
  for (int row = 0; row < 2; ++row) {  // The second finds room.
    builder.column<std::uint8_t>("n").append(std::uint8_t{7});
    builder.column<float>("f").append(1.5F);
    builder.column<Int128>("w").append(Int128(7));
    builder.column<std::string_view>("s").append(std::string_view("a"));
  }
  const Block block = builder.finish();
  EXPECT_EQ(row_binary(block.column("n")), repeated(hex("00 07"), 2));
  EXPECT_EQ(row_binary(block.column("f")), repeated(hex("00 00 00 c0 3f"), 2));
  EXPECT_EQ(row_binary(block.column("w")), repeated(hex("00") + u64s({7, 0}), 2));
  EXPECT_EQ(row_binary(block.column("s")), repeated(hex("00 01 61"), 2));
}

TEST(Appender, ThrowsOnceItsBuilderIsGone) {
  BlockBuilder builder(Schema::parse("n UInt8, s String"));
  Appender<std::uint8_t> typed = builder.column<std::uint8_t>(0);
  Appender<std::string_view> texts = builder.column<std::string_view>(1);
  ColumnBuilder any = builder.column(0);
  BlockBuilder moved = std::move(builder);
  typed.append(1);
  EXPECT_EQ(moved.rows(), 1U);

  moved = BlockBuilder(moved.schema());
  EXPECT_TRUE(mentions(error_from([&] { typed.append(std::uint8_t{2}); }), "is gone"));
  EXPECT_TRUE(mentions(error_from([&] { texts.append(std::string_view()); }), "is gone"));
  EXPECT_TRUE(mentions(error_from([&] { any.append(2); }), "is gone"));
  EXPECT_TRUE(mentions(error_from([&] { any.append_text("2"); }), "is gone"));
}

TEST(BlockBuilder, CountsTheBytesOfItsRowsAndNotItsRoom) {
  BlockBuilder builder(Schema::parse("n Nullable(UInt32), tags Array(String)"));
  builder.reserve(1000);
  EXPECT_EQ(builder.bytes(), 0U);
  builder.append_row({7, Value::array({"ab", "c"})});
  EXPECT_EQ(builder.bytes(), (1 + 4) + (8 + 2 * 8 + 3U));
  builder.finish();
  EXPECT_EQ(builder.bytes(), 0U);
  EXPECT_EQ(error_from([&] { builder.reserve(SIZE_MAX); }).code(), ErrorCode::limit_exceeded);
}

TEST(View, KeepsItsColumnWhenItIsCopiedIntoAList) {
  const List<Value> values = decoded("String", 2, str("a") + str("b")).as<Value>();
  EXPECT_EQ(values[1], Value("b"));
}

TEST(Reader, KeepsTheLastBlockForALoopOverItsValues) {
  const auto bytes = std::make_shared<const std::string>(native("UInt64", 2, u64s({3, 4})));
  Reader reader = open(memory_source(*bytes, bytes));
  std::uint64_t sum = 0;
  for (const std::uint64_t number : reader.next()->column(0).values<std::uint64_t>()) {
    const Buffer overwrites_freed_memory = Buffer::filled(16, 0);
    sum += number;
  }
  EXPECT_EQ(sum, 7U);
}

TEST(View, ReadsTheNullOfADynamicAsAnEmptyOptional) {
  BlockBuilder builder(Schema::parse("c Dynamic"));
  builder.column<Value>(0).extend(std::vector<Value>{1, {}});
  const auto values = builder.finish().column(0).as<std::optional<Value>>();
  EXPECT_EQ(values[0], Value(1));
  EXPECT_FALSE(values[1].has_value());
}

TEST(View, ReadsAnEnumAsItsLabels) {
  const auto labels = decoded("Enum16('low' = -2, 'high' = 300)", 3, hex("2c 01 fe ff 01 00")).as<std::string_view>();
  EXPECT_EQ(labels[0], "high");
  EXPECT_EQ(labels[1], "low");
  EXPECT_EQ(error_from([&] { labels[2]; }).code(), ErrorCode::corrupt);
}

TEST(View, ReadsANumberAsAWiderOneOnly) {
  const Column int8 = decoded("Int8", 1, hex("fe"));
  EXPECT_EQ(int8.as<std::int64_t>()[0], -2);
  EXPECT_EQ(int8.as<Int256>()[0], Int256(-2));
  EXPECT_EQ(error_from([&] { int8.as<std::uint64_t>(); }).code(), ErrorCode::type_mismatch);

  const Column mixed = decoded("UInt16", 2, hex("ff ff 01 80"));
  EXPECT_EQ(mixed.as<int>()[0], 65'535);
  EXPECT_EQ(mixed.as<std::uint64_t>()[1], 32'769U);
  EXPECT_EQ(error_from([] { decoded("Enum8('a' = 1)", 1, hex("ff")).as<unsigned>(); }).code(),
            ErrorCode::type_mismatch);

  const Column uint64 = decoded("UInt64", 1, u64s({UINT64_MAX}));
  EXPECT_TRUE(uint64.as<Wide>()[0] == UINT64_MAX);
  EXPECT_EQ(error_from([&] { uint64.as<std::int64_t>(); }).code(), ErrorCode::type_mismatch);

  EXPECT_EQ(decoded("Int128", 1, repeated("\xff", 16)).as<Int256>()[0], Int256(-1));
  EXPECT_EQ(decoded("Float32", 1, hex("00 00 c0 3f")).as<double>()[0], 1.5);
  EXPECT_EQ(decoded("BFloat16", 1, hex("c0 3f")).as<float>()[0], 1.5F);
  EXPECT_EQ(error_from([] { decoded("Float64", 1, u64s({0})).as<float>(); }).code(), ErrorCode::type_mismatch);
  EXPECT_EQ(error_from([] { decoded("Date", 1, hex("00 00")).as<int>(); }).code(), ErrorCode::type_mismatch);
}

TEST(TypedColumn, IsNamedInAMismatch) {
  const Column column = decoded("String", 1, str("a"));
  EXPECT_EQ(error_from([&] { column.as<int>(); }).location().column, "c");
  EXPECT_EQ(error_from([&] { column.values<int>(); }).location().column, "c");
  EXPECT_EQ(error_from([] { BlockBuilder(Schema::parse("c String")).column<int>(0); }).location().column, "c");
}

TEST(List, IsARandomAccessRange) {
  static_assert(std::ranges::random_access_range<List<int>> && std::ranges::sized_range<View<std::string_view>>);
  const auto arrays = decoded("Array(UInt8)", 2, u64s({1, 4}) + hex("09 02 05 07")).as<List<int>>();
  const List<int> row = arrays[1];
  EXPECT_EQ(std::ranges::lower_bound(row, 5) - row.begin(), 1);
  EXPECT_EQ(*std::prev(row.end()), 7);
  EXPECT_EQ(row.begin()[2], 7);
  EXPECT_LT(row.begin(), row.end());
  EXPECT_EQ(std::vector(std::reverse_iterator(row.end()), std::reverse_iterator(row.begin())), (std::vector{7, 5, 2}));
}

}  // namespace
}  // namespace colwire::test
