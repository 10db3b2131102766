#include <colwire/formats.hpp>

#include <gtest/gtest.h>

#include <string>
#include <utility>

namespace colwire::test {
namespace {

using namespace std::string_literals;

// From 24.8, for SELECT throwIf(1, 'no'), shortened in the middle.
const std::string message = "Code: 395. DB::Exception: no. (FUNCTION_THROW_IF_VALUE_IS_NON_ZERO) (version 24.8.4.1)\n";
const std::string marker = "__exception__\r\n";

class Pieces final : public Source {
 public:
  Pieces(std::string_view bytes, std::size_t size) : rest_(bytes), size_(size) {}

  std::string_view read() override {
    const std::string_view piece = rest_.substr(0, size_);
    rest_.remove_prefix(piece.size());
    return piece;
  }

 private:
  std::string_view rest_;
  std::size_t size_;
};

/// The number of rows, and the server's code that follows them or 0.
using Outcome = std::pair<std::size_t, int>;

Outcome outcome_of(const std::string& dump, std::string_view format, std::size_t piece_size = 1) {
  std::size_t rows = 0;
  try {
    Reader reader = formats::open(std::make_unique<Pieces>(dump, piece_size),
                                  {.format = formats::Format::parse(format), .structure = Schema::parse("s String")});
    while (const std::optional<Block> block = reader.next()) rows += block->rows();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::server) << error.what();
    return {rows, error.server_code()};
  }
  return {rows, 0};
}

const std::vector<std::pair<std::string, std::string>> one_row{
    {"TSV", "a\n"},
    {"CSV", "\"a\"\n"},
    {"Values", "('a')"},
    {"JSONEachRow", "{\"s\":\"a\"}\n"},
    {"RowBinary", "\1a"},
    {"Native", "\1\1\1s\6String\1a"},
    {"Buffers", "\1\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0\1a"s}};

TEST(OlderTrailer, IsTheServersErrorInPiecesOfAnySize) {
  for (const auto& [format, row] : one_row) {
    for (const std::string& ending : {message, marker + message}) {
      for (std::size_t size = 1; size <= row.size() + ending.size(); ++size) {
        ASSERT_EQ(outcome_of(row + ending, format, size), Outcome(1, 395)) << format << " in pieces of " << size;
      }
    }
  }
}

TEST(OlderTrailer, MayBeLongerThanATaggedOne) {
  const std::string long_message = std::string(message).insert(26, "two\nlines" + std::string(500'000, 'x'));
  const std::string marked = marker + long_message;
  for (const auto& [format, row] : one_row) {
    EXPECT_EQ(outcome_of(row + long_message, format, 1000), Outcome(1, 395)) << format;
    EXPECT_EQ(outcome_of(row + marked, format, 1000), Outcome(1, 395)) << format;
  }
}

TEST(OlderTrailer, MayBeOfAnExceptionFromAnotherLibrary) {
  const std::string foreign = "std::exception. Code: 1001, type: std::bad_cast, e.what() = x (version 24.8.4.1)\n";
  for (const auto& [format, row] : one_row) EXPECT_EQ(outcome_of(row + foreign, format), Outcome(1, 1001)) << format;
}

TEST(OlderTrailer, IsAValueAfterItsLength) {
  for (const std::string& value : {message, marker + message}) {
    const std::string row = static_cast<char>(value.size()) + value;
    EXPECT_EQ(outcome_of(row + row, "RowBinary"), Outcome(2, 0));
    EXPECT_EQ(outcome_of("\1\1\1s\6String" + row, "Native"), Outcome(1, 0));
  }
}

TEST(OlderTrailer, IsARowIfAnotherFollows) {
  EXPECT_EQ(outcome_of(message + "a\n", "TSV"), Outcome(2, 0));
  EXPECT_EQ(outcome_of(message + "a tool (version 1.2)\n", "TSV"), Outcome(2, 0));
}

}  // namespace
}  // namespace colwire::test
