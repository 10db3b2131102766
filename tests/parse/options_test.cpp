// The options of the text readers, and what they do for a table's DEFAULTs and dotted columns.

#include <array>

#include "reading.hpp"

namespace colwire::test {
namespace {

using Cases = std::vector<std::array<std::string, 3>>;

/// The value that `text` gives as a `type`, or the error.
std::string value_of(const std::string& text, const std::string& type, InputOptions options) {
  options.structure = Schema::parse("v " + type);
  const Outcome outcome = outcome_of(text, options);
  return outcome.error + outcome.rows.substr(0, outcome.rows.size() - 1);
}

// The times are those that ClickHouse 26.9 reads, and the numbers those of its round() on a Decimal.
TEST(Round, CutsTimesAndRoundsNumbersOnlyOnRequest) {
  const Cases cases{
      {"Decimal(5, 2)", "0.125", "0.13"},
      {"Decimal(5, 2)", "-0.125", "-0.13"},
      {"Decimal(5, 2)", "0.1249999", "0.12"},
      {"Decimal(5, 2)", "-0.0009", "0"},
      {"Decimal(5, 2)", "5e-3", "0.01"},
      {"Decimal(5, 2)", "9995e-3", "10"},
      {"Decimal(40, 1)", "18446744073709551615.96", "18446744073709551616"},
      {"Int8", "2.5", "3"},
      {"Date", "2024-01-02 23:59:59", "2024-01-02"},
      {"Date32", "1969-12-31 12:00:00", "1969-12-31"},
      {"DateTime", "2024-01-02 03:04:05.9", "2024-01-02 03:04:05"},
      {"DateTime", "1700000000999", "2023-11-14 22:13:20"},
      {"DateTime64(1)", "1969-12-31 23:59:59.99", "1969-12-31 23:59:59.9"},
      {"DateTime64(9)", "2024-01-02T03:04:05.1234567899Z", "2024-01-02 03:04:05.123456789"},
      {"Time64(1)", "-00:00:01.99", "-00:00:01.9"},
      {"Array(Decimal(3, 1))", "[0.25]", "[0.3]"},
  };
  InputOptions rounding = as("TSV");
  rounding.round = true;
  for (const auto& [type, text, expected] : cases) {
    EXPECT_EQ(value_of(text, type, rounding), expected) << text;
    const Error error = refusal(text, as("TSV", "v " + type));
    const bool can_also_cut = std::string_view(type).starts_with("DateTime");
    ASSERT_EQ(error.advice().size(), can_also_cut ? 2U : 1U) << text;
    EXPECT_EQ(error.advice()[0].option, "round");
  }
  EXPECT_TRUE(has(value_of("999.995", "Decimal(5, 2)", rounding), "out of its range"));
  EXPECT_TRUE(has(outcome_of(repeated("1\n", 25'000) + "1.5\n", rounding).error, "more precise"));
}

TEST(Date32, RefusesACountOfDaysOutsideTheYearsThatItShows) {
  const InputOptions options = as("JSONCompactEachRow", "v Date32");
  EXPECT_EQ(read("[-719528]\n[2932896]\n", options), "0000-01-01\n9999-12-31\n");
  for (const char* text : {"[-719529]", "[2932897]"}) {
    EXPECT_TRUE(has(outcome_of(text, options).error, "out of its range")) << text;
  }
}

TEST(Thousands, AreTakenOnlyBetweenGroupsOfDigits) {
  InputOptions options = as("TSV");
  options.thousands = ",";
  EXPECT_EQ(value_of("-4,779,736", "Int32", options), "-4779736");
  EXPECT_EQ(value_of("47,79,736.5", "Decimal(9, 1)", options), "4779736.5");
  for (const char* text : {"1,5", "1,50", "0,123", "1234,567", "1,2345", "1,234,56,789", "1.234,567"}) {
    EXPECT_TRUE(has(value_of(text, "Float64", options), "expected a value")) << text;
  }
  options.format = formats::Format::parse("CSV");
  EXPECT_EQ(read("\"4,779\",\"1,234.5\",\"1,5\"\n12,7,x\n", options), "4779\t1234.5\t1,5\n12\t7\tx\n");

  options = as("TSV");
  options.thousands = ".";
  EXPECT_TRUE(has(outcome_of("1\n", options).error, "decimal_comma"));
  options.decimal_comma = true;
  EXPECT_EQ(read("1.234,5\t1.234\t1.5\n", options), "1234.5\t1234\t1.5\n");
  options.thousands = "\u00a0";
  EXPECT_EQ(read("1\u00a0234,5\n", options), "1234.5\n");
}

TEST(DateFormat, ReadsWhatStrptimeDoes) {
  const Cases cases{
      {"%m/%d/%y", "6/9/17", "2017-06-09 00:00:00.000"},
      {"%d/%m/%y", "6/9/17 10:30", "2017-09-06 10:30:00.000"},
      {"%d/%m/%y", "2017-06-09T10:30:00Z", "2017-06-09 10:30:00.000"},
      {"%Y-%d-%m", "2017-06-09 10:30:00", "2017-09-06 10:30:00.000"},
      {"%b %Y", "Mar 2024", "2024-03-01 00:00:00.000"},
      {"%d/%b/%Y:%H:%M:%S %z", "10/Oct/2000:13:55:36 -0700", "2000-10-10 20:55:36.000"},
      {"%D %I:%M:%S.%f %p", "06/09/17 01:02:03.25 PM", "2017-06-09 13:02:03.250"},
      {"%m/%d/%y", "2/30/17", "not a date or time that exists"},
      {"%m/%d/%Y", "13/01/2017", "expected a value"},
      {"%m/%d/%Y", "6/9/17", "two-digit year"},
      {"%Y-%d-%m", "2017-01-13", "expected a value"},
      {"%y%m%d%H%M", "1713991030", "expected a value"},
      {"%m/%d", "6/9", "with a year"},
      {"%F %T %Z", "2017-06-09 10:30:00 PST", "cannot have %Z"},
  };
  InputOptions options = as("TSV");
  for (const auto& [format, text, expected] : cases) {
    options.date_format = format;
    EXPECT_TRUE(has(value_of(text, "DateTime64(3)", options), expected)) << text;
  }
  options.date_format = "%m/%d/%y";
  EXPECT_EQ(read("6/9/17\n", options, "TSVWithNamesAndTypes"), "c1\nNullable(Date)\n2017-06-09\n");
}

TEST(Null, TakesThePlaceOfTheEscape) {
  InputOptions options = as("CSV", "a Nullable(String), t Tuple(Nullable(UInt8), UInt8)");
  options.null = "NA";
  EXPECT_EQ(read("NA,NA,1\n\"NA\",1,1\n\\N,1,1\n", options), "\\N\t(NULL,1)\nNA\t(1,1)\n\\\\N\t(1,1)\n");
  options.structure.reset();
  EXPECT_EQ(read("n\nNA\n1\n", options, "TSVWithNamesAndTypes"), "n\nNullable(Int64)\n\\N\n1\n");
  options = as("TSV", "a Nullable(String), b UInt8");
  options.null = "";
  EXPECT_EQ(read("\t1\n", options), "\\N\t1\n");
}

TEST(SkipLines, CountsLinesWhateverTheyHold) {
  InputOptions options = as("CSV", "a UInt8, b UInt8");
  options.skip_lines = 3;
  EXPECT_EQ(read("sep=;\n\"open\n" + repeated("x", 300'000) + "\nb;a\n1;2\n", options), "2\t1\n");
  EXPECT_EQ(refusal("\n\n\n1,x\n", options).location().line, 4U);
  EXPECT_EQ(read("1,2\n", options), "");
}

TEST(Encoding, IsConvertedInAnyChunking) {
  using namespace std::string_literals;
  const Cases cases{
      {"windows-1252", "caf\xe9\t\x80\n", "café\t€\n"},
      {"UTF-16", "\xff\xfe\xe9\0\t\0\x3d\xd8\0\xde\n\0"s, "é\t😀\n"},
      {"SHIFT_JIS", "\x95\x5c\t1", "表\t1\n"},
      {"windows-1258", "1\ta", "1\ta\n"},
  };
  InputOptions options = as("TSV");
  for (const auto& [encoding, text, expected] : cases) {
    options.encoding = encoding;
    for (const std::size_t step : {1, 3, 100}) {
      const Outcome outcome = outcome_of(std::make_unique<NamedText>("", text, step), options);
      EXPECT_EQ(outcome.rows + outcome.warnings + outcome.error, expected);
    }
  }
  options.encoding = "latin1";
  EXPECT_TRUE(read(repeated("\xe9\n", 200'000), options) == repeated("é\n", 200'000));
  options.encoding = "UTF-8";
  for (const char* text : {"a\nb\xe9\n", "a\nb\xc3"}) {
    const auto [rows, error] = rows_then_error(text, options);
    EXPECT_EQ(rows, 1U);
    EXPECT_EQ(error.offset(), 3U);
  }
  options.encoding = "no such";
  EXPECT_EQ(refusal("", options).code(), ErrorCode::invalid_argument);
}

TEST(Rename, HoldsInEveryFormatWithNames) {
  const std::vector<std::array<std::string, 2>> inputs{
      {"CSV", "a,b\n1,2\n"},
      {"JSONEachRow", R"({"a":1,"b":2})"},
      {"JSONCompactEachRowWithNames", R"(["a","b"] [1,2])"},
      {"RowBinaryWithNamesAndTypes", "\x02" + str("a") + str("b") + str("UInt8") + str("UInt8") + "\x01\x02"},
      {"Native", "\x02\x01" + str("a") + str("UInt8") + "\x01" + str("b") + str("UInt8") + "\x02"},
  };
  for (const auto& [format, text] : inputs) {
    for (const std::string_view structure : {"", "b UInt8, x UInt8"}) {
      InputOptions options = as(format, structure);
      options.rename = {{"a", "b"}, {"b", "x"}};
      EXPECT_EQ(read(text, options, "TSVWithNames"), "b\tx\n1\t2\n") << format;
      options.columns = {"x", "b"};
      EXPECT_EQ(read(text, options, "TSVWithNames"), "x\tb\n2\t1\n") << format;
    }
    InputOptions options = as(format);
    options.rename = {{"z", "y"}};
    EXPECT_TRUE(has(outcome_of(text, options).warnings, "no column \"z\" to rename")) << format;
    options.rename = {{"a", "b"}};
    EXPECT_TRUE(has(outcome_of(text, options).error, "two columns")) << format;
  }
}

TEST(MissingValues, AreMarkedInEveryTextFormat) {
  const Cases inputs{
      {"CSV", "1,,,\n2,7,\\N,1\n3,NULL,4,\\N\n", "a101 n100 "},
      {"TSV", "1\t\\N\t\\N\t\\N\n2\t7\t\\N\t1\n3\t\\N\t4\t5\n", "a101 "},
      {"JSONEachRow", R"({"id":1} {"id":2,"a":7,"n":null,"k":1} {"id":3,"a":null,"n":4})", "a101 n100 "},
      {"Values", "(1,DEFAULT,default,DEFAULT),(2,7,NULL,1),(3,NULL,4,NULL)", "a101 n100 "},
  };
  for (const auto& [format, text, expected] : inputs) {
    InputOptions options = as(format, "id UInt8, a UInt8, n Nullable(UInt8), k UInt8");
    options.optional_columns = {{"a", "id * 2"}, {"n", "id"}, {"k", "5"}};
    EXPECT_TRUE(has(outcome_of(text, options).error, "the server computes the DEFAULT")) << format;
    std::string marks;
    options.on_missing = [&](const std::string& column, std::span<const std::uint8_t> missing) {
      marks += column;
      for (const std::uint8_t mark : missing) marks += static_cast<char>('0' + mark);
      marks += ' ';
    };
    EXPECT_EQ(read(text, options), "1\t0\t\\N\t5\n2\t7\t\\N\t1\n3\t0\t4\t5\n") << format;
    EXPECT_EQ(marks, expected) << format;
  }
}

TEST(EphemeralColumns, AreFedOnlyByName) {
  const Cases inputs{
      {"CSV", "1,2\n", "id\th\n1\t2\n"},           {"CSV", "h,id\n2,1\n", "id\th\n1\t2\n"},
      {"CSV", "id,raw\n1,x\n", "id\traw\n1\tx\n"}, {"Values", "(1,2)", "id\th\n1\t2\n"},
      {"RowBinary", "\x01\x02", "id\th\n1\t2\n"},  {"JSONEachRow", R"({"raw":"x","id":1})", "id\traw\n1\tx\n"},
  };
  for (const auto& [format, text, expected] : inputs) {
    InputOptions options = as(format, "id UInt8, h UInt8, raw String");
    options.optional_columns = {{"h", "length(raw)"}, {"raw", "EPHEMERAL"}};
    EXPECT_EQ(read(text, options, "TSVWithNames"), expected) << text;
  }
}

TEST(NestedJson, FillsDottedColumns) {
  InputOptions options =
      as("JSONEachRow", "`m.a.b` UInt8, `m.c` String, `n.x` Array(UInt8), t Tuple(a UInt8), `t.a` UInt8");
  EXPECT_EQ(
      read(R"({"m":{"a":{"b":1},"c":"x"},"n":{"x":[1,2]},"t":{"a":3}} {"n":{},"m.a":{"b":2}} {"m":null})", options),
      "1\tx\t[1,2]\t(3)\t0\n2\t\t[]\t(0)\t0\n0\t\t[]\t(0)\t0\n");
  EXPECT_TRUE(mentions(refusal(R"({"m":{"c":"x"},"m.c":"y"})", options), "\"m.c\" appears twice"));
  EXPECT_TRUE(mentions(refusal(R"({"m":{"z":1}})", options), "found \"m.z\""));
  EXPECT_TRUE(mentions(refusal(R"({"n":[{"x":1}]})", options), "found \"n\""));
  options.skip_unknown_columns = true;
  EXPECT_EQ(read(R"({"m":{"z":{"b":1},"c":"x"}})", options), "0\tx\t[]\t(0)\t0\n");
}

}  // namespace
}  // namespace colwire::test
