#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <set>

#include "structs/rows.hpp"

namespace colwire::test {
namespace {

using namespace std::chrono;

/// A row whose only column is `c`.
template <typename T>
struct One {
  T c;
  friend COLWIRE_FIELDS(One, c);
};

/// The RowBinary of the member `value` in a column of `type`. Or else whether its type or the value was refused.
template <typename T>
std::string written(const std::string& type, const T& value, const CastOptions& options = {}) {
  std::optional<StructBuilder<One<T>>> builder;
  try {
    builder.emplace(Schema::parse("c " + type), options);
    builder->reserve(1);  // Or else no value would take the short way.
    builder->append({value});
  } catch (const Error& error) {
    EXPECT_TRUE(error.location().column.starts_with("c")) << error.what();
    return builder ? "bad value" : "bad type";
  }
  return row_binary(builder->finish().column(0));
}

template <typename T>
T read(const std::string& type, const std::string& data) {
  return (*reader_of(native(type, 1, data)).rows<One<T>>().begin()).c;
}

template <typename T>
bool is_readable(const std::string& type) {
  try {
    reader_of(native(type, 0, "")).rows<One<T>>();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::type_mismatch);
    return false;
  }
  return true;
}

struct User {
  std::uint16_t id;
  std::string name;

  bool operator==(const User&) const = default;
};
COLWIRE_FIELDS(User, id, name);

TEST(Member, OfAnyIntegerTypeIsCheckedByItsValue) {
  EXPECT_EQ(written("UInt16", 258), hex("02 01"));
  EXPECT_EQ(written("UInt16", 65'536), "bad value");
  EXPECT_EQ(written("Int256", std::int8_t{-1}), repeated("\xff", 32));
  EXPECT_EQ(written("LowCardinality(Nullable(UInt8))", true), hex("00 01"));
  EXPECT_EQ(written("String", 1), "bad type");
  EXPECT_EQ(written("Float64", 1), "bad type");
  EXPECT_EQ(written("DateTime64(3)", 1), "bad type");
}

TEST(Member, OfAnEnumGoesByItsNumber) {
  enum class Level : std::uint8_t { info = 1, error = 3, unknown = 9 };
  const std::string type = "Enum8('info' = 1, 'error' = 3)";
  EXPECT_EQ(written(type, Level::error), hex("03"));
  EXPECT_EQ(written(type, Level::unknown), "bad value");
  EXPECT_EQ(written("UInt16", Level::unknown), hex("09 00"));
  EXPECT_EQ(read<Level>(type, hex("03")), Level::error);
  EXPECT_EQ(error_from([&] { read<Level>(type, hex("ff")); }).location().column, "c");
  EXPECT_FALSE(is_readable<Level>("Enum8('a' = -1)"));
}

TEST(Member, OfATimeIsScaledToItsColumn) {
  const sys_seconds time(1'700'000'000s);
  EXPECT_EQ(written("DateTime('Asia/Tokyo')", time), hex("00 f1 53 65"));
  EXPECT_EQ(written("DateTime64(3)", time), u64s({1'700'000'000'000}));
  EXPECT_EQ(written("DateTime", sys_time<hours>(1h)), hex("10 0e 00 00"));
  EXPECT_EQ(written("Time64(3)", 2min), u64s({120'000}));
  EXPECT_EQ(written("IntervalMonth", years(2)), u64s({24}));
  EXPECT_EQ(written("IntervalNanosecond", duration<double>(1.5)), u64s({1'500'000'000}));
  EXPECT_EQ(written("Date", 1970y / January / 3), hex("02 00"));

  EXPECT_EQ(read<sys_time<microseconds>>("DateTime", hex("00 f1 53 65")), time);
  EXPECT_EQ(read<year_month_day>("Date32", hex("ff ff ff ff")), 1969y / December / 31);
  EXPECT_EQ(read<milliseconds>("IntervalMinute", u64s({2})), 2min);
  EXPECT_EQ(read<duration<double>>("Time64(3)", u64s({1500})).count(), 1.5);
}

TEST(Member, OfATimeNeverWraps) {
  EXPECT_EQ(written("DateTime", sys_seconds(-1s)), "bad value");
  EXPECT_EQ(written("DateTime64(9)", sys_seconds(sys_days(2300y / 1 / 1))), "bad value");
  EXPECT_EQ(written("DateTime64(3)", sys_time<milliseconds>::max()), "bad value");
  EXPECT_EQ(written("DateTime64(0)", sys_time<hours>::max()), "bad value");
  EXPECT_EQ(written("Date32", sys_days(days(std::int64_t{1} << 32))), "bad value");
  EXPECT_EQ(written("Date", 2023y / February / 29), "bad value");
  EXPECT_EQ(written("IntervalNanosecond", duration<double>(NAN)), "bad value");

  const auto refuses = [](auto reading) { return error_from(reading).code() == ErrorCode::type_mismatch; };
  EXPECT_TRUE(refuses([] { read<sys_time<nanoseconds>>("DateTime64(0)", u64s({10'000'000'000})); }));
  EXPECT_TRUE(refuses([] { read<duration<std::int16_t>>("IntervalSecond", u64s({40'000})); }));
  EXPECT_TRUE(refuses([] { read<sys_time<hours>>("DateTime", hex("01 00 00 00")); }));
  EXPECT_TRUE(refuses([] { read<year_month_day>("Date32", hex("ff ff ff 7f")); }));
}

TEST(Member, ThatIsFinerThanItsColumnNeedsRound) {
  const sys_time<nanoseconds> time(1'700'000'000'123'999'999ns);
  const Error error = error_from([] { StructBuilder<One<sys_time<nanoseconds>>>(Schema::parse("c DateTime64(3)")); });
  ASSERT_EQ(error.advice().size(), 1U);
  EXPECT_EQ(error.advice()[0].option, "round");

  const CastOptions round{.round = true};
  EXPECT_EQ(written("DateTime64(3)", time, round), u64s({1'700'000'000'123}));
  EXPECT_EQ(written("DateTime64(3)", sys_time<nanoseconds>(-1ns), round), u64s({UINT64_MAX}));
  EXPECT_EQ(written("Decimal(3, 1)", Decimal<9, 2>{125}), "bad type");
  EXPECT_EQ(written("Decimal(3, 1)", Decimal<9, 2>{125}, round), hex("0d 00 00 00"));
  EXPECT_EQ(written("Decimal(3, 1)", Decimal<9, 2>{-125}, round), hex("f3 ff ff ff"));
  EXPECT_EQ(written("Decimal(3, 1)", Decimal<9, 2>{9'995}, round), "bad value");
  EXPECT_FALSE(is_readable<sys_time<milliseconds>>("DateTime64(6)"));
}

/// The inline arithmetic is only a short way to what `cast` gives.
template <typename T>
void expect_as_cast(const Strings& types) {
  using Counted = detail::Counted<T>;
  for (const std::string& type : types) {
    for (Wide power = 1; power < INT64_MAX; power *= 10) {
      for (const Wide count : {power - 1, power, power * 5, power * 5 - 1, 1 - power, -power, power * -5}) {
        const T value = Counted::make(static_cast<typename Counted::Count>(count));
        std::string expected = "bad value";
        try {
          const Column own = decoded(Counted::unit().name(), 1, std::string(Value(Counted::count(value)).bytes()));
          expected = row_binary(cast(own, Type::parse(type), {.round = true}));
        } catch (const Error& error) {
          ASSERT_EQ(error.code(), ErrorCode::type_mismatch);
        }
        ASSERT_EQ(written(type, value, {.round = true}), expected) << to_string(Int128(count)) << " into " << type;
      }
    }
  }
}

TEST(Member, LandsAsCastWouldPutIt) {
  expect_as_cast<std::int64_t>({"Bool", "Int8", "UInt32", "UInt64", "UInt256", "Enum8('a' = -5, 'b' = 9)"});
  expect_as_cast<sys_time<microseconds>>({"DateTime", "DateTime64(1)", "DateTime64(9)"});
  expect_as_cast<microseconds>({"Time", "Time64(9)", "IntervalWeek", "IntervalNanosecond"});
  expect_as_cast<Decimal<38, 4>>({"Decimal(5, 0)", "Decimal(18, 3)", "Decimal(18, 6)", "Decimal(76, 60)"});
}

TEST(Member, OfADecimalKeepsItsAmount) {
  EXPECT_EQ(written("Decimal(18, 4)", Decimal<9, 2>{1250}), u64s({125'000}));
  EXPECT_EQ(written("Decimal(4, 2)", Decimal<9, 2>{10'000}), "bad value");
  EXPECT_EQ(written("Decimal(9, 2)", 5), "bad type");
  EXPECT_EQ((read<Decimal<18, 4>>("Decimal(9, 2)", hex("e2 04 00 00")).unscaled), 125'000);
  EXPECT_EQ((read<Decimal<76, 4>>("Decimal(38, 2)", u64s({1250, 0})).unscaled), Int256(125'000));
  EXPECT_FALSE((is_readable<Decimal<18, 2>>("Decimal(9, 3)")));
  EXPECT_FALSE((is_readable<Decimal<18, 2>>("Decimal(38, 2)")));
  EXPECT_FALSE(is_readable<std::int32_t>("Decimal(9, 2)"));
}

TEST(Member, OfATimeTakesNoColumnOfAnotherSort) {
  EXPECT_EQ(written("Int64", 1s), "bad type");
  EXPECT_EQ(written("DateTime", 1s), "bad type");
  EXPECT_EQ(written("DateTime", sys_days()), "bad type");
  EXPECT_EQ(written("IntervalDay", months(1)), "bad type");
  EXPECT_FALSE(is_readable<sys_days>("DateTime"));
}

TEST(Member, OfAStringIsBytesALabelOrTheTextOfAnAddress) {
  EXPECT_EQ(written("FixedString(3)", std::string("ab")), hex("61 62 00"));
  EXPECT_EQ(written("FixedString(1)", std::string("ab")), "bad value");
  EXPECT_EQ(written("Enum8('a' = 4)", std::string_view("a")), hex("04"));
  EXPECT_EQ(written("Nullable(IPv4)", std::string("192.0.2.1")), hex("00 01 02 00 c0"));
  EXPECT_EQ(written("IPv4", std::string("192.0.2")), "bad value");
  EXPECT_EQ(written("UUID", std::string()), "bad value");
  EXPECT_EQ(written("JSON", std::string("{")), "bad value");
  EXPECT_EQ(written("UInt8", std::string("1")), "bad type");
  EXPECT_EQ(read<std::string>("IPv4", hex("01 02 00 c0")), "192.0.2.1");
  EXPECT_FALSE(is_readable<std::string_view>("IPv4"));
}

TEST(Member, OfAnOptionalNeedsNullOrADefault) {
  EXPECT_EQ(written("Nullable(UInt8)", std::optional<int>()), hex("01"));
  EXPECT_EQ(written("UInt8", std::optional<int>(1)), "bad type");
  EXPECT_EQ(written("UInt8", std::optional<int>(), {.null_as_default = true}), hex("00"));
  EXPECT_FALSE(is_readable<int>("Nullable(UInt8)"));
}

TEST(Member, OfAContainerLosesNoItem) {
  EXPECT_EQ(written("Array(Bool)", std::vector{true, false}), hex("02 01 00"));
  EXPECT_EQ(written("Array(Int16)", std::array{1, -1}), hex("02 01 00 ff ff"));
  EXPECT_EQ(written("Map(String, UInt8)", std::map<std::string, int>{{"a", 1}}), hex("01 01 61 01"));
  EXPECT_EQ(written("QBit(Float32, 3)", std::vector{1.0F}), "bad value");

  const std::string twice = u64s({2}) + hex("07 07");
  EXPECT_EQ(read<std::deque<int>>("Array(UInt8)", twice), (std::deque{7, 7}));
  EXPECT_EQ(read<std::vector<bool>>("Array(Bool)", u64s({2}) + hex("00 01")), (std::vector{false, true}));
  EXPECT_TRUE(mentions(error_from([&] { read<std::array<int, 3>>("Array(UInt8)", twice); }), "expected 3 items"));
  EXPECT_TRUE(mentions(error_from([&] { read<std::set<int>>("Array(UInt8)", twice); }), "twice"));
  EXPECT_TRUE(
      mentions(error_from([&] { read<std::map<int, int>>("Map(UInt8, UInt8)", twice + hex("01 02")); }), "twice"));
}

TEST(Member, OfAStructGoesByTheNamesOfATuple) {
  const User ada{7, "ada"};
  EXPECT_EQ(written("Tuple(name String, id UInt8)", ada), str("ada") + hex("07"));
  EXPECT_EQ(written("Tuple(UInt8, String)", ada), hex("07") + str("ada"));
  EXPECT_EQ(written("Tuple(id UInt8, name String, age UInt8)", ada), "bad type");
  EXPECT_EQ(written("Tuple(id UInt8, nick String)", ada), "bad type");
  EXPECT_EQ(read<User>("Tuple(age UInt8, name String, id UInt8)", hex("24") + str("ada") + hex("07")), ada);

  StructBuilder<One<std::vector<User>>> builder(Schema::parse("c Nested(id UInt8, name String)"));
  EXPECT_STREQ(error_from([&] {
                 builder.append({{ada, {300, ""}}});
               }).what(),
               R"(column "c.id": 300 does not fit in "UInt8")");
}

TEST(Member, OfAVariantTakesItsOwnAlternativeOrTheClosest) {
  using Mixed = std::variant<std::monostate, std::int32_t, std::string>;
  EXPECT_EQ(written("Variant(Int16, Int32, String)", Mixed(1)), hex("01 01 00 00 00"));
  EXPECT_EQ(written("Variant(Date32, Int16, Int64, String)", Mixed(1)), hex("02") + u64s({1}));
  EXPECT_EQ(written("Variant(IPv4, Int32, LowCardinality(String))", Mixed("a")), hex("02 01 61"));
  EXPECT_EQ(written("Variant(Int32, String)", Mixed()), hex("ff"));
  EXPECT_EQ(written("Variant(Int32, Float32)", Mixed(1)), "bad type");
  EXPECT_EQ(written("Dynamic", Mixed(1)), hex("09 01 00 00 00"));

  const std::string basic_mode = u64s({0});
  EXPECT_EQ(read<Mixed>("Variant(Int8, String)", basic_mode + hex("00 fe")), Mixed(-2));
  EXPECT_EQ(read<Mixed>("Variant(Int8, String)", basic_mode + hex("ff")), Mixed());
  EXPECT_FALSE(is_readable<Mixed>("Variant(Int64, String)"));

  using Time = std::variant<std::uint32_t, sys_seconds>;
  EXPECT_EQ(read<Time>("Variant(DateTime)", basic_mode + hex("00 05 00 00 00")), Time(sys_seconds(5s)));
  EXPECT_EQ(read<std::optional<Time>>("Variant(DateTime)", basic_mode + hex("ff")), std::nullopt);
  EXPECT_TRUE(mentions(error_from([&] { read<Time>("Variant(DateTime)", basic_mode + hex("ff")); }), "monostate"));
}

struct Renamed {
  int id;
  int unlisted;
};

constexpr auto colwire_fields(std::type_identity<Renamed> /*tag*/) {
  return std::tuple(Member{"user id", &Renamed::id});
}

TEST(Struct, TellsItsColumns) {
  EXPECT_EQ(column_names<User>(), (Strings{"id", "name"}));
  EXPECT_EQ(column_names<Renamed>(), Strings{"user id"});

  using Nested = std::map<std::string, std::pair<std::optional<sys_days>, std::vector<User>>>;
  EXPECT_EQ(schema_of<One<Nested>>(),
            Schema::parse("c Map(String, Tuple(Nullable(Date32), Array(Tuple(id UInt16, name String))))"));
  EXPECT_EQ((schema_of<One<std::variant<std::monostate, Uuid, Decimal<9, 2>>>>()),
            Schema::parse("c Variant(Decimal(9, 2), UUID)"));
}

// clang-format off
#define TEN(x) x##0, x##1, x##2, x##3, x##4, x##5, x##6, x##7, x##8, x##9
#define MOST_MEMBERS TEN(a), TEN(b), TEN(c), TEN(d), TEN(e), TEN(f), TEN(g), TEN(h), TEN(i), TEN(j), TEN(k), TEN(l), \
    m0, m1, m2, m3, m4, m5, m6, m7
// clang-format on
struct Widest {
  int MOST_MEMBERS;
};
COLWIRE_FIELDS(Widest, MOST_MEMBERS);

TEST(Struct, ListsAll128MembersInOrder) {
  const Strings names = column_names<Widest>();
  ASSERT_EQ(names.size(), 128U);
  for (std::size_t i = 0; i < names.size(); ++i)
    EXPECT_EQ(names[i], static_cast<char>('a' + i / 10) + std::to_string(i % 10));
}

TEST(StructBuilder, NeedsOneMemberForEachColumnAndNoOther) {
  const auto refusal = [](const char* schema) {
    return error_from([&] { StructBuilder<User>(Schema::parse(schema)); });
  };
  EXPECT_TRUE(mentions(refusal("id UInt16"), R"(no column for the member "name")"));
  EXPECT_TRUE(mentions(refusal("id UInt16, name String, age UInt8"), R"(one member for the column "age", found 0)"));
  EXPECT_TRUE(mentions(refusal("id UInt16, name String, id UInt16"), R"(one member for the column "id", found 0)"));
}

struct Deep {
  std::optional<std::string> code;
  std::vector<std::vector<int>> grid;
  std::string doc;
  std::variant<int, std::vector<int>> either;
};
COLWIRE_FIELDS(Deep, code, grid, doc, either);

TEST(StructBuilder, RefusesABadRowAlone) {
  StructBuilder<Deep> builder(Schema::parse(
      "code Nullable(FixedString(1)), grid Array(Array(UInt8)), doc JSON, either Variant(Array(UInt8), UInt8)"));
  const Deep good{"a", {{1}, {2, 3}}, R"({"k": 1})", std::vector{4}};
  const std::vector<std::pair<std::string, Deep>> bad{
      {"code", {"ab", {}, "{}", 0}},
      {"grid", {"b", {{9}, {9, 256}}, "{}", 0}},
      {"doc", {"b", {{9}}, R"({"k": 9, "other": [)", 0}},
      {"either", {"b", {{9}}, R"({"other": 9})", std::vector{9, 256}}},
      {"either", {"b", {{9}}, "{}", 256}},
  };
  for (const auto& [column, row] : bad) {
    builder.append(good);
    const std::size_t bytes = builder.bytes();
    EXPECT_TRUE(error_from([&, &row = row] { builder.append(row); }).location().column.starts_with(column));
    EXPECT_EQ(builder.bytes(), bytes) << column;
  }
  EXPECT_EQ(builder.rows(), bad.size());

  const Block block = builder.finish();
  EXPECT_EQ(builder.rows(), 0U);
  EXPECT_EQ(row_binary(block.column("code")), repeated(hex("00 61"), bad.size()));
  EXPECT_EQ(row_binary(block.column("grid")), repeated(hex("02 01 01 02 02 03"), bad.size()));
  EXPECT_EQ(row_binary(block.column("either")), repeated(hex("00 01 04"), bad.size()));
  for (const Deep& row : block.as<Deep>()) EXPECT_EQ(row.doc, R"({"k":1})");
}

TEST(StructBuilder, GoesOnAfterAMoveAndAFinish) {
  StructBuilder<One<std::variant<int, std::string>>> first(Schema::parse("c Dynamic"));
  first.append({1});
  auto second = std::move(first);
  EXPECT_EQ(second.finish().rows(), 1U);
  second.append({"a"});
  second.append({2});
  EXPECT_EQ(row_binary(second.finish().column(0)), hex("15 01 61 09 02 00 00 00"));
}

class KeptBlocks : public BlockSink {
 public:
  explicit KeptBlocks(std::vector<Block>& blocks) : blocks_(blocks) {}
  void write(const Block& block) override { blocks_.push_back(block); }
  void finish() override {}

 private:
  std::vector<Block>& blocks_;
};

TEST(Writer, WritesAllOfARangeOfStructsOrNone) {
  std::vector<Block> blocks;
  Writer writer(Schema::parse("name String, id UInt8"), std::make_unique<KeptBlocks>(blocks));
  const Error error = error_from([&] { writer.write_rows(std::vector<User>{{1, "a"}, {256, "b"}}); });
  EXPECT_EQ(error.location().row, 2U);
  writer.write_rows(std::array<User, 2>{{{3, "c"}, {4, "d"}}});
  ASSERT_EQ(blocks.size(), 1U);
  EXPECT_EQ(row_binary(blocks[0].column("id")), hex("03 04"));
}

const std::string one_to_five = native("UInt8", 3, hex("01 02 03")) + native("UInt8", 2, hex("04 05"));

std::vector<int> numbers_in(StructRange<One<int>> rows) {
  std::vector<int> numbers;
  for (const One<int>& row : rows) numbers.push_back(row.c);
  return numbers;
}

TEST(StructRange, OutlivesItsReader) {
  static_assert(std::ranges::input_range<StructRange<User>>);
  StructRange<One<int>> rows = reader_of(one_to_five).rows<One<int>>();
  EXPECT_EQ(numbers_in(std::move(rows)), (std::vector{1, 2, 3, 4, 5}));
  EXPECT_EQ(numbers_in(reader_of("").rows<One<int>>()), std::vector<int>());
}

TEST(StructRange, LeavesTheRowsThatItHasNotGivenToTheReader) {
  Reader reader = reader_of(one_to_five);
  EXPECT_EQ(reader.rows<One<int>>().begin()->c, 1);
  EXPECT_EQ(reader.next().value().column(0).bytes(), hex("02 03"));
  {
    auto rows = reader.rows<One<int>>();
    EXPECT_EQ((++rows.begin())->c, 5);
    EXPECT_TRUE(rows.begin() == rows.end());
  }
  reader = reader_of(one_to_five);
  for (const One<int>& row : reader.rows<One<int>>()) {
    if (row.c == 2) break;
  }
  EXPECT_EQ(numbers_in(reader.rows<One<int>>()), (std::vector{3, 4, 5}));
}

TEST(StructRange, NamesABadRowAndGoesOnAfterIt) {
  const std::string type = "Array(UInt8)";
  auto rows = reader_of(native(type, 1, u64s({1}) + hex("01")) + native(type, 2, u64s({0, 1}) + hex("03")))
                  .rows<One<std::array<int, 1>>>();
  auto at = ++rows.begin();
  EXPECT_EQ(error_from([&] { *at; }).location().row, 2U);
  EXPECT_EQ((++at)->c[0], 3);
}

TEST(StructRange, GivesEveryGoodRowBeforeAnErrorOfTheStream) {
  std::vector<int> numbers;
  const Error error = error_from([&] {
    const std::string cut = one_to_five.substr(0, one_to_five.size() - 1);
    for (const One<int>& row : reader_of(cut).rows<One<int>>()) numbers.push_back(row.c);
  });
  EXPECT_EQ(error.code(), ErrorCode::truncated);
  EXPECT_EQ(numbers, (std::vector{1, 2, 3}));
}

TEST(StructRange, DoesNotSkipABlockWhoseDynamicHasAnotherType) {
  const auto dynamic = [](const std::string& type, const std::string& row) {
    return native("Dynamic", 1, u64s({1}) + varuint(1) + varuint(1) + str(type) + u64s({0}) + row);
  };
  Reader reader = reader_of(dynamic("String", hex("01 01 61")) + dynamic("Int8", hex("00 07")));
  auto rows = reader.rows<One<std::variant<int>>>();
  EXPECT_EQ(error_from([&] { *rows.begin(); }).code(), ErrorCode::type_mismatch);
  EXPECT_EQ(error_from([&] { *rows.begin(); }).code(), ErrorCode::type_mismatch);
  EXPECT_EQ(reader.next().value().column(0).at(0), Value("a"));
}

TEST(StructRange, LeavesNothingOfOneRowInTheNext) {
  using Notes = std::vector<std::optional<std::string>>;
  const std::string data = u64s({2, 3, 3}) + hex("00 00 01") + str("long") + str("b") + str("");
  std::vector<Notes> all;
  for (const auto& row : reader_of(native("Array(Nullable(String))", 3, data)).rows<One<Notes>>()) all.push_back(row.c);
  EXPECT_EQ(all, (std::vector<Notes>{{"long", "b"}, {std::nullopt}, {}}));
}

}  // namespace
}  // namespace colwire::test
