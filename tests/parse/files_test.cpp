// Files as people have them: what is made of them when their format is named, and when only an extension gives it.

#include <algorithm>
#include <array>

#include "reading.hpp"

namespace colwire::test {
namespace {

Outcome from_file(std::string name, std::string_view text, std::string_view structure = {}) {
  InputOptions options = as("CSV", structure);
  options.format.reset();
  return outcome_of(std::make_unique<NamedText>(std::move(name), text), options, "TSVWithNames");
}

// The rows are those that ClickHouse 26.9 stores.
TEST(EmptyRows, AreRowsOfANamedFormat) {
  EXPECT_EQ(read("1\n\n2\n\n", as("CSV", "n UInt8")), "1\n0\n2\n0\n");
  EXPECT_EQ(read("1\n\n2\n\n", as("TSV", "n UInt8")), "1\n0\n2\n0\n");
  EXPECT_EQ(read("a\n\nb\n", as("TSV", "s String")), "a\n\nb\n");
  EXPECT_EQ(read("n\n1\n\n0\n", as("CSVWithNames", "n Nullable(UInt8)")), "1\n\\N\n0\n");
  EXPECT_EQ(read(",\n1,2\n , \n", as("CSV", "a UInt8, b Nullable(UInt8)")), "0\t\\N\n1\t2\n0\t\\N\n");
  EXPECT_EQ(read("1\ta\n\t\n", as("TSV", "a UInt8, b String")), "1\ta\n0\t\n");
  EXPECT_EQ(read(",\n,\n", as("CSV")), "\\N\t\\N\n\\N\t\\N\n");
  EXPECT_EQ(read("", as("CSV", "n UInt8"), "TSVWithNames"), "n\n");
}

TEST(EmptyRows, NeedAFieldForEachColumn) {
  EXPECT_EQ(read("1,2\n\n3,4\n\n", as("CSV", "a UInt8, b UInt8")), "1\t2\n3\t4\n");
  EXPECT_EQ(read("1,2\n\n3,4\n5,6\n7,8\n", as("CSV", "t Tuple(UInt8, UInt8)")), "(1,2)\n(3,4)\n(5,6)\n(7,8)\n");
}

TEST(EmptyRows, AreCountedWhereTheFormatIsGuessed) {
  const Outcome outcome = from_file("a.csv", "a,b\n1,x\n,\n\n2,y\n,\n");
  EXPECT_EQ(outcome.rows, "a\tb\n1\tx\n2\ty\n");
  EXPECT_EQ(outcome.warnings,
            "a.csv: line 3: passed over 2 empty rows, of which this is the first; to keep such rows, set format to "
            "CSVWithNames\n");
  EXPECT_EQ(from_file("a.tsv", "a\n\nb\n", "s String").rows, "s\na\n\nb\n");
}

TEST(GuessedFormat, FindsTheSeparatorAndTheTable) {
  const std::vector<std::array<std::string, 3>> files{
      {"a.csv", "id;city\n1;Graz\n2;Lyon\n", "cut at \";\""},
      {"a.csv", "id|city\n1|Graz\n2|Lyon\n", "cut at \"|\""},
      {"a.csv", "id\tcity\n1\tGraz\n2\tLyon\n", "cut at \"\\t\""},
      {"a.csv", "\"id\";\"city\"\n1;\"Graz\"\n2;\"Lyon\"\n", "cut at \";\""},
      {"a.tsv", "id,city\n1,Graz\n2,Lyon\n", "cut at \",\""},
      {"a.csv", "sep=;\r\nid;city\r\n1;Graz\r\n2;Lyon\r\n", "makes \";\" the separator"},
      {"a.csv", "Cities\nid,city\n1,Graz\n2,Lyon\n", "\"Cities\" is passed over as a title"},
      {"a.csv", "Cities,\nAs of May,\n,\nid,city\n1,Graz\n2,Lyon\n", "skip_lines to 3"},
      {"a.csv", "# one, two, three\nid,city\n1,Graz\n2,Lyon\n", "skip_lines to 1"},
      {"a.csv", "Cities, large\n\nid;city\n1;Graz\n2;Lyon\n", "skip_lines to 2"},
      {"a.tsv", "Cities\n\"id\"\t\"city\"\n1\t\"Graz\"\n2\t\"Lyon\"\n", "title"},
  };
  for (const auto& [name, text, notice] : files) {
    for (const std::string_view structure : {"", "id UInt8, city String"}) {
      const Outcome outcome = from_file(name, text, structure);
      EXPECT_EQ(outcome.rows + outcome.error, "id\tcity\n1\tGraz\n2\tLyon\n") << text;
      EXPECT_TRUE(has(outcome.warnings, notice));
    }
  }
}

TEST(GuessedFormat, NamesWhatIsAmbiguous) {
  const std::vector<std::array<std::string, 2>> files{
      {"1;2,5\n2;3,5\n", "csv_delimiter to ;"},    {"a;b|c\nd;e|f\n", "\";\" or \"|\""},
      {"id\tpath\n1\tC:\\new\n", "format to TSV"}, {"ann,\nbob,n/a\ncy,1\n", "skip_lines to 1"},
      {"7,\nid,n\n1,2\n", "skip_lines to 1"},      {"address\nMain St, Paris\nHigh St, Rome\n", "skip_lines to 1"},
  };
  for (const auto& [text, cause] : files) {
    const Outcome outcome = from_file("a.csv", text);
    EXPECT_EQ(outcome.rows, "") << text;
    EXPECT_TRUE(has(outcome.error, cause)) << text;
  }
}

TEST(GuessedFormat, LeavesACleanFileAlone) {
  const Outcome outcome = from_file("a.csv", "id,note\n1,a\n\n2,x;y\n3,z;w\n4,u;v\n");
  EXPECT_EQ(outcome.rows, "id\tnote\n1\ta\n2\tx;y\n3\tz;w\n4\tu;v\n");
  EXPECT_EQ(outcome.warnings + outcome.error, "");
}

TEST(GuessedFormat, IsNativeUnlessTheSourcesNameGivesOneThatCanBeRead) {
  const std::string native = "\x01\x01" + str("n") + str("UInt8") + "\x07";
  for (const char* name : {"", "dump", "dump.bin", "dump.zip", "dump.native.xz", "dump.pretty"}) {
    EXPECT_EQ(from_file(name, native).rows, "n\n7\n") << name;
  }
  EXPECT_EQ(from_file("dump.bin", "\x07", "n UInt8").rows, "n\n7\n");
}

TEST(Doubts, AreWarningsOnlyForAGuessedFormat) {
  const std::string words = "name,city\nann,paris\n";
  EXPECT_TRUE(has(from_file("a.csv", words).warnings, "a.csv: line 1: the first line is read as a row"));
  InputOptions options = as("CSV");
  std::string doubts;
  options.on_doubt = [&](const std::string& doubt) { doubts += doubt; };
  EXPECT_EQ(outcome_of(words, options).warnings, "");
  EXPECT_TRUE(has(doubts, "may be a header"));
}

TEST(Inference, KeepsWhatIsAmbiguousAsTextAndNamesTheOption) {
  const std::vector<std::array<std::string, 2>> values{
      {"6/9/17", "date_format"}, {"4,779,736", "thousands"}, {"2,5", "decimal_comma"}, {"01/02/2024", "day_first"}};
  for (const auto& [value, option] : values) {
    const Outcome outcome = outcome_of("id,v\n" + repeated("1,\"" + value + "\"\n", 2), as("CSVWithNames"));
    EXPECT_EQ(outcome.rows, repeated("1\t" + value + "\n", 2));
    EXPECT_TRUE(has(outcome.warnings, "line 2, column \"v\": the column is kept as text"));
    EXPECT_TRUE(has(outcome.warnings, "set " + option));
    EXPECT_EQ(std::ranges::count(outcome.warnings, '\n'), 1);
  }
}

TEST(Inference, NamesAColumnThatHasNoName) {
  EXPECT_EQ(from_file("a.csv", "a,,c2,\n1,2,3,4\n").rows, "a\tc2_\tc2\tc4\n1\t2\t3\t4\n");
  EXPECT_EQ(from_file("a.csv", "Title\n,a,b\n0,1,2\n").rows, "c1\ta\tb\n0\t1\t2\n");
  EXPECT_EQ(from_file("a.jsonl", R"({"a":1,"":2})").rows, "a\tc2\n1\t2\n");
  EXPECT_EQ(read("a\t\nUInt8\tUInt8\n1\t2\n", as("TSVWithNamesAndTypes"), "TSVWithNames"), "a\tc2\n1\t2\n");
}

TEST(Utf8, GetsOneWarningWhereverItIsBroken) {
  const std::string good = "aé€😀\xed\x9f\xbf\xf4\x8f\xbf\xbf";
  EXPECT_EQ(outcome_of(repeated(good + "\n", 40'000), as("TSV", "s String")).warnings, "");
  for (const std::string bad : {"\xe9", "\x80", "\xc0\xaf", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf0\x8f\xbf\xbf",
                                "\xf4\x90\x80\x80", "\xf5\x80\x80\x80", "\xf0\x9f\x98"}) {
    for (std::size_t shift = 0; shift < 70; ++shift) {
      const std::string text = std::string(shift, 'x') + bad + std::string(80, 'x') + "\n";
      ASSERT_TRUE(has(outcome_of(text, as("TSV", "s String")).warnings, "set encoding")) << shift;
    }
  }
  const std::string late = repeated(good + "\n", 40'000) + repeated("caf\xe9\n", 100'000);
  const Outcome outcome = outcome_of(late, as("TSV", "s String"));
  EXPECT_TRUE(outcome.rows == late);
  EXPECT_TRUE(outcome.warnings.starts_with("line 40001: the text is not UTF-8"));
  EXPECT_EQ(std::ranges::count(outcome.warnings, '\n'), 1);
}

}  // namespace
}  // namespace colwire::test
