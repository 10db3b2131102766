// Expected values are what ClickHouse 26.7 prints for the clean form of each input.

#include <colwire/builder.hpp>
#include <colwire/formats.hpp>

#include <gtest/gtest.h>

#include <random>

#include "parse/json_column.hpp"
#include "reading.hpp"

namespace colwire {
namespace {

using namespace std::string_literals;
using namespace test;

struct ValueCase {
  std::string type;
  std::string text;
  std::string expected;
};

TEST(Values, AreReadInEverySpelling) {
  const std::vector<ValueCase> cases{
      {"Int8", "-128", "-128"},
      {"UInt8", " +007 ", "7"},
      {"Int32", "1.0", "1"},
      {"Int32", "1.5E3", "1500"},
      {"UInt64", "18446744073709551615", "18446744073709551615"},
      {"Int128", "-170141183460469231731687303715884105728", "-170141183460469231731687303715884105728"},
      {"Float64", "5e-324", "5e-324"},
      {"Float32", "-Infinity", "-inf"},
      {"Decimal(5, 2)", "-.50", "-0.5"},
      {"Decimal(5, 2)", "99999e-2", "999.99"},
      {"Bool", "Yes", "true"},
      {"Nullable(Int8)", "NULL", "\\N"},
      {"Nullable(Int8)", "", "\\N"},
      {"Nullable(String)", "NULL", "NULL"},
      {"Enum8('1' = 2, 'b' = 1, 'c' = 3)", "1", "1"},
      {"Enum8('1' = 2, 'b' = 1, 'c' = 3)", "3", "c"},
      {"Date", "2024/3/5", "2024-03-05"},
      {"Date", "20240305", "2024-03-05"},
      {"Date", "5.3.2024", "2024-03-05"},
      {"Date", "March 5, 2024", "2024-03-05"},
      {"Date", "03/25/2024", "2024-03-25"},
      {"Date32", "1900-01-01 00:00:00", "1900-01-01"},
      {"DateTime", "2024-03-05T09:30:00+05:30", "2024-03-05 04:00:00"},
      {"DateTime", "2024-03-05T09:30:00.000Z", "2024-03-05 09:30:00"},
      {"DateTime", "Tue, 5 Mar 2024 09:30:00 GMT", "2024-03-05 09:30:00"},
      {"DateTime", "2024-03-05 12:30 AM", "2024-03-05 00:30:00"},
      {"DateTime", "1700000000", "2023-11-14 22:13:20"},
      {"DateTime('Asia/Tokyo')", "2024-03-05T00:00:00Z", "2024-03-05 09:00:00"},
      {"DateTime64(3)", "1700000000123", "2023-11-14 22:13:20.123"},
      {"DateTime64(3)", "1969-12-31 23:59:59.25", "1969-12-31 23:59:59.250"},
      {"Time64(3)", "-100:00:01.5", "-100:00:01.500"},
      {"UUID", "550E8400E29B41D4A716446655440000", "550e8400-e29b-41d4-a716-446655440000"},
      {"IPv6", "10.0.0.1", "::ffff:10.0.0.1"},
      {"String", R"(\x41\d\/)", R"(A\\d/)"},
      {"Array(Nullable(String))", R"([ 'it''s', "b", NULL ])", R"(['it\'s','b',NULL])"},
      {"Map(UInt8, Tuple(Date, Bool))", "{1:('2024-01-02',true)}", "{1:('2024-01-02',true)}"},
  };
  for (const auto& [type, text, expected] : cases) {
    EXPECT_EQ(read("0\t" + text + "\n", as("TSV", "n UInt8, v " + type)), "0\t" + expected + "\n")
        << type << ' ' << text;
  }
}

TEST(Values, AreNeverWrappedOrCut) {
  const std::vector<ValueCase> cases{
      {"UInt8", "256", "out of its range"},
      {"UInt8", "-1", "out of its range"},
      {"Int64", "9223372036854775808", "out of its range"},
      {"UInt64", "18446744073709551616", "out of its range"},
      {"UInt256", "1e78", "out of its range"},
      {"Int32", "1.5", "more precise"},
      {"Int32", "12abc", "12abc"},
      {"Int32", "1234567:", "1234567:"},
      {"Float32", "1e39", "out of its range"},
      {"Float64", "1,5", "decimal_comma"},
      {"Decimal(5, 2)", "1000", "out of its range"},
      {"Decimal(5, 2)", "0.001", "more precise"},
      {"Date", "1969-12-31", "out of its range"},
      {"Date", "2149-06-07", "out of its range"},
      {"Date", "2023-02-29", "not a date or time that exists"},
      {"Date", "2024-01-02 03:04:05", "more precise"},
      {"Date", "01/02/2024", "day_first"},
      {"Date", "13/02/24", "two-digit year"},
      {"Date", "45293", "45293"},
      {"DateTime", "45293.5", "45293.5"},
      {"DateTime", "2106-02-07 06:28:16", "out of its range"},
      {"DateTime", "2024-01-02 03:04:05.5", "more precise"},
      {"DateTime('Europe/Berlin')", "2024-03-31 02:30:00", "change of the clocks"},
      {"DateTime64(9)", "2262-04-12 00:00:00", "out of its range"},
      {"Time", "1000:00:00", "out of its range"},
      {"IPv4", "1.2.3.256", "IPv4"},
      {"Enum8('a' = 1)", "2", "Enum8"},
      {"FixedString(2)", "abc", "out of its range"},
      {"Array(UInt8)", "[1,300]", "\"300\""},
      {"Array(UInt8)", "[1,2", "Array(UInt8)"},
      {"Tuple(UInt8, UInt8)", "(1,2,3)", "Tuple"},
      {"QBit(Float32, 2)", "[1]", "expected 2 values"},
      {"Variant(UInt8, Date)", "x", "Variant"},
      {"JSON", R"({"a":1,"a":2})", "twice"},
      {"JSON", R"({"a":1} x)", "JSON"},
  };
  for (const auto& [type, text, expected] : cases) {
    const auto [rows, error] = rows_then_error("0\t\\N\n1\t" + text + "\n", as("TSV", "n UInt8, v " + type));
    EXPECT_EQ(rows, 1U) << type;
    EXPECT_TRUE(mentions(error, "line 2, column \"v\"") && mentions(error, expected)) << error.what();
  }
}

TEST(Json, InfersTheTypesOfPaths) {
  const std::string inner = "JSON(max_dynamic_types=16, max_dynamic_paths=256)";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"-1", "Int64"},
      {"9223372036854775808", "UInt64"},
      {"1.0", "Float64"},
      {"true", "Bool"},
      {R"("1")", "String"},
      {R"("2024-01-02")", "Date"},
      {R"("1960-01-02")", "DateTime64(9)"},
      {R"("2024-01-02T03:04:05Z")", "DateTime"},
      {R"("2400-01-02 00:00:00")", "String"},
      {"[]", "Array(Nullable(String))"},
      {"[1,null,1.5]", "Array(Nullable(Float64))"},
      {"[[1],null]", "Array(Array(Nullable(Int64)))"},
      {R"(["2024-01-02","a"])", "Array(Nullable(String))"},
      {R"([1,"a"])", "Array(Dynamic)"},
      {"[-1,9223372036854775808]", "Array(Dynamic)"},
      {R"([{"a":1}])", "Array(" + inner + ")"},
      {R"([{"a":1},null])", "Array(Nullable(" + inner + "))"},
      // ClickHouse refuses the first, and changes the others.
      {"18446744073709551616", "Int128"},
      {"[1,true]", "Array(Dynamic)"},
      {R"("2024-02-30")", "String"},
  };
  for (const auto& [value, type] : cases) {
    BlockBuilder texts(Schema::parse("s String"));
    texts.column(0).append("{\"a\":" + value + "}");
    const Column column = parse::json_column(texts.finish().column(0), Type::parse("JSON"), {});
    EXPECT_EQ(column.child(0).child(0).type().name(), type) << value;
  }
}

TEST(AppendText, ReadsDocumentsAndUndoesABadOne) {
  BlockBuilder builder(Schema::parse("doc JSON(u.id UInt8, SKIP tmp, SKIP REGEXP '^x\\\\d')"));
  ColumnBuilder doc = builder.column("doc");
  doc.append_text("{\"u\":{\"id\":7},\"tmp\":{\"a\":1},\"x1\":2,\"s\":\"\xff\\u00e9\",\"n\":null}");
  const Error error = error_from([&] { doc.append_text(R"({"s":"a","u":{"id":300}})"); });
  EXPECT_EQ(error.location().column, "doc.u.id");
  EXPECT_EQ(error_from([&] { doc.append_text(""); }).code(), ErrorCode::type_mismatch);
  doc.append_text("{}");
  EXPECT_EQ(printed(builder.finish()), "{\"s\":\"\xffé\",\"u\":{\"id\":7}}\n{\"u\":{\"id\":0}}\n");
}

TEST(Variant, TakesTheTypeThatFitsBest) {
  Reader reader = formats::open(memory_source(R"({"v":1}{"v":300}{"v":"1"}{"v":[1]}{"v":"2024-01-02"}{"v":true})"),
                                as("JSONEachRow", "v Variant(String, UInt8, Int64, Array(UInt8), Date, Bool)"));
  const Block block = *reader.next();
  std::string types;
  for (std::size_t row = 0; row < block.rows(); ++row) types += block.column(0).at(row).type().name() + ' ';
  EXPECT_EQ(types, "UInt8 Int64 String Array(UInt8) Date Bool ");
}

TEST(Files, AsPeopleSaveThemGiveTheCleanResult) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"CSV", "id,name,day\n1,\"a \"\"b\"\"\",2024-01-31\n2,c,2024-02-01\n"},
      {"CSV", "\xef\xbb\xbfid,name,day\r\n1,\"a \"\"b\"\"\",2024-01-31\r\n2,c,2024-02-01"},
      {"CSV", "id,name,day\r1,\"a \"\"b\"\"\",2024-01-31\r2,c,2024-02-01\r"},
      {"CSV", "\nid , name , day\n\n 1 , \"a \"\"b\"\"\" , 2024-01-31\n\n2,c,2024-02-01\n  \n"},
      {"CSV", "id,name,day,\n1,\"a \"\"b\"\"\",2024-01-31,\n2,c,2024-02-01,\n"},
      {"CSV", "sep=;\nid;name;day\n\"1\";\"a \"\"b\"\"\";\"31.01.2024\"\n\"2\";\"c\";\"01.02.2024\"\n"},
      {"TSV", "id\tname\tday\r\n1\ta \"b\"\t2024-01-31\r\n\r\n2\tc\t2024-02-01\r\n"},
      {"TSV", "id\tname\tday\n1\t\"a \"\"b\"\"\"\t2024-01-31\n2\tc\t2024-02-01\n"},
      {"JSONEachRow",
       "[\n {\"id\": 1, \"name\": \"a \\\"b\\\"\",\n \"day\": \"2024-01-31\"},\n "
       "{\"day\":\"2024-02-01\",\"name\":\"c\",\"id\":2}\n]"},
      {"JSONCompactEachRowWithNames",
       "[\"id\",\"name\",\"day\"]\n[1,\"a \\\"b\\\"\",\"2024-01-31\"]\n[2,\"c\",\"2024-02-01\"]"},
  };
  const std::string structure = "id Nullable(Int64), name Nullable(String), day Nullable(Date)";
  for (const auto& [format, text] : files) {
    for (const InputOptions& options : {as(format), as(format, structure)}) {
      EXPECT_EQ(read(text, options, "TSVWithNamesAndTypes"),
                "id\tname\tday\nNullable(Int64)\tNullable(String)\tNullable(Date)\n1\ta "
                "\"b\"\t2024-01-31\n2\tc\t2024-02-01\n")
          << text;
    }
  }
}

TEST(Files, ThatAreAmbiguousOrBrokenGetTheirCauseNamed) {
  const std::vector<std::array<std::string, 3>> files{
      {"CSV", "Sales\n\nid,n\n1,2\n", "line 1: \"Sales\" seems to be a title above a table that starts on line 3"},
      {"CSV", "Sales,\nid,n\n1,2\n", "title"},
      {"CSV", "id;n\n1;2,5\n", "csv_delimiter to ;"},
      {"CSV", "1;2,5\n2;3,5\n", "csv_delimiter to ;"},
      {"CSV", "\"a\";\"b\"\n", "csv_delimiter to ;"},
      {"CSV", "id\tn\n1\t2\n", "format to TSV"},
      {"TSV", "id,n\n1,2\n", "format to CSV"},
      {"CSV", "id,n\n1,2\n3,4,5\n", "line 3: expected 2 fields, found 3"},
      {"CSV", "id,s\n1,\"a\nb\"\n2\n", "line 4, column \"s\": expected 2 fields, found 1"},
      {"CSV", "id,s\n1,x\n2,\"a\n3,b\n", "line 3: the input ends inside the row"},
      {"CSV", "id,s\n1,\"a\"b\"\n", "after a closing quote"},
      {"CSV", "\xff\xfei\0d\0"s, "UTF-16"},
      {"JSONEachRow", "{\"a\":1}\n{\"a\":2", "line 2: the input ends inside the row"},
      {"JSONEachRow", "{\"a\":1}\n{\"a\":oops}\n", "line 2: expected a row that is a JSON object"},
      {"JSONEachRow", "{\"a\":1,\"a\":2}", "twice"},
      {"TSVWithNamesAndTypes", "a\nUInt9\n", "line 2"},
      {"RowBinaryWithNamesAndTypes", "\x01\x01n\x06UInt16\x01", "the input ends inside a row"},
      {"RowBinary", "", "structure"},
  };
  for (const auto& [format, text, cause] : files) {
    const Error error = refusal(text, as(format));
    EXPECT_TRUE(mentions(error, cause)) << error.what();
  }
}

TEST(Options, SettleWhatIsAmbiguous) {
  InputOptions options = as("CSV");
  EXPECT_EQ(read("1,01/02/2024\n2,13/02/2024\n", options), "1\t2024-02-01\n2\t2024-02-13\n");
  options.csv_delimiter = ';';
  options.decimal_comma = true;
  options.day_first = false;
  options.timezone = "Asia/Tokyo";
  EXPECT_EQ(read("1,5;01/02/2024 09:00\n", options), "1.5\t2024-01-02 00:00:00\n");
  options.structure = Schema::parse("n Float64, s String");
  EXPECT_TRUE(mentions(refusal("1.234,5;x\n", options), "thousands separator"));
}

TEST(Structure, IsMatchedByName) {
  InputOptions options = as("CSV", "user_id UInt8, t Tuple(a UInt8, b String), missing Nullable(UInt8)");
  EXPECT_EQ(read("t.a,t.b, User ID\n1,x,2\n", options), "2\t(1,'x')\t\\N\n");
  EXPECT_TRUE(mentions(refusal("user_id,missing,other\n1,2,3\n", options), "found \"other\""));
  options.skip_unknown_columns = true;
  options.columns = {"missing", "user_id"};
  EXPECT_EQ(read("user_id,missing,other\n1,2,3\n", options), "2\t1\n");
  EXPECT_EQ(read("\x02\x01"
                 "b\x01"
                 "a\x07\x01x",
                 as("RowBinaryWithNames", "a String, b UInt8, c UInt8")),
            "x\t7\t0\n");
}

TEST(Structure, GivesEachMissingColumnItsOwnDefault) {
  InputOptions options = as("CSVWithNames", "a UInt8, b String, c String");
  options.columns = {"a", "b", "c"};
  options.optional_columns = {{"b", "'x'"}, {"c", "'y'"}};
  EXPECT_EQ(read("a\n" + repeated("1\n", 2000), options), repeated("1\tx\ty\n", 2000));
}

TEST(Tsv, KeepsQuotesThatAreData) {
  for (const std::string text : {"1\t\"\n2\t\"\n", "1\t\"a\"\n", "\\N\t\"a\"\"b\"\n"})
    EXPECT_EQ(read(text, as("TSV")), text);
}

TEST(Inference, KeepsEveryValueAsItIs) {
  const auto types_of = [](std::string_view text, std::string_view format) {
    return formats::open(memory_source(text), as(format)).schema().to_string();
  };
  EXPECT_EQ(
      types_of("007,\"1\",1,1960-01-01,\"[1]\"\n1,\"2\",1.5,,[]\n", "CSV"),
      "c1 Nullable(String), c2 Nullable(String), c3 Nullable(Float64), c4 Nullable(Date32), c5 Array(Nullable(Int64))");
  EXPECT_EQ(types_of(R"({"o":{"b":1}} {"o":{"a":[1,"x"]},"n":-1} {"n":18446744073709551615})", "JSONEachRow"),
            "o Tuple(a Array(Dynamic), b Nullable(Int64)), n Nullable(Int128)");
}

TEST(Inference, ShowsTheStructureForALaterRowThatDoesNotFit) {
  const auto [rows, error] = rows_then_error("id,n\n" + repeated("1,2\n", 70'000) + "1,2.5\nx,2\n", as("CSV"));
  EXPECT_EQ(rows, 70'000U);
  EXPECT_TRUE(mentions(error, "line 70002, column \"n\"")) << error.what();
  EXPECT_TRUE(mentions(error, "structure to id Nullable(Int64), n Nullable(Float64)")) << error.what();
  EXPECT_TRUE(mentions(refusal(repeated("1\n", 25'000) + "007\n", as("CSV")), "leading zero"));
  EXPECT_TRUE(mentions(refusal(repeated("{\"a\":1}\n", 25'000) + "{\"b\":1}", as("JSONEachRow")), "line 25001"));
}

// The padding moves the end of the reader's buffer through every byte of a row.
TEST(Rows, AreReadWholeWhereverTheBufferEnds) {
  const std::vector<std::array<std::string, 3>> formats{
      {"CSV", "\"#\",0\r\n", "\"a\"\"\n\",12\r\n"},
      {"TSV", "#\t0\r\n", "a\"\\n\t12\r\n"},
      {"JSONEachRow", R"({"s":"#"})", R"({"s":"a\"\n","n":12,"x":null})"},
      {"Values", "('#',0),", R"(('a"\n',12),)"},
  };
  for (const auto& [format, first, row] : formats) {
    InputOptions options = as(format, "s String, n UInt8");
    options.skip_unknown_columns = true;
    for (std::size_t shift = 0; shift < row.size(); ++shift) {
      const std::string padding((std::size_t{64} << 10) - 200 + shift, 'p');
      const std::string text = std::string(first).replace(first.find('#'), 1, padding) + repeated(row, 2500);
      ASSERT_TRUE(read(text, options) == padding + "\t0\n" + repeated("a\"\\n\t12\n", 2500)) << format << shift;
    }
  }
}

TEST(Trailer, IsTheServersErrorAfterTheGoodRows) {
  const std::string trailer =
      "\r\n__exception__\r\nabcdefghijklmnop\r\nCode: 395. DB::Exception: no\n29 abcdefghijklmnop\r\n__exception__\r\n";
  const std::vector<std::pair<InputOptions, std::string>> dumps{
      {as("TSV", "s String"), "a\nb\n" + trailer},
      {as("CSV"), "1,2\n3,4\n5," + trailer},
      {as("JSONEachRow"), "{\"a\":1}\n{\"a\":2}\n" + trailer},
      {as("RowBinary", "n UInt8"), "\x01\x02" + trailer},
      {as("RowBinary", "n UInt16"), "\x01\x02\x03\x04\x05" + trailer},
      {as("TSV", "n UInt8"), "1\n2\nCode: 395. DB::Exception: from an older server\n"},
  };
  for (const auto& [options, text] : dumps) {
    const auto [rows, error] = rows_then_error(text, options);
    EXPECT_EQ(rows, 2U) << text;
    EXPECT_EQ(error.server_code(), 395) << error.what();
  }
  EXPECT_EQ(refusal(trailer, as("CSV")).code(), ErrorCode::server);
  EXPECT_EQ(read(test::str(trailer), as("RowBinary", "s String"), "RawBLOB"), trailer);
}

TEST(Limits, AreEnforced) {
  const auto limited = [](std::string_view text, InputOptions options, const Limits& limits) {
    options.limits = limits;
    return refusal(text, options);
  };
  EXPECT_TRUE(mentions(limited(repeated("x", 1 << 20), as("TSV"), {.max_line_bytes = 100}), "max_line_bytes"));
  EXPECT_TRUE(mentions(limited("abcdef\n", as("CSV", "s String"), {.max_string_bytes = 5}), "max_string_bytes"));
  EXPECT_TRUE(
      mentions(limited("a\n", as("CSV", "s FixedString(99999)"), {.max_block_bytes = 9999}), "max_block_bytes"));
  EXPECT_TRUE(mentions(refusal(repeated("[", 100'000), as("TSV", "d Dynamic")), "max_depth"));
  EXPECT_TRUE(mentions(refusal(repeated("{\"a\":", 100'000), as("TSV", "j JSON")), "max_depth"));
  EXPECT_TRUE(mentions(refusal(repeated("{\"a\":", 100'000), as("JSONEachRow")), "max_depth"));
}

TEST(Limits, BoundTheProgramOfARegularExpression) {
  InputOptions options = as("TSV", R"(j JSON(SKIP REGEXP '\\pL{20}'))");
  EXPECT_TRUE(mentions(refusal("{}\n", options), "max_type_bytes"));
  options.limits.max_type_bytes = 1 << 30;
  EXPECT_EQ(read("{}\n", options, "TSV"), "{}\n");
}

TEST(DamagedText, IsReadOrRefusedWithALine) {
  const std::string structure = "a Array(Nullable(DateTime)), t Tuple(x Decimal(9, 2), y Dynamic), j JSON(k UInt8)";
  const std::vector<std::pair<std::string, std::string>> samples{
      {"CSV", "a,t,j\n\"['2024-01-02 03:04:05',NULL]\",1.5,\"{'k':[(1,2)]}\",\"{\"\"k\"\":1}\"\n"},
      {"TSV", "['2024-01-02T03:04:05+01:00']\t(1e2,'a\\'')\t{\"b\":[{\"c\":[1,\"\\\\u00e9\"]}]}\n"},
      {"JSONEachRow", R"({"a":[1700000000],"t":{"x":"1","y":[{"z":null},[2]]},"j":{"k":1,"m":{"n":[[],1.5]}}})"},
  };
  std::mt19937 random(1);
  for (const auto& [format, clean] : samples) {
    ASSERT_FALSE(read(clean, as(format, structure)).empty());
    for (int round = 0; round < 600; ++round) {
      std::string text = clean + clean;
      for (int edit = 0; edit < 2; ++edit)
        text.replace(random() % text.size(), random() % 3, 1, clean[random() % clean.size()]);
      try {
        read(text, as(format, round % 2 == 0 ? structure : ""));
      } catch (const Error& error) {
        ASSERT_TRUE(error.location().line) << error.what();
      }
    }
  }
}

}  // namespace
}  // namespace colwire
