#include <colwire/formats.hpp>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "columns/column_data.hpp"
#include "columns/row_form.hpp"
#include "print/json_text.hpp"
#include "support/bytes.hpp"
#include "support/targets.hpp"

// Rows are given as RowBinary. They and their texts are ClickHouse 26.7's, except for Pretty, Vertical and defusing.

namespace colwire::test {
namespace {

using namespace std::literals;
using formats::Format;
using formats::OutputOptions;
using formats::Part;

std::string times(std::size_t count, std::string_view text) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

Block block_of(const Schema& schema, std::string_view row_binary, std::size_t rows) {
  std::vector<std::unique_ptr<Builder>> builders;
  for (const Field& field : schema) builders.push_back(std::make_unique<Builder>(field.type));
  Cursor in(row_binary);
  RowFormReader reader({});
  for (std::size_t i = 0; i < rows * schema.size(); ++i) reader.read(in, *builders[i % schema.size()]);
  std::vector<Column> columns;
  columns.reserve(builders.size());
  for (const auto& builder : builders) columns.push_back(builder->finish());
  return {schema, columns};
}

Block block_of(std::string_view structure, std::string_view row_binary, std::size_t rows = 1) {
  return block_of(Schema::parse(structure), row_binary, rows);
}

Writer writer_to(std::string& text, const Schema& schema, std::string_view format, OutputOptions options = {}) {
  options.format = Format::parse(format);
  if (options.timezone.empty()) options.timezone = "UTC";
  return formats::create(std::make_unique<StringSink>(text), schema, std::move(options));
}

std::string printed(const Block& block, std::string_view format, OutputOptions options = {}) {
  std::string text;
  Writer writer = writer_to(text, block.schema(), format, std::move(options));
  writer.write(block);
  writer.finish();
  return text;
}

struct Example {
  std::string_view type;
  const char* row_binary;
  std::string_view tsv, csv, json, sql;
};

// clang-format off
constexpr auto examples = std::to_array<Example>({
    {"Int64", "00 00 00 00 00 00 00 80", "-9223372036854775808", "-9223372036854775808", "-9223372036854775808",
     "-9223372036854775808"},
    {"UInt64", "ff ff ff ff ff ff ff ff", "18446744073709551615", "18446744073709551615", "18446744073709551615",
     "18446744073709551615"},
    {"UInt32", "00 e1 f5 05", "100000000", "100000000", "100000000", "100000000"},
    {"Int128", "fb ff ff ff ff ff ff ff ff ff ff ff ff ff ff ff", "-5", "-5", "-5", "-5"},
    {"Float64", "00 00 00 00 00 00 00 80", "-0", "-0", "-0", "-0"},
    {"Float64", "19 02 00 c0 29 8c 67 41", "12345678.000001", "12345678.000001", "12345678.000001", "12345678.000001"},
    {"Float64", "34 33 33 33 33 33 d3 3f", "0.30000000000000004", "0.30000000000000004", "0.30000000000000004",
     "0.30000000000000004"},
    {"Float64", "01 00 00 00 00 00 00 00", "5e-324", "5e-324", "5e-324", "5e-324"},
    {"Float32", "00 00 80 ff", "-inf", "-inf", "null", "-inf"},
    {"BFloat16", "cc 3d", "0.099609375", "0.099609375", "0.099609375", "0.099609375"},
    {"Decimal(18, 18)", "00 00 3b d1 43 5d 4e ff", "-0.05", "-0.05", "-0.05", "-0.05"},
    {"Decimal(9, 3)", "58 1b 00 00", "7", "7", "7", "7"},
    {"Bool", "01", "true", "true", "true", "true"},
    {"Date32", "21 9c ff ff", "1900-01-01", R"("1900-01-01")", R"("1900-01-01")", "'1900-01-01'"},
    {"DateTime('Europe/Berlin')", "90 b5 08 66", "2024-03-31 03:00:00", R"("2024-03-31 03:00:00")",
     R"("2024-03-31 03:00:00")", "'2024-03-31 03:00:00'"},
    {"DateTime64(9)", "ff ff ff ff ff ff ff ff", "1969-12-31 23:59:59.999999999", R"("1969-12-31 23:59:59.999999999")",
     R"("1969-12-31 23:59:59.999999999")", "'1969-12-31 23:59:59.999999999'"},
    {"DateTime64(3)", "ff ff ff ff ff ff ff 7f", "9999-12-31 23:59:59.807", R"("9999-12-31 23:59:59.807")",
     R"("9999-12-31 23:59:59.807")", "'9999-12-31 23:59:59.807'"},
    {"Time64(2)", "c2 7e da fd ff ff ff ff", "-100:02:03.50", R"("-100:02:03.50")", R"("-100:02:03.50")",
     "'-100:02:03.50'"},
    {"IPv4", "ff 63 00 0a", "10.0.99.255", R"("10.0.99.255")", R"("10.0.99.255")", "'10.0.99.255'"},
    {"IPv6", "00 00 00 00 00 00 00 00 00 00 ff ff 01 02 03 04", "::ffff:1.2.3.4", R"("::ffff:1.2.3.4")",
     R"("::ffff:1.2.3.4")", "'::ffff:1.2.3.4'"},
    {"String", "0e 69 74 27 73 20 22 61 2f 62 22 5c 09 00 1b", "it\\'s \"a/b\"\\\\\\t\\0\033"sv,
     "\"it's \"\"a/b\"\"\\\011\000\033\""sv, R"("it's \"a\/b\"\\\t\u0000\u001B")", "'it\\'s \"a/b\"\\\\\\t\\0\033'"sv},
    {R"(Enum8('a\'' = -1))", "ff", R"(a\')", R"("a'")", R"("a'")", R"('a\'')"},
    {"Nullable(Enum8('a' = 1))", "01", R"(\N)", R"(\N)", "null", "NULL"},
    {"LowCardinality(Nullable(String))", "00 01 22", R"(")", R"("""")", R"("\"")", R"('"')"},
    {"Array(Nullable(Date))", "02 00 01 00 01", "['1970-01-02',NULL]", R"("['1970-01-02',NULL]")",
     R"(["1970-01-02",null])", "['1970-01-02',NULL]"},
    {"Tuple(a UInt8, `b/` Tuple(String, Nullable(UInt8)))", "01 01 22 01", R"((1,('"',NULL)))", R"(1,"""",\N)",
     R"({"a":1,"b\/":["\"",null]})", R"((1,('"',NULL)))"},
    {"Tuple()", "", "()", "", "[]", "()"},
    {"Map(Array(UInt8), String)", "01 01 01 01 78", "{[1]:'x'}", R"("{[1]:'x'}")", R"({"[1]":"x"})", "{[1]:'x'}"},
    {"QBit(Float32, 2)", "02 00 00 80 3f 00 00 c0 7f", "[1,nan]", "[1,nan]", "[1,nan]", "[1,nan]"},
    {"AggregateFunction(count)", "01", "\001"sv, "\"\001\""sv, R"("\u0001")", "'\001'"sv},
    {"Dynamic", "1f 02 01 15 01 01 61", "(1,'a')", R"(1,"a")", R"([1,"a"])", "(1,'a')"},
    {"Variant(String, UInt8)", "ff", R"(\N)", R"(\N)", "null", "NULL"},
    {"JSON(max_dynamic_paths=1)", "04 01 61 2d 01 02 61 21 15 01 2f 05 61 2e 62 2e 63 2d 00 01 7a 1e 23 15 00",
     R"({"a":true,"a!":"\\/","a":{"b":{"c":false}},"z":[]})",
     R"("{""a"":true,""a!"":""\/"",""a"":{""b"":{""c"":false}},""z"":[]}")",
     R"({"a":true,"a!":"\/","a":{"b":{"c":false}},"z":[]})", R"('{"a":true,"a!":"\\/","a":{"b":{"c":false}},"z":[]}')"},
    {"JSON(n Nullable(UInt8))", "04 01 6e 01 03 65 2e 66 2d 01 05 61 2e 63 2e 64 2d 01 03 61 2e 62 2d 01",
     R"({"a":{"b":true,"c":{"d":true}},"e":{"f":true},"n":null})",
     R"("{""a"":{""b"":true,""c"":{""d"":true}},""e"":{""f"":true},""n"":null}")",
     R"({"a":{"b":true,"c":{"d":true}},"e":{"f":true},"n":null})",
     R"('{"a":{"b":true,"c":{"d":true}},"e":{"f":true},"n":null}')"},
});
// clang-format on

TEST(Output, PrintsEachTypeInEachStyleAcrossBatches) {
  constexpr std::size_t rows = 1100;
  for (const Example& example : examples) {
    SCOPED_TRACE(example.type);
    const Block block = block_of("c "s.append(example.type), times(rows, hex(example.row_binary)), rows);
    const auto each_row = [](std::string open, std::string_view value, std::string_view end) {
      return times(rows, open.append(value).append(end));
    };
    EXPECT_EQ(printed(block, "TSV"), each_row("", example.tsv, "\n"));
    EXPECT_EQ(printed(block, "CSV"), each_row("", example.csv, "\n"));
    EXPECT_EQ(printed(block, "JSONEachRow"), each_row(R"({"c":)", example.json, "}\n"));
    EXPECT_EQ(printed(block, "Values") + ",", each_row("(", example.sql, "),"));
    EXPECT_EQ(print::json_text(block.column(0), "UTC").at(rows - 1).string(), example.json);
    if (!example.type.starts_with("JSON")) {
      EXPECT_EQ(printed(block, "RowBinary"), times(rows, hex(example.row_binary)));
    }
  }
}

TEST(Output, EscapesAtEveryPositionOnEveryTarget) {
  struct Style {
    std::string_view format, open, escaped, end;
  };
  constexpr std::string_view special = "\"'\\/\0\n\x0b\u2028\u20ac\xe2\x80"sv;
  constexpr auto styles = std::to_array<Style>({
      {"TSV", "", "\"\\'\\\\/\\0\\n\x0b\u2028\u20ac\xe2\x80", "\n"},
      {"CSV", "\"", "\"\"'\\/\0\n\x0b\u2028\u20ac\xe2\x80"sv, "\"\n"},
      {"JSONCompactEachRow", "[\"", "\\\"'\\\\\\/\\u0000\\n\\u000B\\u2028\u20ac\xe2\x80", "\"]\n"},
  });
  constexpr std::size_t rows = 140;
  // Each string ends with most of a U+2028, and the next one starts with the rest of it.
  const auto lead = [](std::size_t row) { return "\xa8" + std::string(row, 'x'); };
  std::string row_binary;
  for (std::size_t row = 0; row < rows; ++row) row_binary += str(lead(row).append(special));
  const Block block = block_of("s String", row_binary, rows);
  on_every_target([&] {
    for (const Style& style : styles) {
      std::string expected;
      for (std::size_t row = 0; row < rows; ++row) {
        expected.append(style.open).append(lead(row)).append(style.escaped).append(style.end);
      }
      EXPECT_EQ(printed(block, style.format), expected);
    }
    EXPECT_EQ(printed(block_of("s String", str(std::string(300'000, '\1'))), "JSONCompactEachRow"),
              "[\"" + times(300'000, "\\u0001") + "\"]\n");
  });
}

TEST(Output, FindsTheOnlyByteToEscapeInABatchOnEveryTarget) {
  on_every_target([] {
    for (std::size_t size = 0; size < 200; ++size) {
      const std::string plain(size, 'x');
      const Block block = block_of("s String", str("a") + str(plain + "\t"), 2);
      ASSERT_EQ(printed(block, "TSV"), "a\n" + plain + "\\t\n");
      ASSERT_EQ(printed(block, "CSV"), "\"a\"\n\"" + plain + "\t\"\n");
    }
  });
}

TEST(Output, JoinsTextsAndNamesOfEverySizeOnEveryTarget) {
  constexpr std::size_t rows = 300;
  for (const std::size_t name_size : {1, 28, 29, 70}) {
    const std::string name(name_size, 'n');
    std::string row_binary, tsv, json;
    for (std::size_t row = 0; row < rows; ++row) {
      std::string first(row, '\0');
      for (std::size_t at = 0; at < row; ++at) first[at] = static_cast<char>('a' + (row + at) % 23);
      const std::string second = first.substr(0, row * 7 % 40);
      row_binary += str(first) + str(second);
      tsv.append(first).append("\t").append(second).append("\n");
      json.append("{\"a\":\"")
          .append(first)
          .append("\",\"")
          .append(name)
          .append("\":\"")
          .append(second)
          .append("\"}\n");
    }
    const Block block = block_of("a String, " + name + " String", row_binary, rows);
    on_every_target([&] {
      EXPECT_EQ(printed(block, "TSV"), tsv);
      EXPECT_EQ(printed(block, "JSONEachRow"), json);
    });
  }
}

TEST(Output, KeepsThousandsOfColumnsInOrder) {
  std::string structure, row_binary, row;
  for (std::size_t i = 0; i < 2100; ++i) {
    const std::string_view comma = i == 0 ? "" : ",";
    structure.append(comma).append("c" + std::to_string(i) + " UInt8");
    row_binary += static_cast<char>(i % 251);
    row.append(comma).append(std::to_string(i % 251));
  }
  const std::string expected = times(19, "(" + row + "),") + "(" + row + ")";
  EXPECT_TRUE(printed(block_of(structure, times(20, row_binary), 20), "Values") == expected);
}

TEST(Output, PrintsListsThatEndAroundABatchOfItems) {
  std::string row_binary, expected;
  constexpr std::array counts{0, 512, 0, 0, 511, 2, 1500, 0, 1, 0};
  for (const std::size_t count : counts) {
    row_binary += str(std::string(count, '\7'));
    expected += count == 0 ? "[]\n" : "[" + times(count - 1, "7,") + "7]\n";
  }
  EXPECT_EQ(printed(block_of("a Array(UInt8)", row_binary, counts.size()), "TSV"), expected);
}

TEST(Output, PrintsNeighbouringTimesOnBothSidesOfASecond) {
  std::string row_binary;
  for (const std::int64_t ticks : {0, 999, 1000, 999, -1, -1000, -1001})
    row_binary += u64s({static_cast<std::uint64_t>(ticks)});
  EXPECT_EQ(printed(block_of("t DateTime64(3)", row_binary, 7), "TSV"),
            "1970-01-01 00:00:00.000\n1970-01-01 00:00:00.999\n1970-01-01 00:00:01.000\n1970-01-01 00:00:00.999\n"
            "1969-12-31 23:59:59.999\n1969-12-31 23:59:59.000\n1969-12-31 23:59:58.999\n");
}

TEST(Output, PrintsASliceWithFarMoreDictionaryEntriesThanRows) {
  std::string row_binary;
  for (std::size_t i = 0; i < 100; ++i) row_binary += '\0' + str(std::to_string(i));
  row_binary += "\1"s + '\0' + str("99") + '\0' + str("5");
  const Block block = block_of("s LowCardinality(Nullable(String))", row_binary, 103);
  EXPECT_EQ(printed(block.slice(99, 4), "CSV"), "\"99\"\n\\N\n\"99\"\n\"5\"\n");
}

TEST(Output, WritesHeadersForAResultWithNoRows) {
  const Block block = block_of(R"(`a"\t` UInt8, t Tuple(x Date, y Tuple(Bool)))", "", 0);
  EXPECT_EQ(printed(block, "TSVWithNames"), "a\"\\t\tt\n");
  EXPECT_EQ(printed(block, "TSVRawWithNames"), "a\"\t\tt\n");
  EXPECT_EQ(printed(block, "CSVWithNamesAndTypes", {.csv_delimiter = ';'}),
            "\"a\"\"\t\";\"t.x\";\"t.y.1\"\n\"UInt8\";\"Date\";\"Bool\"\n");
  EXPECT_EQ(printed(block, "JSONCompactEachRowWithNames"), R"(["a\"\t", "t"])" + "\n"s);
  EXPECT_EQ(printed(block, "RowBinaryWithNames"), "\2" + str("a\"\t") + str("t"));
  EXPECT_EQ(printed(block, "Values"), "");
}

/// Two blocks of a row each, totals and extremes. With `mark_parts`, each change of part shows as its initial.
std::string whole_result(std::string_view format, bool mark_parts) {
  const Schema schema = Schema::parse("n UInt8, t Tuple(String)");
  std::string text;
  OutputOptions options{.statistics = [] { return formats::Statistics{4'489'476ns, 2, 16, 2}; }};
  if (mark_parts) options.on_part = [&](Part part) { text += {'<', "DTE"[static_cast<int>(part)], '>'}; };
  Writer writer = writer_to(text, schema, format, options);
  const Block both = block_of(schema, hex("01 02 ff ff 02 02 ff ff"), 2);
  writer.write(both.slice(0, 1));
  writer.write(Block::empty(schema));
  writer.write(both.slice(1, 1));
  writer.write_totals(block_of(schema, hex("00 00"), 1));
  writer.write_extremes(both);
  writer.finish();
  return text;
}

TEST(Output, PlacesTotalsAndExtremesAndTellsWhereTheyStart) {
  const std::string tsv = "1\t('\xff\xff')\n2\t('\xff\xff')\n";
  EXPECT_EQ(whole_result("TSV", true), tsv + "<T>\n0\t('')\n<E>\n" + tsv);
  const std::string json = "[1, [\"\xff\xff\"]]\n[2, [\"\xff\xff\"]]\n";
  EXPECT_EQ(whole_result("JSONCompactEachRow", true), json + "<T>\n[0, [\"\"]]\n<E>" + json);
  EXPECT_EQ(whole_result("JSONCompactEachRow", false), json);
  EXPECT_EQ(whole_result("Values", true), "(1,('\xff\xff')),(2,('\xff\xff'))");
  EXPECT_EQ(whole_result("Null", true), "");
}

TEST(Output, WritesJsonDocumentsInValidUtf8) {
  const std::string head =
      "{\n\t\"meta\":\n\t[\n\t\t{\n\t\t\t\"name\": \"n\",\n\t\t\t\"type\": \"UInt8\"\n\t\t},\n"
      "\t\t{\n\t\t\t\"name\": \"t\",\n\t\t\t\"type\": \"Tuple(String)\"\n\t\t}\n\t],\n\n\t\"data\":\n\t[\n";
  const std::string tail =
      "<D>,\n\n\t\"rows\": 2,\n\n\t\"rows_before_limit_at_least\": 2,\n\n\t\"statistics\":\n\t{\n"
      "\t\t\"elapsed\": 0.004489476,\n\t\t\"rows_read\": 2,\n\t\t\"bytes_read\": 16\n\t}\n}\n";
  const std::string objects =
      "\t\t{\n\t\t\t\"n\": 1,\n\t\t\t\"t\": [\n\t\t\t\t\"\ufffd\"\n\t\t\t]\n\t\t},\n"
      "\t\t{\n\t\t\t\"n\": 2,\n\t\t\t\"t\": [\n\t\t\t\t\"\ufffd\"\n\t\t\t]\n\t\t}\n\t]"
      "<T>,\n\n\t\"totals\":\n\t{\n\t\t\"n\": 0,\n\t\t\"t\": [\"\"]\n\t}<E>,\n\n\t\"extremes\":\n\t{\n"
      "\t\t\"min\":\n\t\t{\n\t\t\t\"n\": 1,\n\t\t\t\"t\": [\"\ufffd\"]\n\t\t},\n"
      "\t\t\"max\":\n\t\t{\n\t\t\t\"n\": 2,\n\t\t\t\"t\": [\"\ufffd\"]\n\t\t}\n\t}";
  const std::string arrays =
      "\t\t[1, [\"\ufffd\"]],\n\t\t[2, [\"\ufffd\"]]\n\t]<T>,\n\n\t\"totals\": [0, [\"\"]]"
      "<E>,\n\n\t\"extremes\":\n\t{\n\t\t\"min\": [1, [\"\ufffd\"]],\n\t\t\"max\": [2, [\"\ufffd\"]]\n\t}";
  EXPECT_EQ(whole_result("JSON", true), head + objects + tail);
  EXPECT_EQ(whole_result("JSONCompact", true), head + arrays + tail);
}

TEST(Output, UsesTheTimeZoneOnlyWhereTheTypeHasNone) {
  const Block block = block_of("a DateTime, b DateTime('UTC')", u64s({0}));
  EXPECT_EQ(printed(block, "TSV", {.timezone = "America/New_York"}), "1969-12-31 19:00:00\t1970-01-01 00:00:00\n");
}

TEST(Output, RawBlobJoinsPlainBytes) {
  EXPECT_EQ(printed(block_of("s Nullable(String), a Array(UInt8)", hex("01 01 41 00 01 42 00"), 2), "RawBLOB"), "AB");
}

TEST(Output, NamesTheColumnThatCannotBePrinted) {
  const Error no_label = error_from([] { printed(block_of("n UInt8, e Array(Enum8('a' = 1))", "\0\1\2"sv), "CSV"); });
  EXPECT_EQ(no_label.location().column, "e");
  EXPECT_TRUE(mentions(no_label, "found 2"));
  const Error no_blob = error_from([] { printed(block_of("t Tuple(UInt8)", "\1"), "RawBLOB"); });
  EXPECT_EQ(no_blob.location().column, "t");
  EXPECT_EQ(no_blob.code(), ErrorCode::type_mismatch);
}

TEST(Output, RefusesARowThatSwellsPastTheLimitButNotManySmallOnes) {
  const std::string type = "Enum8('" + std::string(1000, 'x') + "' = 1)";
  const OutputOptions small{.limits = {.max_block_bytes = 1 << 20}};
  const Block swelling = block_of("a Array(" + type + ")", varuint(5000) + std::string(5000, '\1'));
  EXPECT_EQ(error_from([&] { printed(swelling, "TSV", small); }).code(), ErrorCode::limit_exceeded);
  EXPECT_EQ(printed(block_of("e " + type, std::string(5000, '\1'), 5000), "TSV", small).size(), 5000U * 1001);
}

TEST(Output, IgnoresWhatStandsUnderANull) {
  const Schema schema = Schema::parse("e Nullable(Enum8('a' = 1))");
  const Column labels = block_of("e Enum8('a' = 1)", hex("00 01"), 2).column(0);
  Buffer nulls;
  nulls.append(hex("01 00"));
  EXPECT_EQ(printed({schema, {make_nullable(schema[0].type, std::move(nulls), labels)}}, "TSV"), "\\N\na\n");
}

TEST(Output, RefusesOptionsThatCannotWork) {
  std::string text;
  const auto code = [&](OutputOptions options) {
    return error_from([&] { formats::create(std::make_unique<StringSink>(text), {}, std::move(options)); }).code();
  };
  EXPECT_EQ(code({.csv_delimiter = '.'}), ErrorCode::invalid_argument);
  EXPECT_EQ(code({.format = Format{formats::Family::values, formats::Header::names}}), ErrorCode::invalid_argument);
  EXPECT_EQ(code({.timezone = "Mars/Olympus"}), ErrorCode::unsupported);
}

TEST(Output, DefusesFormulasInTextButNotNumbers) {
  const Block block = block_of("`=n` Int8, a String, b LowCardinality(String), t Tuple(String)",
                               "\xff" + str(" +1") + str("\"=1\"") + str("x\t@y"));
  const OutputOptions defuse{.defuse_formulas = true};
  EXPECT_EQ(printed(block, "CSVWithNames", defuse),
            "\"'=n\",\"a\",\"b\",\"t.1\"\n-1,\"' +1\",\"\"\"=1\"\"\",\"x\t@y\"\n");
  EXPECT_EQ(printed(block, "TSVWithNames", defuse), "'=n\ta\tb\tt\n-1\t' +1\t'\"=1\"\t('x\\t@y')\n");
  EXPECT_EQ(printed(block_of("s String", str("x\t@y\n-z")), "TSVRaw", defuse), "x\t'@y\n'-z\n");
  EXPECT_EQ(printed(block_of("t Tuple(String)", str("=1")), "CSV", defuse), "\"'=1\"\n");
}

TEST(Pretty, AlignsByTerminalCellsAndSpellsOutControls) {
  const std::string rows = "\0\7"s + str("日本e\u0301") + "\1" + str("\x1b[H\n\xff") + "\0\144"s + str("\u009b\u202e");
  EXPECT_EQ(printed(block_of("n Nullable(UInt8), `s\\r` String", rows, 3), "Pretty"),
            "┌────n─┬─s\\r──────────────┐\n"
            "│    7 │ 日本e\u0301            │\n"
            "│ ᴺᵁᴸᴸ │ \\x1B[H\\n\\xFF     │\n"
            "│  100 │ \\u{009B}\\u{202E} │\n"
            "└──────┴──────────────────┘\n");
}

TEST(Pretty, HoldsOnePageAndStartsANewTableOnlyToWiden) {
  const Block narrow = block_of("n UInt8", times(2000, "\1"), 2000);
  std::string text;
  Writer writer = writer_to(text, narrow.schema(), "Pretty");
  writer.write(narrow);
  EXPECT_EQ(text, "┌─n─┐\n" + times(2000, "│ 1 │\n"));
  text.clear();
  writer.write(block_of("n UInt8", "\12"));
  writer.write_totals(block_of("n UInt8", "\3"));
  writer.finish();
  EXPECT_EQ(text, "└───┘\n┌──n─┐\n│ 10 │\n└────┘\n\nTotals:\n┌──n─┐\n│  3 │\n└────┘\n");
}

TEST(Pretty, ShowsALongValueWholeWithoutPaddingTheOthersToIt) {
  const std::string line = times(120, "─"), long_value(500, 'x');
  EXPECT_EQ(printed(block_of("s String", str(long_value) + str(""), 2), "Pretty"),
            "┌─s" + line + "┐\n│ " + long_value + " │\n│ " + times(120, " ") + " │\n└─" + line + "─┘\n");
}

TEST(Vertical, SpellsOutALoneByteAtEveryPosition) {
  const std::vector<std::pair<char, std::string>> spellings{{'\0', "\\0"},     {'\x1f', "\\x1F"}, {' ', " "},
                                                            {'~', "~"},        {'\x7f', "\\x7F"}, {'\x80', "\\x80"},
                                                            {'\xc3', "\\xC3"}, {'\xff', "\\xFF"}};
  for (const auto& [byte, spelling] : spellings) {
    for (std::size_t at = 0; at < 20; ++at) {
      // The next value starts with a byte that would continue a character.
      const std::string lead(at, 'x');
      EXPECT_EQ(printed(block_of("s String", str(lead + byte) + str("\xa9"), 2), "Vertical"),
                fmt::format("Row 1:\n──────\ns: {}{}\n\nRow 2:\n──────\ns: \\xA9\n", lead, spelling));
    }
  }
}

TEST(Vertical, GivesEachValueALine) {
  EXPECT_EQ(printed(block_of("n UInt8, `名前` String", "\1" + str("a\nb") + "\2" + str("c"), 2), "Vertical"),
            "Row 1:\n──────\nn:    1\n名前: a\\nb\n\nRow 2:\n──────\nn:    2\n名前: c\n");
  EXPECT_TRUE(whole_result("Vertical", true).find("<T>\nTotals:\n───────\nn: 0\nt: ('')\n<E>\nMin:\n") !=
              std::string::npos);
}

}  // namespace
}  // namespace colwire::test
