// Text gives the same blocks, warnings and errors on any number of threads.

#include <colwire/formats.hpp>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <random>

#include "formats/input/text_ahead.hpp"
#include "support/bytes.hpp"

namespace colwire::test {
namespace {

/// It makes a stretch 8 KiB, so that a small text has many.
constexpr Limits small_stretches{.max_block_bytes = 1 << 20};
constexpr std::size_t stretch_bytes = 8192;

/// Counts what has been taken from it, and may fail at its end.
class TextSource final : public Source {
 public:
  TextSource(std::string_view text, Readiness readiness, std::size_t& taken, bool breaks = false)
      : text_(text), readiness_(readiness), taken_(&taken), breaks_(breaks) {}

  std::string_view read() override {
    if (*taken_ == text_.size() && breaks_) throw Error(ErrorCode::io, "the source broke");
    chunk_ = text_.substr(*taken_, 5000);
    *taken_ += chunk_.size();
    return chunk_;
  }

  Readiness readiness() const override { return readiness_; }

 private:
  std::string_view text_;
  Readiness readiness_;
  std::size_t* taken_;
  bool breaks_;
  std::string chunk_;
};

struct Dialect {
  const char* format;
  std::string (*row)(int number, const std::string& text);
  std::vector<std::string> texts;   // As they are written. Many look like the start or the end of a row.
  std::vector<std::string> faults;  // Between two rows.
};

const std::vector<Dialect>& dialects() {
  static const std::vector<Dialect> all{
      {"CSV",
       [](int n, const std::string& text) { return fmt::format("{},\"{}\"{}", n, text, n % 3 == 0 ? "\r\n" : "\n"); },
       {"plain", "", "a\nb", "\"\"", "\n1,a\n2,b\n3,c\n4,d\n5,e\n", "\"\"\n7,\"\"x", std::string(900, 'y')},
       {"\n", "x,\"no number\"\n", "1,2,3\n", "1,\"a\"b\n", ",\"left out\"\n", "1,\"caf\xe9\"\n"}},
      {"TSV",
       [](int n, const std::string& text) { return fmt::format("{}\t{}\n", n, text); },
       {"plain", "", "a\\nb", "\\\n1\\\tb", "\\\\", std::string(900, 'y')},
       {"\n", "x\tno number\n", "1\n", "\\N\tleft out\n", "1\tcaf\xe9\n"}},
      {"JSONEachRow",
       [](int n, const std::string& text) {
         return fmt::format(R"({{"n":{},"s":{}}}{})", n, text, n % 3 == 0 ? ", " : "\n");
       },
       {R"("plain")", R"("}\n{\"n\":1}")", R"([{"n":1},{"n":2},{"n":3},{"n":4},{"n":5},{"n":6}])", "{\n\"a\":{}\n}"},
       {"\n\n", "][", "[", R"({"n":"x"})", R"({"other":1})", R"({"s":"left out"})", "{\"n\":\n"}},
      {"JSONCompactEachRow",
       [](int n, const std::string& text) { return fmt::format("[{}, {}]\n", n, text); },
       {R"("plain")", R"("] [1,2]")", "[[1,2],[3,4],[5,6],[7,8],[9,0],[1,2]]"},
       {"[1]\n", R"(["x", ""])", R"([null, "left out"])"}},
      {"Values",
       [](int n, const std::string& text) { return fmt::format("({},'{}'),", n, text); },
       {"plain", "),(1,2),(3,4),(5,6),(7,8),(9,0)", "\\'", "\n"},
       {"(1)", "(DEFAULT,'left out'),", "('x',''),"}},
  };
  return all;
}

std::string random_text(const Dialect& dialect, std::mt19937& random, int faults) {
  constexpr std::size_t size = 14 * stretch_bytes;
  std::string text;
  for (int n = 0; text.size() < size; ++n) {
    text += dialect.row(n, dialect.texts[random() % 4 == 0 ? random() % dialect.texts.size() : 0]);
    if (faults > 0 && random() % 1500 == 0) text += (--faults, dialect.faults[random() % dialect.faults.size()]);
  }
  return text;
}

/// All that a reader gives and tells, with the warnings last.
std::string account_of_text(std::unique_ptr<Source> source, formats::InputOptions options, unsigned threads) {
  std::string account;
  std::string warnings;
  options.threads = threads;
  options.on_warning = [&](const Error& warning) { warnings += warning.what(); };
  options.on_missing = [&](const std::string& column, std::span<const std::uint8_t> marks) {
    account.append(column).append(marks.begin(), marks.end());
  };
  try {
    Reader reader = formats::open(std::move(source), std::move(options));
    while (const std::optional<Block> block = reader.next()) account += Encoder().encode(*block);
  } catch (const Error& error) {
    account += error.what();
  }
  return account + warnings;
}

formats::InputOptions options_for(const char* format) {
  return {.format = formats::Format::parse(format),
          .structure = Schema::parse("n UInt32, s String"),
          .optional_columns = {{"n", "rand()"}},
          .limits = small_stretches};
}

TEST(TextInThreads, GivesWhatOneThreadDoes) {
  for (const Dialect& dialect : dialects()) {
    for (unsigned seed = 0; seed < 12; ++seed) {
      std::mt19937 random(seed);
      const auto text = std::make_shared<std::string>(random_text(dialect, random, static_cast<int>(seed % 4)));
      if (seed % 6 == 5) text->resize(text->size() - 3);
      formats::InputOptions options = options_for(dialect.format);
      options.max_errors = seed % 2 == 0 ? 0 : 10;
      const auto account = [&](unsigned threads) {
        std::size_t taken = 0;
        return account_of_text(seed % 3 == 0 ? memory_source(*text, text)
                                             : std::make_unique<TextSource>(*text, Readiness::always, taken, seed == 4),
                               options, threads);
      };
      const std::string want = account(1);
      if (seed == 0) {
        ASSERT_GT(want.size(), text->size() / 4) << want;
      }
      EXPECT_TRUE(account(3) == want) << dialect.format << ", seed " << seed;
    }
  }
}

TEST(TextInThreads, CountsTheLinesThatJobsHaveParsed) {
  const std::string text = repeated("1,\"a\nb\"\n", 30'000) + "x,y\n" + repeated("1,a\n", 30'000);
  EXPECT_TRUE(account_of_text(memory_source(text), options_for("CSV"), 2).find("line 60001") != std::string::npos);
}

TEST(TextInThreads, WarnsOfTheEncodingOnlyAsFarAsItHasRead) {
  const std::string row = "1," + std::string(97, 'a') + "\n";
  const auto account = [&](const std::string& middle, unsigned threads) {
    return account_of_text(memory_source(repeated(row, 14'000) + middle + repeated(row, 3000)), options_for("CSV"),
                           threads);
  };
  for (const unsigned threads : {1, 2}) {
    for (const char* fault : {"x,y\n", "1,2,3\n", "1,\"a\"b\n"}) {
      for (const std::size_t gap : {0, 1000}) {
        const std::string middle = fault + repeated(row, gap) + "1,caf\xe9\n";
        EXPECT_EQ(account(middle, threads).find("not UTF-8"), std::string::npos) << fault << gap;
      }
    }
    for (const char* middle : {"1,caf\xe9\n", "1,caf\xe9\nx,y\n", "x,caf\xe9\n", "1,2,\xe9\n", "1,\"a\"\xe9\n"}) {
      EXPECT_NE(account(middle, threads).find("line 14001: the text is not UTF-8"), std::string::npos) << middle;
    }
  }
}

TEST(TextInThreads, ReadsAheadOnlyFromASourceThatWillNotWait) {
  const std::string text = repeated("1,a\n", 250'000);
  const auto taken_at_each_block = [&](Readiness readiness, unsigned threads) {
    std::size_t taken = 0;
    formats::InputOptions options = options_for("CSV");
    options.threads = threads;
    options.limits.max_block_bytes = 16 << 20;
    std::vector<std::size_t> places;
    Reader reader = formats::open(std::make_unique<TextSource>(text, readiness, taken), options);
    while (reader.next()) places.push_back(taken);
    return places;
  };
  const std::vector<std::size_t> alone = taken_at_each_block(Readiness::unknown, 1);
  const std::vector<std::size_t> helped = taken_at_each_block(Readiness::unknown, 2);
  constexpr std::size_t one_read = 256 << 10;  // Of a reader's window, whose reads may fall in other places.
  for (std::size_t block = 0; block < alone.size(); ++block) EXPECT_LT(helped.at(block), alone[block] + one_read);
  EXPECT_GT(taken_at_each_block(Readiness::always, 2).at(1), alone.at(1) + one_read);
}

TEST(TextInThreads, CanBeDroppedByTheChildOfAFork) {
  std::string text;
  for (int row = 0; row < 200'000; ++row) text += "1\n";
  std::optional<Reader> reader = formats::open(memory_source(text), {.format = formats::Format::parse("TSV"),
                                                                     .structure = Schema::parse("n UInt8"),
                                                                     .limits = small_stretches,
                                                                     .threads = 3});
  std::size_t rows = reader->next().value().rows();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    reader.reset();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  while (const std::optional<Block> block = reader->next()) rows += block->rows();
  EXPECT_EQ(rows, 200'000U);
}

TEST(TextInThreads, TakesAJobsRowsOnlyIfTheyStartWhereTheReaderIs) {
  const std::string text(100 * stretch_bytes, 'x');
  formats::KeptText kept(memory_source(text), text.size());
  formats::TextAhead ahead(kept, stretch_bytes, 2, [](std::unique_ptr<Source> part, std::uint64_t offset) {
    if (offset == 3 * stretch_bytes) throw Error(ErrorCode::corrupt, "a bad row");
    return formats::ParsedStretch{.begin = offset + 5, .end = offset + part->read().size()};
  });
  EXPECT_EQ(ahead.take(stretch_bytes + 5).value().begin, stretch_bytes + 5);
  EXPECT_FALSE(ahead.take(2 * stretch_bytes + 6));
  EXPECT_FALSE(ahead.take(3 * stretch_bytes + 5));
  EXPECT_EQ(ahead.take(20 * stretch_bytes + 5).value().begin, 20 * stretch_bytes + 5);
  EXPECT_FALSE(ahead.take(99 * stretch_bytes + 5));  // The end may be a server's trailer.
}

}  // namespace
}  // namespace colwire::test
