// The parts of the client that need no server.

#include <colwire/builder.hpp>
#include <colwire/client.hpp>

#include <gtest/gtest.h>

#include "client/statement.hpp"
#include "support/bytes.hpp"

namespace colwire::test {
namespace {

using namespace std::chrono_literals;
using client::Statement;

TEST(Url, GivesEveryPart) {
  const auto options = ClientOptions::from_url("HTTPS://me:p%40ss:@[::1]:1,b/my%20db?read_timeout=0.5&max_threads=2");
  EXPECT_TRUE(options.tls && options.transport == Transport::http);
  EXPECT_EQ(options.user + ' ' + *options.password + ' ' + options.database, "me p@ss: my db");
  ASSERT_EQ(options.endpoints.size(), 2U);
  EXPECT_EQ(options.endpoints[0].host + ' ' + options.endpoints[1].host, "::1 b");
  EXPECT_EQ(options.endpoints[0].port, 1);
  EXPECT_EQ(options.read_timeout, 500ms);
  EXPECT_EQ(options.settings, (Settings{{"max_threads", "2"}}));
}

TEST(Url, IsRefusedWithoutRepeatingThePassword) {
  for (const char* url : {"me:secret@host", "tcp://me:secret@host", "http://me:secret", "http://me:1/secret@host",
                          "http://me:1?secret@host", "http://me:secret%@host", "http://me:secret@", "http://h?secret",
                          "http://me:secret@host:65536", "http://me:secret@[::1", "http://h?compression=secret"}) {
    const Error error = error_from([url] { ClientOptions::from_url(url); });
    EXPECT_EQ(error.code(), ErrorCode::invalid_argument) << url;
    EXPECT_EQ(error.reason().find("secret"), std::string::npos) << url;
  }
}

TEST(Statement, LosesOnlyARealFormatClause) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {"SELECT 1 format CSV;", "SELECT 1 ", "CSV"},
      {"SELECT 1 FORMAT CSV SETTINGS a = 1", "SELECT 1  SETTINGS a = 1", "CSV"},
      {"SELECT 'it''s FORMAT CSV' -- FORMAT CSV", "SELECT 'it''s FORMAT CSV' -- FORMAT CSV", ""},
      {"SELECT $a$ FORMAT X $a$ /* /* */ FORMAT Y */", "SELECT $a$ FORMAT X $a$ /* /* */ FORMAT Y */", ""},
      {"SELECT format FROM t ORDER BY a, format DESC", "SELECT format FROM t ORDER BY a, format DESC", ""},
      {"INSERT INTO t SELECT format FROM values(1)", "INSERT INTO t SELECT format FROM values(1)", ""},
  };
  for (const auto& [text, sql, format] : cases) {
    EXPECT_EQ(Statement(text).sql, sql);
    EXPECT_EQ(Statement(text).format, format) << text;
  }
}

TEST(Statement, FindsTheDataOfAnInsert) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {"INSERT INTO format FORMAT CSV \r\n 1;\n", "CSV", " 1;\n"},
      {"insert into db.values (values) values (1)", "Values", "(1)"},
      {"INSERT INTO t SELECT * FROM input('a UInt8') FORMAT TSV\n", "TSV", ""},
  };
  for (const auto& [text, format, data] : cases) {
    const Statement statement(text);
    EXPECT_EQ(statement.format, format);
    EXPECT_EQ(text.substr(statement.data_offset.value()), data);
    EXPECT_EQ(statement.wants_rows, data.empty());
  }
}

TEST(Statement, FindsTheTargetOfAnInsert) {
  const std::string_view text = "INSERT INTO \"my db\" . input (`a``b`, n.x) SETTINGS a = 1 VALUES";
  const Statement statement(text);
  const client::InsertTarget target = statement.target.value();
  EXPECT_EQ(target.table, "`my db`.`input`");
  EXPECT_EQ(target.columns, (std::vector<std::string>{"a`b", "n.x"}));
  EXPECT_EQ(text.substr(target.list_offset, target.list_size), " (`a``b`, n.x)");
  EXPECT_TRUE(statement.with_data_format("Native").ends_with("SETTINGS a = 1 FORMAT Native"));
  EXPECT_TRUE(Statement("INSERT INTO t (* EXCEPT (a)) VALUES").target.value().columns.empty());
  EXPECT_FALSE(Statement("INSERT INTO FUNCTION null('a UInt8') VALUES").target);
  EXPECT_FALSE(Statement("INSERT INTO t SELECT * FROM input('a UInt8') FORMAT TSV").target);
}

TEST(MatchColumns, ReordersAndConvertsButNeverWraps) {
  BlockBuilder builder(Schema::parse("a UInt16, b String"));
  builder.column<std::uint16_t>("a").extend(std::vector<std::uint16_t>{300});
  builder.column<std::string_view>("b").extend(std::vector<std::string_view>{"x"});
  const Block block = builder.finish();
  const Block matched = match_columns(block, Schema::parse("b LowCardinality(String), a Nullable(Int64)"));
  EXPECT_EQ(matched.column(0).at(0).string(), "x");
  EXPECT_EQ(matched.column(1).at(0), Value(std::int64_t{300}));
  for (const char* structure : {"a UInt8, b String", "a UInt16", "a UInt16, b String, c String"}) {
    EXPECT_EQ(error_from([&] { match_columns(block, Schema::parse(structure)); }).code(), ErrorCode::type_mismatch);
  }
}

}  // namespace
}  // namespace colwire::test
