// The parts of the client that need no server.

#include <colwire/builder.hpp>
#include <colwire/client.hpp>

#include <gtest/gtest.h>

#include "client/parameter_text.hpp"
#include "client/statement.hpp"
#include "support/bytes.hpp"

namespace colwire::test {
namespace {

using namespace std::chrono_literals;
using client::Statement;

// 24.8 reads 253402214400 as ticks, which is 1978-01-11, and 253402214400.0 as seconds.
TEST(ParameterText, GivesTheSecondsOfADateTime64APoint) {
  const Type type = Type::parse("DateTime64(3, 'UTC')");
  EXPECT_EQ(client::parameter_text(client::cast_value("9999-12-31 00:00:00", type, {}), type, {}), "253402214400.0");
}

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
  EXPECT_FALSE(Statement("INSERT INTO t (SELECT 1) FORMAT TSV").wants_rows);
  EXPECT_FALSE(Statement("INSERT INTO t (a) ((WITH 1 AS b SELECT b)) FORMAT TSV").wants_rows);
  EXPECT_TRUE(Statement("INSERT INTO t (select, b) FORMAT TSV").wants_rows);
  EXPECT_TRUE(Statement("INSERT INTO FUNCTION file((SELECT 'a')) FORMAT TSV").wants_rows);
}

TEST(Statement, FindsPlaceholdersInValuesButNotInOtherData) {
  const auto found = [](std::string_view text) {
    const Statement statement(text);
    std::string all;
    for (const client::Placeholder& each : statement.placeholders) {
      all += each.name + ' ' + each.type + ' ' + statement.sql.substr(each.offset, each.size) + ';';
    }
    return all;
  };
  EXPECT_EQ(found("SELECT '{a:Int8}', a$b$ FORMAT CSV SETTINGS x = { b : Enum('}') }"),
            "b Enum('}') { b : Enum('}') };");
  EXPECT_EQ(found("INSERT INTO t VALUES ({'k':1}, '{a:Int8}', {b:String})"), "b String {b:String};");
  EXPECT_EQ(found("INSERT INTO {t:Identifier} FORMAT TSV {a:String}"), "t Identifier {t:Identifier};");
}

TEST(Statement, ReadsSettingsAsTheirText) {
  const Statement statement(R"(SET a = 'it''s\n', `b` = -0x10, c = 1_000, d = +1e-3, e = $$\n$$, f = x'41', g = true,
                               h = {'k': 'v,'}, param_i = a.`b c`, j;)");
  EXPECT_EQ(statement.settings, (Settings{{"a", "it's\n"},
                                          {"b", "-16"},
                                          {"c", "1000"},
                                          {"d", "0.001"},
                                          {"e", "\\n"},
                                          {"f", "A"},
                                          {"g", "1"},
                                          {"h", "{'k': 'v,'}"},
                                          {"param_i", "a.b c"},
                                          {"j", "1"}}));
  EXPECT_TRUE(Statement("SET a = 1 + 1").assignments.empty());
  EXPECT_TRUE(Statement("SELECT * FROM system.settings s").assignments.empty());
}

TEST(Statement, KnowsWhatItLeavesOnItsConnection) {
  using enum Statement::Leaves;
  const std::vector<std::pair<std::string_view, Statement::Leaves>> cases{
      {"/* /**/ */ use a", database},
      {"SET TIME ZONE 'UTC'", settings},
      {"SET ROLE a", server_state},
      {"SET DEFAULT ROLE a TO b", nothing},
      {"START TRANSACTION", server_state},
      {"CREATE OR REPLACE TEMPORARY TABLE t (a Int8)", server_state},
      {"DROP TEMPORARY TABLE IF EXISTS t", nothing},
      {"EXECUTE AS a@'host';", server_state},
      {"EXECUTE AS a SELECT 1", nothing},
      {"EXECUTE AS a USE b", server_state},
      {"DROP TABLE a PARALLEL WITH SET b = 1", server_state},
      {"ALTER TABLE a UPDATE use = 1 WHERE set", nothing},
  };
  for (const auto& [sql, leaves] : cases) EXPECT_EQ(Statement(sql).leaves, leaves) << sql;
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
