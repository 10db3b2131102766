// Whole inputs as a program gives them: its own files, the counts of an insert, and copies between servers.

#include <colwire/insert.hpp>
#include <colwire/sql.hpp>

#include "client/link.hpp"

namespace colwire::test {
namespace {

using RowCounts = std::pair<std::uint64_t, std::uint64_t>;

locations::InputFile file_in_memory(std::string name, std::string_view bytes) {
  return {std::move(name), [bytes](bool /*may_map*/) { return memory_source(bytes); }};
}

InsertOptions keeping_counts(RowCounts& last) {
  return {.on_rows = [&last](std::uint64_t sent, std::uint64_t confirmed) { last = {sent, confirmed}; }};
}

TEST(OwnFiles, AreReadInTheFormatsOfTheirNames) {
  const std::vector files{file_in_memory("a.csv", "n\n1\n2\n"), file_in_memory("b.jsonl", R"({"n": 3})")};
  EXPECT_EQ(numbers_of(locations::join_files(files, {.structure = Schema::parse("n UInt8")})), (Numbers{1, 2, 3}));
}

TEST(OwnFiles, MustBeThereAndHaveAWayToOpen) {
  EXPECT_EQ(error_from([] { locations::join_files({}); }).code(), ErrorCode::invalid_argument);
  EXPECT_EQ(error_from([] { locations::join_files({{"a.csv", {}}}); }).location().source, "a.csv");
}

TEST(Script, IsSplitWithTheLineAndKindOfEachStatement) {
  const std::vector<sql::ScriptStatement> parts = sql::split_script("SET a = ';';\n\nSELECT 1 FORMAT CSV;");
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_EQ(sql::StatementInfo::of(parts[0].sql).settings, (Settings{{"a", ";"}}));
  EXPECT_EQ(sql::StatementInfo::of(parts[1].sql).format, "CSV");
  EXPECT_EQ(parts[1].line, 3U);
}

TEST_P(Link, AnInsertTellsItsLastCounts) {
  create_table();
  const Client client(options);
  RowCounts last;
  const std::vector good{file_in_memory("a.tsv", "1\n2\n3\n")};
  EXPECT_EQ(insert(client, "client_test", good, {}, keeping_counts(last)), 3U);
  EXPECT_EQ(last, RowCounts(3, 3));
  EXPECT_EQ(stored(), (Numbers{1, 2, 3}));

  const std::vector bad{file_in_memory("a.tsv", "4\n5\nsix\n")};
  EXPECT_EQ(error_from([&] { insert(client, "client_test", bad, {}, keeping_counts(last)); }).location().line, 3U);
  EXPECT_EQ(last, RowCounts(2, 0));
}

TEST_P(Link, ACopyTakesOnlyAStatementThatChangesNothing) {
  create_table();
  const Client source(options);
  const Client target(options);
  RowCounts last;
  EXPECT_EQ(copy_rows(source, "SELECT number AS n FROM numbers(2)", target, "client_test", keeping_counts(last)), 2U);
  EXPECT_EQ(last, RowCounts(2, 2));
  EXPECT_EQ(error_from([&] { copy_rows(source, "TRUNCATE TABLE client_test", target, "client_test"); }).code(),
            ErrorCode::invalid_argument);
  EXPECT_EQ(stored(), (Numbers{0, 1}));
}

}  // namespace
}  // namespace colwire::test
