// What the server has no answer for: errors, their rows, and rounding. tests/e2e/python/test_cast.py has the values.

#include <colwire/builder.hpp>
#include <colwire/cast.hpp>

#include <gtest/gtest.h>

#include "support/bytes.hpp"

namespace colwire::test {
namespace {

using Texts = std::vector<std::string>;

Column column_of(const std::string& type, const Texts& texts) {
  BlockBuilder builder(Schema::parse("c " + type));
  for (const std::string& text : texts) {
    text == "\\N" ? builder.column(0).append_default() : builder.column(0).append_text(text);
  }
  return builder.finish().column(0);
}

Texts converted(const std::string& from, const Texts& texts, const std::string& to, const CastOptions& options = {}) {
  const Column column = cast(column_of(from, texts), Type::parse(to), options);
  EXPECT_EQ(column.type(), Type::parse(to));
  Texts shown;
  for (std::size_t row = 0; row < column.size(); ++row) shown.push_back(to_string(column.at(row)));
  return shown;
}

Error refusal(const std::string& from, const Texts& texts, const std::string& to, const CastOptions& options = {}) {
  const Column column = column_of(from, texts);
  return error_from([&] { cast(column, Type::parse(to), options); });
}

struct Pair {
  std::string from;
  Texts texts;
  std::string to;
  Texts expected{};
};

TEST(Cast, NamesTheRowOfAMisfitAtAnyDepth) {
  for (const auto& [from, texts, to, path] :
       std::vector<Pair>{{"Int32", {"1", "2", "300"}, "UInt8", {""}},
                         {"Nullable(Int32)", {"\\N", "2", "300"}, "Nullable(UInt8)", {""}},
                         {"Nullable(Int32)", {"1", "2", "\\N"}, "UInt8", {""}},
                         {"LowCardinality(String)", {"1", "1", "x"}, "UInt8", {""}},
                         {"Array(Array(Int32))", {"[[1,2],[3]]", "[]", "[[],[300]]"}, "Array(Array(UInt8))", {""}},
                         {"Array(Tuple(a Nullable(Int32)))",
                          {"[(NULL)]", "[(1),(2)]", "[(300)]"},
                          "Nested(a Nullable(UInt8))",
                          {"a"}},
                         {"Variant(Int32, String)", {"1", "\\N", "x"}, "Nullable(UInt8)", {""}},
                         {"Int32", {"1", "-1", "300"}, "Variant(Int8, UInt8)", {""}},
                         {"JSON", {"{}", R"({"a":{"b":1}})", R"({"a":{"b":300}})"}, "JSON(a.b UInt8)", {"a.b"}},
                         {"String", {"{}", "{}", R"({"a":"x"})"}, "JSON(a UInt8)", {"a"}},
                         {"Array(Float32)", {"[1,2]", "[1,2]", "[1]"}, "QBit(Float32, 2)", {""}}}) {
    SCOPED_TRACE(testing::Message() << from << " into " << to);
    const Error error = refusal(from, texts, to);
    EXPECT_EQ(error.code(), ErrorCode::type_mismatch);
    EXPECT_EQ(error.location().row, 3U);
    EXPECT_EQ(error.location().column, path[0]);
  }
}

TEST(Cast, RoundsOnlyWhenAskedAndSaysHowToAsk) {
  const Texts halves{"1.25", "-1.25", "1.24", "-0.04"};
  const Texts rounded{"1.3", "-1.3", "1.2", "0"};
  for (const auto& [from, texts, to, expected] :
       std::vector<Pair>{{"Decimal(9, 2)", halves, "Decimal(9, 1)", rounded},
                         {"Decimal(60, 2)", halves, "Decimal(9, 1)", rounded},
                         {"Float64", halves, "Decimal(9, 1)", rounded},
                         {"Float32", halves, "Decimal(60, 1)", rounded},
                         {"String", halves, "Decimal(9, 1)", rounded},
                         {"Float64", {"2.5", "-0.4"}, "Int8", {"3", "0"}},
                         {"Int64", {"16777217"}, "Float32", {"16777216"}},
                         {"UInt256", {"9007199254740993"}, "Float64", {"9007199254740992"}},
                         {"DateTime64(3)", {"1969-12-31 23:59:59.999"}, "DateTime64(0)", {"1969-12-31 23:59:59"}},
                         {"Float64", {"-0.5"}, "DateTime64(0)", {"1969-12-31 23:59:59"}},
                         {"String", {"2024-01-01 10:00:00.9"}, "DateTime", {"2024-01-01 10:00:00"}},
                         {"DateTime('Asia/Tokyo')", {"2024-01-02 01:00:00"}, "Date", {"2024-01-02"}},
                         {"Time64(1)", {"-00:00:01.9"}, "Time", {"-00:00:01"}}}) {
    SCOPED_TRACE(testing::Message() << from << " into " << to);
    const Error error = refusal(from, texts, to);
    ASSERT_EQ(error.advice().size(), 1U);
    EXPECT_EQ(error.advice()[0].option, "round");
    EXPECT_EQ(converted(from, texts, to, {.round = true}), expected);
  }
}

TEST(Cast, RefusesWhatTheTypeCannotShowEvenWhenRounding) {
  for (const auto& [from, texts, to, unused] :
       std::vector<Pair>{{"Int32", {"2932897"}, "Date32"},
                         {"Int32", {"-719529"}, "Date32"},
                         {"Int64", {"253402300800000"}, "DateTime64(3)"},
                         {"Int64", {"253402300799"}, "DateTime64(0, 'Asia/Tokyo')"},
                         {"Int32", {"3600000"}, "Time"},
                         {"Date", {"1970-01-01"}, "DateTime('Asia/Tokyo')"},
                         {"Date", {"2011-12-30"}, "DateTime('Pacific/Apia')"},
                         {"Float64", {"99.95"}, "Decimal(3, 1)"},
                         {"Float64", {"inf"}, "Int64"},
                         {"Float64", {"0.6"}, "Bool"},
                         {"IPv6", {"::1"}, "IPv4"},
                         {"IntervalMonth", {"1"}, "IntervalDay"},
                         {"Tuple(Array(String), Array(UInt8))", {"(['a'],[])"}, "Map(String, UInt8)"}}) {
    SCOPED_TRACE(testing::Message() << from << " into " << to);
    const Error error = refusal(from, texts, to, {.round = true});
    EXPECT_EQ(error.code(), ErrorCode::type_mismatch);
    EXPECT_TRUE(error.advice().empty());
  }
  EXPECT_EQ(converted("Int64", {"253402318799"}, "DateTime64(0, 'America/New_York')"), Texts{"9999-12-31 23:59:59"});
}

TEST(Cast, GivesEachValueTheNearestAlternative) {
  const auto chosen = [](const std::string& from, const Texts& texts, const std::string& to) {
    const Column column = cast(column_of(from, texts), Type::parse(to));
    Texts types;
    for (std::size_t row = 0; row < column.size(); ++row) types.push_back(column.at(row).type().name());
    return types;
  };
  EXPECT_EQ(chosen("Int32", {"1", "300", "2", "70000", "-1"}, "Variant(Date, String, UInt8, UInt16)"),
            (Texts{"UInt16", "UInt16", "UInt16", "String", "String"}));
  EXPECT_EQ(chosen("Int32", {"1", "300", "2"}, "Variant(Int8, UInt16)"), (Texts{"Int8", "UInt16", "Int8"}));
  EXPECT_EQ(chosen("Date32", {"2024-01-02"}, "Variant(Int64, String)"), Texts{"String"});
  EXPECT_EQ(chosen("Array(Int32)", {"[1]", "[300]"}, "Variant(Array(String), Array(UInt8))"),
            (Texts{"Array(UInt8)", "Array(String)"}));
}

TEST(Cast, TakesTheZoneOfTheOptionsOnlyForATypeWithoutOne) {
  const CastOptions tokyo{.timezone = "Asia/Tokyo"};
  EXPECT_EQ(converted("Date", {"2024-01-02"}, "DateTime", tokyo), Texts{"2024-01-01 15:00:00"});
  EXPECT_EQ(converted("Date", {"2024-01-02"}, "DateTime('UTC')", tokyo), Texts{"2024-01-02 00:00:00"});
  EXPECT_EQ(converted("DateTime", {"2024-01-01 15:00:00"}, "String", tokyo), Texts{"2024-01-02 00:00:00"});
}

TEST(Cast, NeverLooksAtWhatLiesUnderANull) {
  EXPECT_EQ(converted("Nullable(String)", {"\\N", "1"}, "Nullable(UInt8)"), (Texts{"\\N", "1"}));
  EXPECT_EQ(
      converted("LowCardinality(Nullable(String))", {"\\N", "b"}, "Enum8('a' = 5, 'b' = 6)", {.null_as_default = true}),
      (Texts{"a", "b"}));
}

TEST(Cast, PutsPathsTogetherForATypedPathAndLeavesOutSkippedOnes) {
  EXPECT_EQ(converted("JSON", {R"({"m":{"k":1},"s":2})"}, "JSON(m Map(String, UInt8), SKIP s)"),
            Texts{R"({"m":{"k":1}})"});
}

}  // namespace
}  // namespace colwire::test
