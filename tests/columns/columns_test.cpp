#include <colwire/builder.hpp>

#include <gtest/gtest.h>

#include "base/budget.hpp"
#include "columns/column_data.hpp"
#include "columns/row_form.hpp"
#include "support/bytes.hpp"

namespace colwire::test {
namespace {

using Strings = std::vector<std::string>;

const Value null;

Value as(const std::string& type, const Value& value) { return value.to(Type::parse(type)); }

Column column_of(const std::string& type, const std::vector<Value>& values) {
  BlockBuilder builder(Schema::parse("c " + type));
  for (const Value& value : values) builder.append_row({value});
  return builder.finish().column(0);
}

Strings row_forms(const Column& column) {
  Strings forms;
  for (std::size_t row = 0; row < column.size(); ++row) {
    Buffer out;
    write_row_form(column, row, out);
    forms.emplace_back(out.view());
  }
  return forms;
}

Column from_row_forms(const std::string& type, const std::string& bytes, const Limits& limits = {}) {
  Builder builder(Type::parse(type));
  RowFormReader reader(limits);
  for (Cursor in(bytes); !in.at_end();) reader.read(in, builder);
  return builder.finish();
}

/// Two values of a type, and their bytes in ClickHouse's RowBinary.
struct Sample {
  std::string type;
  Value first;
  std::string first_hex;
  Value second;
  std::string second_hex;
};

std::vector<Sample> samples() {
  const std::string zeros = " 00 00 00 00 00 00 00";
  const Value nested = Value::object({{"b", Value::object({{"c", "x"}})}});
  const Value flat = Value::object({{"z", true}, {"gone", null}, {"a", "x"}});
  return {
      {"Bool", true, "01", 0, "00"},
      {"UInt16", 65535, "ff ff", true, "01 00"},
      {"Int128", 1, "01" + zeros + " 00" + zeros, Int256(2), "02" + zeros + " 00" + zeros},
      {"BFloat16", 1.5, "c0 3f", 2, "00 40"},
      {"Float32", as("Decimal(9, 2)", 1), "00 00 80 3f", -0.0, "00 00 00 80"},
      {"Decimal(9, 2)", -1, "9c ff ff ff", as("Decimal(20, 5)", 2), "c8 00 00 00"},
      {"Date32", -1, "ff ff ff ff", as("Date", 2), "02 00 00 00"},
      {"DateTime64(3)", as("DateTime", 2), "d0 07 00 00 00 00 00 00", 2, "02" + zeros},
      {"Time", -1, "ff ff ff ff", as("Time64(1)", 20), "02 00 00 00"},
      {"IntervalDay", 1, "01" + zeros, 2, "02" + zeros},
      {"UUID", Uuid{1, 2}, "01" + zeros + " 02" + zeros, Uuid{}, "00" + zeros + " 00" + zeros},
      {"IPv4", 0x01020304, "04 03 02 01", 0, "00 00 00 00"},
      {"IPv6", Ipv6{{1}}, "01" + zeros + " 00" + zeros, Ipv6{}, "00" + zeros + " 00" + zeros},
      {"Enum16('a' = -2, 'b' = 1)", "a", "fe ff", 1, "01 00"},
      {"String", "", "00", as("Enum8('ab' = 1)", 1), "02 61 62"},
      {"FixedString(2)", "a", "61 00", "bc", "62 63"},
      {"Nullable(Nothing)", null, "01", null, "01"},
      {"Nullable(Tuple(UInt8, String))", Value::tuple({1, "a"}), "00 01 01 61", null, "01"},
      {"LowCardinality(UInt16)", 0, "00 00", 7, "07 00"},
      {"Array(LowCardinality(Nullable(String)))", Value::array({"a", null, ""}), "03 00 01 61 01 00 00",
       Value::array({}), "00"},
      {"Array(Tuple())", Value::array({Value::tuple({}), Value::tuple({})}), "02", Value::array({}), "00"},
      {"Map(String, Nullable(UInt8))", Value::map({{"a", 1}, {"b", null}}), "02 01 61 00 01 01 62 01", Value::map({}),
       "00"},
      {"Nested(a UInt8)", Value::array({Value::tuple({1})}), "01 01", Value::array({}), "00"},
      {"QBit(Float32, 2)", Value::array({1, 2}), "02 00 00 80 3f 00 00 00 40", Value::array({0, 0}), "02 00" + zeros},
      {"Variant(String, UInt8)", 7, "01 07", null, "ff"},
      {"Variant(Int16, UInt8)", std::uint8_t{7}, "01 07", 7, "00 07 00"},
      {"Geometry", Value::tuple({1, 2}), "03 00 00 00 00 00 00 f0 3f" + zeros + " 40", null, "ff"},
      {"Dynamic", Value::array({1, null}), "1e 23 09 02 00 01 00 00 00 01", null, "00"},
      {"Dynamic(max_types=0)", "a", "15 01 61", true, "2d 01"},
      {"JSON(a UInt8)", nested, "02 01 61 00 03 62 2e 63 15 01 78", Value::object({{"a", 5}}), "01 01 61 05"},
      {"JSON(max_dynamic_paths=0)", flat, "02 01 61 15 01 78 01 7a 2d 01", Value::object({}), "00"},
      {"Nullable(JSON)", nested, "00 01 03 62 2e 63 15 01 78", null, "01"},
      {"SimpleAggregateFunction(max, Nullable(UInt8))", 1, "00 01", null, "01"},
      {"AggregateFunction(count)", "\x80\x01", "80 01", "\x05", "05"},
  };
}

TEST(Column, HoldsEveryType) {
  for (const Sample& sample : samples()) {
    SCOPED_TRACE(sample.type);
    const std::string a = hex(sample.first_hex);
    const std::string b = hex(sample.second_hex);
    const Column built = column_of(sample.type, {sample.first, sample.second, sample.first});
    EXPECT_EQ(row_forms(built), (Strings{a, b, a}));
    EXPECT_EQ(row_forms(column_of(sample.type, {built.at(1), built.at(2)})), (Strings{b, a}));
    EXPECT_EQ(row_forms(built.take(std::vector<std::uint64_t>{1, 2, 1, 0})), (Strings{b, a, b, a}));
    EXPECT_EQ(row_forms(built.slice(1, 2)), (Strings{b, a}));
    EXPECT_EQ(built.slice(3, 0).size(), 0U);
    EXPECT_EQ(Column::empty(built.type()).size(), 0U);

    const Column read = from_row_forms(sample.type, std::string(b).append(a));
    EXPECT_TRUE(read.at(0) == built.at(1) && read.at(1) == built.at(0));
  }
}

TEST(Builder, ForgetsACutRowOfEveryTypeAndCanBeUsedAgain) {
  for (const Sample& sample : samples()) {
    SCOPED_TRACE(sample.type);
    const std::string a = hex(sample.first_hex);
    const Column second = column_of(sample.type, {sample.second});
    Builder builder(second.type());
    RowFormReader reader({});
    for (std::size_t size = 0; size < a.size(); ++size) {
      append_row(builder, second, 0);
      Cursor cut(std::string_view(a).substr(0, size));
      EXPECT_EQ(error_from([&] { reader.read(cut, builder); }).code(), ErrorCode::truncated);
      builder.truncate(1);
      Cursor whole(a);
      reader.read(whole, builder);
      EXPECT_EQ(row_forms(builder.finish()), (Strings{hex(sample.second_hex), a}));
    }
  }
}

TEST(Builder, RefusesWhatWouldBeLostAndKeepsTheRest) {
  const std::vector<std::pair<std::string, Value>> misfits{
      {"UInt8", 256},
      {"UInt64", -1},
      {"Int8", -129},
      {"Int32", 1.5},
      {"Int32", "one"},
      {"Int32", null},
      {"Bool", 2},
      {"Float32", 1e300},
      {"Decimal(3, 1)", 100},
      {"Date", as("DateTime", 1)},
      {"DateTime", as("DateTime64(3)", 1)},
      {"Enum8('a' = 1)", "b"},
      {"Enum8('a' = 1)", 2},
      {"FixedString(1)", "ab"},
      {"UUID", 1},
      {"LowCardinality(Nullable(UInt8))", 256},
      {"Array(UInt8)", Value::array({1, 256})},
      {"Tuple(UInt8, UInt8)", Value::tuple({1, 256})},
      {"Tuple(UInt8, UInt8)", Value::tuple({1})},
      {"QBit(Float32, 2)", Value::array({1})},
      {"Variant(Array(UInt8), UInt8)", Value::array({1, 256})},
      {"JSON(max_dynamic_paths=1, t UInt8)", Value::object({{"a", 1}, {"b", 1}, {"t", 256}})},
      {"JSON", Value::object({{"a.b", 1}, {"a", Value::object({{"b", 2}})}})},
      {"JSON(max_dynamic_paths=0)", Value::object({{"a", 1}, {"a", 2}})},
  };
  for (const auto& misfit : misfits) {
    SCOPED_TRACE(misfit.first);
    BlockBuilder builder(Schema::parse("n UInt8, c " + misfit.first));
    EXPECT_EQ(error_from([&] { builder.append_row({1, misfit.second}); }).location().column, "c");
    builder.column(0).append_default();
    builder.column(1).append_default();
    Builder fresh(Type::parse(misfit.first));
    fresh.append_default();
    EXPECT_EQ(row_forms(builder.finish().column(1)), row_forms(fresh.finish()));
  }
}

TEST(Builder, TakesOnlyWholeStates) {
  for (const char* bytes : {"\x80", "\x01\x01"}) {
    EXPECT_TRUE(mentions(error_from([&] { as("AggregateFunction(count)", bytes); }), "not one state"));
  }
}

TEST(Builder, WidensIndexesAsTheyGrow) {
  std::vector<Value> numbers;
  std::vector<Value> types;
  for (int i = 1; i <= 300; ++i) {
    numbers.emplace_back(i);
    types.push_back(as("FixedString(" + std::to_string(i) + ")", "a"));
  }
  types.push_back(null);
  const Column keyed = column_of("LowCardinality(Int32)", numbers);
  EXPECT_EQ(keyed.indexes().width(), 2U);
  EXPECT_EQ(keyed.as<std::int32_t>()[299], 300);
  const Column dynamic = column_of("Dynamic", types);
  for (std::size_t row = 0; row < types.size(); ++row) EXPECT_TRUE(dynamic.at(row) == types[row]) << row;
}

TEST(Builder, GivesJsonPathsColumnsUpToTheLimit) {
  const Column json =
      column_of("JSON(max_dynamic_paths=1, t String)",
                {Value::object({{"m", 1}}), Value::object({{"z", 2}, {"a", 3}}), Value::object({{"m", "x"}})});
  EXPECT_EQ(Strings(json.paths().begin(), json.paths().end()), (Strings{"t", "m"}));
  EXPECT_TRUE(json.child(1).at(1).is_null());
  const Value row = json.at(1);
  EXPECT_EQ(Strings(row.names().begin(), row.names().end()), (Strings{"a", "t", "z"}));
  EXPECT_EQ(row.find("z")->get<int>(), 2);
  EXPECT_EQ(row.find("m"), nullptr);
}

TEST(Appender, FillsWhatViewsRead) {
  using Entry = std::pair<std::string_view, std::optional<double>>;
  BlockBuilder builder(Schema::parse(
      "day Nullable(Date), ok Bool, e Enum8('a' = 1, 'b' = 2), m Map(LowCardinality(String), Nullable(Float64))"));
  builder.column<std::uint16_t>("day").extend(std::vector<std::uint16_t>{7});
  builder.column<std::optional<std::uint16_t>>("day").append(std::nullopt);
  builder.column<bool>("ok").extend(std::vector{true, false});
  builder.column<std::string_view>("e").append("b");
  EXPECT_EQ(error_from([&] {
              builder.column<std::int8_t>("e").extend(std::vector<std::int8_t>{1, 3});
            }).code(),
            ErrorCode::type_mismatch);
  builder.column<std::int8_t>("e").append(std::int8_t{1});
  auto maps = builder.column<List<Entry>>("m");
  maps.append(std::vector<Entry>{{"x", 0.5}, {"y", std::nullopt}});
  EXPECT_TRUE(mentions(error_from([&] { builder.finish(); }), "expected 2 rows"));
  maps.append(std::vector<Entry>{});

  const Block block = builder.finish();
  EXPECT_EQ(builder.rows(), 0U);
  EXPECT_EQ(row_forms(block.column("day")), (Strings{hex("00 07 00"), hex("01")}));
  EXPECT_EQ(block.column("day").as<std::optional<std::uint16_t>>()[0], 7);
  EXPECT_EQ(block.column("day").as<std::optional<std::uint16_t>>()[1], std::nullopt);
  EXPECT_TRUE(block.column("ok").as<bool>()[0]);
  EXPECT_EQ(block.column("e").bytes(), hex("02 01"));
  EXPECT_EQ(block.slice(1, 1).column("e").at(0).string(), "a");
  const auto view = block.column("m").as<List<Entry>>();
  const List<Entry> first = view[0];
  EXPECT_EQ(std::vector<Entry>(first.begin(), first.end()), (std::vector<Entry>{{"x", 0.5}, {"y", std::nullopt}}));
  EXPECT_TRUE(view[1].empty());
}

TEST(Appender, ConvertsAnIntegerOnlyIfItFits) {
  BlockBuilder builder(Schema::parse("n UInt8"));
  auto numbers = builder.column<std::uint8_t>(0);
  numbers.append(255);
  EXPECT_EQ(error_from([&] { numbers.append(256); }).code(), ErrorCode::type_mismatch);
  EXPECT_EQ(error_from([&] { numbers.extend(std::vector{1, -1}); }).code(), ErrorCode::type_mismatch);
  EXPECT_EQ(builder.finish().column(0).bytes(), hex("ff"));
}

TEST(Appender, WritesOptionalsWhereTheTypeHasNull) {
  BlockBuilder builder(Schema::parse("s LowCardinality(Nullable(String)), n UInt8"));
  builder.column<std::optional<std::string_view>>(0).extend(std::vector<std::optional<std::string>>{"a", std::nullopt});
  EXPECT_TRUE(mentions(error_from([&] { builder.column<std::optional<std::uint8_t>>(1); }), "has NULL"));
  builder.column<Value>(1).extend(std::vector<Value>{1, 2});
  const auto view = builder.finish().column(0).as<std::optional<std::string_view>>();  // It outlives the block.
  EXPECT_EQ(view[0], "a");
  EXPECT_EQ(view[1], std::nullopt);
}

TEST(BlockBuilder, DropsAPartialRow) {
  BlockBuilder builder(Schema::parse("tags Array(String), doc JSON, n UInt8"));
  builder.append_row({Value::array({"a"}), Value::object({{"k", 1}}), 1});
  builder.column("tags").append_text("['b','c']");
  builder.column("doc").append_text(R"({"other": 2})");
  builder.drop_partial_row();
  const Block block = builder.finish();
  EXPECT_EQ(block.rows(), 1U);
  EXPECT_EQ(block.column("tags").child(0).bytes(), "a");
  EXPECT_EQ(to_string(block.column("doc").at(0)), R"({"k":1})");
}

TEST(Value, PrintsTheTextThatItWasReadFrom) {
  EXPECT_EQ(to_string(Value()), "\\N");
  for (const auto& [type, text] : std::vector<std::pair<std::string, std::string>>{
           {"Nullable(UInt8)", "7"},
           {"String", "a\tb\\"},
           {"DateTime64(3, 'Asia/Tokyo')", "2024-03-15 01:02:03.040"},
           {"Enum8('x' = 5)", "x"},
           {"Map(String, Array(Nullable(Decimal(9, 2))))", "{'a\\'':[1.5,NULL]}"},
           {"JSON(t Date)", R"({"a":{"b":[1]},"t":"2024-03-15"})"}}) {
    BlockBuilder builder(Schema::parse("c " + type));
    builder.column(0).append_text(text);
    EXPECT_EQ(to_string(builder.finish().column(0).at(0)), text);
  }
}

TEST(View, ChecksTheTypeOnce) {
  const Column column = column_of("Nullable(Int32)", {1});
  EXPECT_TRUE(mentions(error_from([&] { column.as<std::int32_t>(); }), "std::optional"));
  EXPECT_TRUE(mentions(error_from([&] { column.as<std::optional<float>>(); }), "stored as Float32"));
  EXPECT_TRUE(mentions(error_from([&] { column.as<std::string_view>(); }), "a string"));
  EXPECT_TRUE(mentions(error_from([&] { column.as<List<Value>>(); }), "a list"));
  EXPECT_TRUE(mentions(error_from([&] { column.as<std::tuple<Value>>(); }), "a tuple"));
}

TEST(Column, RefusesRowsThatItLacks) {
  const Column column = column_of("UInt8", {1, 2});
  EXPECT_EQ(error_from([&] { column.at(2); }).code(), ErrorCode::invalid_argument);
  EXPECT_EQ(error_from([&] { column.take(std::vector<std::uint64_t>{0, 2}); }).code(), ErrorCode::invalid_argument);
  EXPECT_EQ(error_from([&] { column.slice(1, SIZE_MAX); }).code(), ErrorCode::invalid_argument);
  EXPECT_EQ(error_from([&] { const Block block(Schema::parse("a Int8"), {column}); }).code(), ErrorCode::type_mismatch);
}

TEST(Value, TakesItsTypeFromItsParts) {
  EXPECT_EQ(Value::array({}).type().name(), "Array(Nothing)");
  EXPECT_EQ(Value::array({1, "a"}).type().name(), "Array(Dynamic)");
  EXPECT_EQ(Value::tuple({null, 1.5}).type().name(), "Tuple(Nullable(Nothing), Float64)");
  EXPECT_EQ(Value::map({{"a", Value::array({1})}, {"b", null}}).type().name(), "Map(String, Dynamic)");
  EXPECT_EQ(as("Nullable(Date)", 3).type().name(), "Date");
  EXPECT_EQ(as("Tuple(a UInt8)", Value::tuple({3})).find("a")->get<double>(), 3.0);
  EXPECT_EQ(to_string(Value(-5).get<Int256>()), "-5");
  EXPECT_EQ(error_from([] { null.get<int>(); }).code(), ErrorCode::type_mismatch);
}

TEST(Dictionary, NumbersValuesThatDifferInAnyByteOrOnlyInSize) {
  Strings distinct{""};
  for (std::size_t size = 1; size <= 70; ++size) {
    distinct.emplace_back(size, '\0');
    for (std::size_t at = 0; at < size; ++at) distinct.emplace_back(size, '\0')[at] = 'x';
  }
  for (int number = 0; number < 200'000; ++number) distinct.push_back(std::to_string(number));  // Some hashes collide.
  BlockBuilder builder(Schema::parse("c LowCardinality(String)"));
  builder.column<std::string_view>(0).extend(distinct);
  builder.column<std::string_view>(0).extend(distinct);
  const Column column = builder.finish().column(0);
  ASSERT_EQ(column.child(0).size(), distinct.size());
  const Indexes keys = column.indexes();
  for (std::size_t row = 0; row < keys.size(); ++row) ASSERT_EQ(keys[row], row % distinct.size());
}

TEST(Slice, OfASliceHoldsOnlyTheValues) {
  std::vector<std::uint32_t> numbers(100);
  numbers.back() = 7;
  BlockBuilder builder(Schema::parse("n UInt32"));
  builder.column<std::uint32_t>(0).extend(numbers);
  Column rest = builder.finish().column(0);
  const std::weak_ptr<const Buffer> second = (rest = rest.slice(1, rest.size() - 1)).data().bytes;
  while (rest.size() > 1) rest = rest.slice(1, rest.size() - 1);
  EXPECT_TRUE(second.expired());
  EXPECT_EQ(rest.values<std::uint32_t>()[0], 7U);
}

TEST(Tuple, TakesElementsByNameIfItHasAnyOfTheNames) {
  const Value given = as("Tuple(a UInt8, b UInt8, c UInt8)", Value::tuple({1, 2, 3}));
  const auto first_in = [&](const std::string& type) { return as(type, given).items()[0].get<int>(); };
  EXPECT_EQ(first_in("Tuple(c UInt8, a UInt8, b UInt8)"), 3);
  EXPECT_EQ(first_in("Tuple(c UInt8, a UInt8, d UInt8)"), 3);
  EXPECT_EQ(first_in("Tuple(d UInt8, a UInt8)"), 0);
  EXPECT_EQ(first_in("Tuple(x UInt8, y UInt8, z UInt8)"), 1);
}

TEST(RowForm, KeepsLowCardinalityInsideADynamic) {
  const Column read = from_row_forms("Dynamic", hex("26 15 01 61"));
  EXPECT_EQ(row_forms(column_of("Dynamic", {read.at(0)})), Strings{hex("26 15 01 61")});
}

TEST(RowForm, RefusesBadBytes) {
  const auto error = [](const std::string& type, const std::string& bytes) {
    return error_from([&] { from_row_forms(type, bytes, {.max_string_bytes = 8, .max_depth = 6}); });
  };
  EXPECT_TRUE(mentions(error("Variant(String, UInt8)", hex("02")), "discriminator below 2"));
  EXPECT_TRUE(mentions(error("Dynamic", hex("23 01 00 01")), "not allowed in Dynamic"));
  EXPECT_TRUE(mentions(error("JSON", hex("02 01 61 01 01 01 61 01 02")), "appears twice"));
  EXPECT_TRUE(mentions(error("String", str("123456789")), "max_string_bytes"));
  std::string nested;
  for (int level = 0; level < 7; ++level) nested += hex("1e 2b 20 01");
  EXPECT_TRUE(mentions(error("Dynamic", nested + hex("00")), "max_depth"));
}

TEST(RowForm, StopsAtTheBudgetWhereValuesTakeNoBytes) {
  Budget budget(1 << 20);
  const Budget::Scope scope(budget);
  EXPECT_EQ(error_from([] { from_row_forms("Array(Tuple())", varuint(1ULL << 60)); }).code(),
            ErrorCode::limit_exceeded);
}

}  // namespace
}  // namespace colwire::test
