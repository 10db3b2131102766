// Passing over bad rows: no good row is lost, none is made up, and the bad ones are kept.

#include <unistd.h>

#include <array>
#include <fstream>
#include <random>
#include <sstream>

#include "reading.hpp"

namespace colwire::test {
namespace {

InputOptions forgiving(std::string_view format, std::uint64_t max_errors = 10) {
  InputOptions options = as(format, "n UInt8, s String");
  options.max_errors = max_errors;
  return options;
}

class Rejects : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path_); }

  std::string kept() const {
    std::ostringstream text;
    text << std::ifstream(path_).rdbuf();
    return text.str();
  }

  std::filesystem::path path_ = testing::TempDir() + "colwire-rejects-" + std::to_string(getpid());
};

TEST_F(Rejects, HoldEachBadRowWhole) {
  // What comes before the bad row, the row, and what follows.
  const std::vector<std::array<std::string, 4>> inputs{
      {"CSV", "1,a\n", "x,b", "\n2,b\n"},
      {"CSV", "1,a\n", "300,\"b\nc\"", "\n2,b\n"},
      {"CSV", "1,a\n", "5", "\n2,b\n"},
      {"CSV", "1,a\n", "5,\"b\"c", "\n2,b\n"},
      {"TSV", "1\ta\n", "5\tb\tc", "\n2\tb\n"},
      {"JSONEachRow", "{\"n\":1,\"s\":\"a\"}\n", R"({"n":oops})", "\n{\"n\":2,\"s\":\"b\"}"},
      {"JSONEachRow", "{\"n\":1,\"s\":\"a\"}\n", R"({"n":5,"s":"cut)", "\n{\"n\":2,\"s\":\"b\"}"},
      {"JSONEachRow", "{\"n\":1,\"s\":\"a\"}\n", "a log line", "\n{\"n\":2,\"s\":\"b\"}"},
      {"JSONEachRow", R"([{"n":1,"s":"a"},)", R"({"n":5,"n":6})", R"(,{"n":2,"s":"b"}])"},
      {"JSONEachRow", R"([{"n":1,"s":"a"},)", R"({"n":-5})", R"(,{"n":2,"s":"b"}])"},
      {"JSONEachRow", "{\"n\":1,\"s\":\"a\"}\n", "{\n \"z\": [\n{\"n\":9}\n]\n}", "\n{\"n\":2,\"s\":\"b\"}"},
      {"JSONCompactEachRow", "[1,\"a\"]\n", "[5]", "\n[2,\"b\"]\n"},
      {"Values", "(1,'a'),", "(now(),'),(')", ",(2,'b')"},
  };
  for (const auto& [format, before, bad, after] : inputs) {
    InputOptions options = forgiving(format);
    options.rejects = path_;
    const Outcome outcome = outcome_of(std::string(before).append(bad).append(after), options);
    EXPECT_EQ(outcome.rows + outcome.error, "1\ta\n2\tb\n") << bad;
    EXPECT_TRUE(has(outcome.warnings, "passed over 1 bad row,"));
    const std::string text = kept();
    EXPECT_TRUE(text.starts_with("# line ")) << text;
    EXPECT_EQ(text.substr(text.find('\n') + 1), bad + "\n");
  }
}

TEST_F(Rejects, HaveTheHeaderAndOutliveOneErrorTooMany) {
  InputOptions options = forgiving("CSVWithNames", 2);
  options.rejects = path_;
  const Outcome outcome = outcome_of("s,n\na,x\nb,1\nc\nd,y\ne,2\n", options);
  EXPECT_EQ(outcome.rows, "1\tb\n");
  EXPECT_TRUE(has(outcome.error, "line 5, column \"n\""));
  EXPECT_TRUE(has(outcome.error, "set max_errors"));
  EXPECT_EQ(kept(),
            "s,n\n# line 2, column \"n\": expected a value of type \"UInt8\", found \"x\"\na,x\n"
            "# line 4, column \"n\": expected 2 fields, found 1\nc\n");
}

TEST_F(Rejects, NeverReplaceTheInput) {
  std::ofstream(path_) << "1,a\n";
  InputOptions options = forgiving("CSV");
  options.rejects = path_;
  EXPECT_EQ(error_from([&] { formats::open(path_, options); }).code(), ErrorCode::invalid_argument);
  EXPECT_EQ(kept(), "1,a\n");
}

TEST(BadRows, AreAnErrorWhereTheNextRowIsInDoubt) {
  const std::vector<std::array<std::string, 3>> inputs{
      {"CSV", "1,a\n5,\"open\n2,b\n3,\"c\"\n", "not clear where the next starts"},
      {"CSV", "1,a\n\"5,b\n2,b\n3,c\"\n", "not clear where the next starts"},
      {"CSV", "1,a\n5,\"open\n2,b\n", "ends inside the row"},
      {"TSV", "1\ta\n5\tb\\\n2\tb\n", "not clear where the next starts"},
      {"TSV", "1\ta\nCode: 395. DB::Exception: from an older server\n", "from an older server"},
      {"JSONEachRow", "{\"n\":1,\"s\":\"a\"}\n{\"n\":oops,\"s\":\n{\"n\":9}\n}", "not clear where the next starts"},
      {"Values", "(1,'a'),(5,x'),(2,'b')", "not clear where the next starts"},
  };
  for (const auto& [format, text, cause] : inputs) {
    const Outcome outcome = outcome_of(text, forgiving(format));
    EXPECT_EQ(outcome.rows, "1\ta\n") << text;
    EXPECT_TRUE(has(outcome.error, cause));
  }
}

TEST(BadRows, DoNotEndTheSampleForInference) {
  InputOptions options = as("JSONEachRow");
  options.max_errors = 1;
  EXPECT_EQ(read("{\"junk\":oops}\n{\"a\":1}\n{\"b\":1.5}\n", options, "TSVWithNames"), "a\tb\n1\t\\N\n\\N\t1.5\n");
  options.format = formats::Format::parse("CSV");
  EXPECT_EQ(read("a,b\n1,2\n\"x\"y,3\n2.5,4\n", options), "1\t2\n2.5\t4\n");
}

// Enough rows for several blocks, with bad ones wherever the buffer ends.
TEST(BadRows, KeepTheRowsAndTheirMarksInStep) {
  const std::vector<std::array<std::string, 6>> formats{
      {"CSV", ",#\n", "7,#\n", ",x\n", "\"7\"x,1\r\n", ",1,1\n"},
      {"JSONEachRow", "{\"id\":#}\n", "{\"d\":7,\"id\":#}\n", "{\"id\":\"x\"}\n", "{\"id\":\"cut\n{\"id\":-1}\n",
       "{\"z\":1}\n"},
  };
  std::mt19937 random(1);
  for (const auto& [format, missing, given, bad_value, bad_syntax, bad_shape] : formats) {
    std::string text;
    std::string rows;
    std::vector<std::uint8_t> expected;
    for (int id = 0; id < 70'000; ++id) {
      if (random() % 40 == 0) text += std::array{bad_value, bad_syntax, bad_shape}[random() % 3];
      expected.push_back(random() % 2);
      std::string row = expected.back() != 0 ? missing : given;
      text += row.replace(row.find('#'), 1, std::to_string(id));
      rows += (expected.back() != 0 ? "0\t" : "7\t") + std::to_string(id) + '\n';
    }
    InputOptions options = as(format, "d UInt8, id UInt32");
    options.max_errors = UINT64_MAX;
    options.optional_columns = {{"d", "id"}};
    std::vector<std::uint8_t> marks;
    options.on_missing = [&](const std::string&, std::span<const std::uint8_t> more) {
      marks.insert(marks.end(), more.begin(), more.end());
    };
    EXPECT_TRUE(read(text, options) == rows) << format;
    EXPECT_TRUE(marks == expected) << format;
  }
}

}  // namespace
}  // namespace colwire::test
