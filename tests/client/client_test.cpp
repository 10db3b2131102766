// What only the library can show, against a real server. tests/e2e has the types, TLS and broken links.

#include <algorithm>
#include <numeric>

#include "client/link.hpp"

namespace colwire::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Client, Link, testing::Values(Transport::tcp, Transport::http),
                         [](const auto& run) { return run.param == Transport::tcp ? "Tcp" : "Http"; });

TEST_P(Link, StreamsBlocksAndCountsThem) {
  EXPECT_EQ(server.framing, !tcp() && has_events());
  Numbers want(10'000);
  std::iota(want.begin(), want.end(), 0);
  for (const Compression method : {Compression::none, Compression::lz4, Compression::zstd}) {
    options.compression = method;
    Result result = Client(options).query("SELECT number FROM numbers(10000) FORMAT CSV",
                                          {.settings = {{"max_block_size", "1000"}}});
    Numbers got;
    while (const std::optional<Block> block = result.next()) {
      EXPECT_EQ(block->rows(), 1000U);
      for (const std::uint64_t number : block->column("number").values<std::uint64_t>()) got.push_back(number);
    }
    EXPECT_EQ(got, want);
    EXPECT_EQ(result.info().progress.result_rows, 10'000U);
    EXPECT_TRUE(!has_events() || result.info().progress.read_rows == 10'000U);
  }
}

TEST_P(Link, GivesTheSchemaOfAnEmptyResultAndNoneForAStatement) {
  const Client client(options);
  Result result = client.query("SELECT number AS n, [''] AS a FROM numbers(3) WHERE n > 9 -- none");
  EXPECT_EQ(result.schema(), Schema::parse("n UInt64, a Array(String)"));
  EXPECT_FALSE(result.next());
  EXPECT_TRUE(client.query("DROP TABLE IF EXISTS absent").schema().empty());
}

TEST_P(Link, BindsParametersAsValues) {
  const Client client(options);
  if (old()) {
    const Error error = error_from([&] { client.query("SELECT {s:String}", {.params = {{"s", "x"}}}); });
    EXPECT_EQ(error.code(), tcp() ? ErrorCode::unsupported : ErrorCode::server);
    return;
  }
  for (const std::string& text :
       {std::string("'); SELECT 1 --"), std::string("a\\N\t\n\0\xff&=%+", 11), std::string("\\N"), std::string()}) {
    EXPECT_EQ(text_of(client.query("SELECT {s:Nullable(String)}", {.params = {{"s", text}}})), text);
  }
  EXPECT_EQ(text_of(client.query("SELECT {a:Array(String)}[2]", {.params = {{"a", R"(['a','b\'c'])"}}})), "b'c");
  EXPECT_EQ(numbers_of(client.query("SELECT {s:Nullable(String)} IS NULL",
                                    {.params = {{"s", "\\N"}}, .escaped_params = true})),
            Numbers{1});
}

TEST_P(Link, BindsCppValuesByTheirDeclaredTypes) {
  if (old()) GTEST_SKIP() << "18.16 has no parameters";
  using namespace std::chrono;
  options.settings["session_timezone"] = "Asia/Tokyo";
  const Client client(options);
  const auto shown = [&](const std::string& type, const auto& value) {
    return text_of(client.query("SELECT toString([{v:" + type + "}]) AS shown", QueryOptions{}.bind("v", value)));
  };
  enum class Level : std::uint8_t { high = 2 };
  EXPECT_EQ(shown("UInt8", 7), "[7]");
  EXPECT_EQ(shown("String", "C:\\new"), R"(['C:\\new'])");
  EXPECT_EQ(shown("Nullable(String)", "\\N"s), R"(['\\N'])");
  EXPECT_EQ(shown("Nullable(String)", std::optional<std::string>()), "[NULL]");
  EXPECT_EQ(shown("Nullable(Int8)", nullptr), "[NULL]");
  EXPECT_EQ(shown("Decimal(38, 20)", "1.00000000000000000001"), "[1.00000000000000000001]");
  EXPECT_EQ(shown("Float64", 8.41e21), "[8.41e21]");
  EXPECT_EQ(shown("Enum8('2' = 1, 'high' = 2)", Level::high), "['high']");
  EXPECT_EQ(shown("UUID", Uuid{1, 2}), "['00000000-0000-0001-0000-000000000002']");
  EXPECT_EQ(shown("Array(UInt64)", std::vector<int>()), "[[]]");
  EXPECT_EQ(shown("Array(Bool)", std::vector<bool>{true, false}), "[[true,false]]");
  EXPECT_EQ(shown("Array(Nullable(Int8))", std::array<std::optional<int>, 2>{1}), "[[1,NULL]]");
  EXPECT_EQ(shown("Tuple(a UInt8, b String)", std::pair(1, "it's")), R"([(1,'it\'s')])");
  EXPECT_EQ(shown("Map(String, Array(Int8))", std::map<std::string, std::vector<int>>{{"a", {1}}}), "[{'a':[1]}]");
  EXPECT_EQ(shown("Array(String)", Value::array({"a"})), "[['a']]");
  EXPECT_EQ(shown("String", std::variant<int, std::string>("b")), "['b']");

  constexpr year_month_day day = 2024y / 1 / 2;
  const auto instant = sys_days(day) + 123'456'789ns;
  EXPECT_EQ(shown("Date", day), "['2024-01-02']");
  EXPECT_EQ(shown("DateTime", day), "['2024-01-02 00:00:00']");
  EXPECT_EQ(shown("DateTime", instant), "['2024-01-02 09:00:00']");
  EXPECT_EQ(shown("DateTime", sys_days(day) + 5min), "['2024-01-02 09:05:00']");
  EXPECT_EQ(shown("DateTime", local_days(day) + 5min + 1ms), "['2024-01-02 00:05:00']");
  EXPECT_EQ(shown("DateTime64(9, 'UTC')", instant), "['2024-01-02 00:00:00.123456789']");
  EXPECT_EQ(shown("DateTime64(3)", sys_time<milliseconds>(-500ms)), "['1970-01-01 08:59:59.500']");
  EXPECT_EQ(shown("IntervalSecond", 2min), "[120]");
  EXPECT_EQ(shown("IntervalMillisecond", 1.5s), "[1500]");
  EXPECT_EQ(shown("IntervalMonth", years(2)), "[24]");

  for (const Error& error :
       {error_from([&] { shown("UInt8", 300); }), error_from([&] { shown("String", std::nullopt); }),
        error_from([&] { shown("IntervalHour", 90min); }),
        error_from([&] { shown("Tuple(DateTime, UInt8)", std::tuple(instant, 1.5)); })}) {
    EXPECT_EQ(error.code(), ErrorCode::type_mismatch);
    EXPECT_TRUE(error.reason().starts_with("the parameter \"v\"")) << error.what();
  }
  EXPECT_EQ(shown("Tuple(DateTime, UInt8)", std::tuple(instant, 1.0)), "[('2024-01-02 09:00:00',1)]");
}

TEST_P(Link, WritesTextParametersForTheirTypesAfterValuesToo) {
  if (old()) GTEST_SKIP() << "18.16 has no parameters";
  create_table("n UInt64, s String");
  const Client client(options);
  const std::string_view sql = "INSERT INTO client_test VALUES ({n:UInt8}, {s:String})";
  client.execute(sql, {.params = {{"n", "1"}, {"s", "C:\\new'), (2, '"}}});
  EXPECT_EQ(text_of(client.query("SELECT s FROM client_test")), "C:\\new'), (2, '");
  const Error error = error_from([&] { client.execute(sql, {.params = {{"n", "300"}, {"s", ""}}}); });
  EXPECT_EQ(error.code(), ErrorCode::type_mismatch);
  EXPECT_EQ(stored(), Numbers{1});
}

TEST_P(Link, SendsExternalTables) {
  const Client client(options);
  const QueryOptions tables{
      .external_tables = {{"ids", {block_of({1, 2}), block_of({}), block_of({4})}}, {"none", {block_of({})}}}};
  EXPECT_EQ(numbers_of(client.query("SELECT sum(n) FROM ids", tables)), Numbers{7});
  Result empty = client.query("SELECT n FROM none", tables);
  EXPECT_EQ(empty.schema(), Schema::parse("n UInt64"));
  EXPECT_FALSE(empty.next());
}

TEST_P(Link, SendsParametersOfAnySize) {
  if (old()) GTEST_SKIP() << "18.16 has no parameters";
  options.settings["date_time_output_format"] = "unix_timestamp";  // A form makes the server pass over this name.
  const Client client(options);
  for (const std::size_t count : {1'000, 100'000}) {
    Numbers ids(count);
    std::iota(ids.begin(), ids.end(), 0);
    std::string text;
    for (const std::uint64_t id : ids) text += std::to_string(id) + "\\\t'\n";
    const QueryOptions values =
        QueryOptions{}.bind("ids", ids).bind("text", text).bind("texts", std::array{text, text});
    const auto ask = [&](const std::string& sql) { return client.query("SELECT " + sql, values); };
    EXPECT_EQ(numbers_of(ask("count() FROM numbers(200000) WHERE number IN {ids:Array(UInt64)}")), Numbers{count});
    EXPECT_TRUE(text_of(ask("{text:String} AS text")) == text);
    EXPECT_TRUE(text_of(ask("{texts:Array(String)}[2] AS text")) == text);
    EXPECT_EQ(text_of(ask("toString(getSetting('date_time_output_format')), length({text:String})")), "unix_timestamp");
    EXPECT_EQ(ask("{text:String} AS text WHERE 0").schema(), Schema::parse("text String"));
  }
}

TEST_P(Link, GivesTotalsAndExtremesApartFromEmptyRows) {
  const auto query = [this] {
    return Client(options).query(
        "SELECT if(number = 0, '', 'b') AS s FROM numbers(3) GROUP BY s WITH TOTALS ORDER BY s",
        {.settings = {{"extremes", "1"}}});
  };
  if (old() && !tcp()) {
    EXPECT_EQ(error_from(query).code(), ErrorCode::unsupported);
    return;
  }
  Result result = query();
  EXPECT_EQ(result.next().value().rows(), 2U);
  EXPECT_FALSE(result.next());
  EXPECT_EQ(result.totals().value().column(0).at(0).string(), "");
  EXPECT_EQ(result.extremes().value().column(0).at(1).string(), "b");
}

TEST_P(Link, ReportsEventsWhereTheTransportHasThem) {
  std::vector<std::uint64_t> read;
  std::vector<LogEntry> log;
  std::int64_t selected = 0;
  std::string started;
  const QueryInfo info = Client(options).execute(
      "SELECT sleep(0.02) FROM numbers(5)",
      {.settings = {{"max_block_size", "1"}, {"interactive_delay", "1000"}, {"send_logs_level", "trace"}},
       .on_start = [&](const QueryInfo& early) { started = early.query_id; },
       .on_progress = [&](const Progress& progress) { read.push_back(progress.read_rows); },
       .on_log = [&](const LogEntry& entry) { log.push_back(entry); },
       .on_profile_events =
           [&](const ProfileEvents& events) {
             for (const ProfileEvent& event : events) {
               selected += event.name == "SelectedRows" && event.thread_id == 0 ? event.value : 0;
             }
           }});
  EXPECT_EQ(started, info.query_id);
  if (!has_events()) return;
  EXPECT_TRUE(read.size() > 1 && std::is_sorted(read.begin(), read.end()) && read.back() == 5);
  EXPECT_EQ(selected, old() ? 0 : 5);
  if (!old()) return;  // The newer test servers keep no log.
  ASSERT_FALSE(log.empty());
  EXPECT_EQ(log.back().query_id, info.query_id);
  EXPECT_EQ(log.back().event_time.size(), std::string_view("2026-01-31 00:00:00.000000").size());
}

TEST_P(Link, KnowsTheZoneOfTheServerOrSession) {
  const auto [client, session] = both_clients();
  const std::string own = text_of(client.query("SELECT timezone()"));
  EXPECT_EQ(client.execute("SELECT 1").timezone, own);
  if (old()) return;
  EXPECT_EQ(client.execute("SELECT 1", {.settings = {{"session_timezone", "Asia/Tokyo"}}}).timezone, "Asia/Tokyo");
  EXPECT_EQ(client.execute("SELECT 1 SETTINGS session_timezone = 'Asia/Tokyo'").timezone, "Asia/Tokyo");
  EXPECT_EQ(client.execute("SELECT 1").timezone, own);
  session.execute("SET session_timezone = 'Asia/Tokyo'");
  EXPECT_EQ(session.execute("SELECT 1").timezone, "Asia/Tokyo");
}

TEST_P(Link, GoesOnAfterTheServersException) {
  for (const Client& client : both_clients()) {
    EXPECT_EQ(error_from([&] { client.query("SELECT * FROM absent"); }).server_code(), 60);
    const Error late =
        error_from([&] { client.execute("SELECT number, throwIf(number = 900000) FROM system.numbers"); });
    EXPECT_EQ(late.server_code(), 395) << late.what();
    EXPECT_EQ(error_from([&] { client.query("SELECT 1", {.settings = {{"no_such", "1"}}}); }).server_code(), 115);
    EXPECT_EQ(numbers_of(client.query("SELECT 7")), Numbers{7});
  }
}

TEST_P(Link, GoesOnAfterAThrowingCallbackOrAnAbandonedResult) {
  for (const Client& client : both_clients()) {
    int calls = 0;
    const auto interrupt = [&calls] {
      if (++calls == 4) throw std::range_error("mine");
    };
    EXPECT_THROW(client.execute(silent, {.query_id = "thrown", .on_wait = interrupt}), std::range_error);
    EXPECT_EQ(numbers_of(client.query("SELECT 7")), Numbers{7});
    EXPECT_TRUE(client.query(endless, {.query_id = "abandoned"}).next());
    EXPECT_EQ(numbers_of(client.query("SELECT 8")), Numbers{8});
    EXPECT_TRUE(ends_on_server("thrown") && ends_on_server("abandoned"));
  }
}

TEST_P(Link, IsCancelledFromAnotherThread) {
  const Client client(options);
  std::stop_source stop;
  const std::jthread canceller([&] {
    const Client watcher(options);
    while (numbers_of(watcher.query("SELECT 1 FROM system.processes WHERE query_id = 'stopped'")).empty()) {
    }
    stop.request_stop();
  });
  EXPECT_EQ(error_from([&] { client.execute(silent, {.query_id = "stopped", .stop = stop.get_token()}); }).code(),
            ErrorCode::cancelled);
  EXPECT_TRUE(ends_on_server("stopped"));
  EXPECT_EQ(numbers_of(client.query("SELECT 7")), Numbers{7});
}

TEST_P(Link, InsertsNamedColumnsAndLeavesTheRestToTheServer) {
  create_table("d UInt64 DEFAULT n + 1, n UInt64, m UInt64 MATERIALIZED 5");
  for (const Compression method : {Compression::none, Compression::lz4, Compression::zstd}) {
    options.compression = method;
    Insert insert = Client(options).insert("default.`client_test`", {"n"});
    for (const Numbers& rows : {Numbers{1, 2}, Numbers{}, Numbers{3}}) insert.write(block_of(rows));
    insert.finish();
    EXPECT_EQ(insert.info().progress.result_rows, 3U);
  }
  const Client client(options);
  EXPECT_EQ(numbers_of(client.query("SELECT sum(d * m) FROM client_test")), Numbers{3 * (2 + 3 + 4) * 5});
  EXPECT_EQ(client.insert("client_test").schema(), Schema::parse("d UInt64, n UInt64"));
  EXPECT_EQ(error_from([&] { client.insert("client_test SELECT 1 --"); }).server_code(), 60);
}

TEST_P(Link, GoesOnAfterAFailedOrAbandonedInsert) {
  create_table("n UInt64, m UInt8 MATERIALIZED throwIf(n = 13)");
  for (const Client& client : both_clients()) {
    const Error error = error_from([&] {
      Insert insert = client.insert("client_test");
      insert.write(block_of({13}));
      insert.finish();
    });
    EXPECT_EQ(error.server_code(), 395) << error.what();
    EXPECT_EQ(numbers_of(client.query("SELECT 7")), Numbers{7});
    client.insert("client_test", {}, {.query_id = "unfinished"}).write(block_of({1}));
    EXPECT_EQ(numbers_of(client.query("SELECT 8")), Numbers{8});
    EXPECT_TRUE(ends_on_server("unfinished"));
  }
  EXPECT_TRUE(old() || stored().empty());  // 18.16 may keep what it has been sent.
}

TEST_P(Link, RunsAStatementOfAnyKind) {
  create_table();
  const Client client(options);
  EXPECT_EQ(numbers_of(std::get<Result>(client.run("SELECT 7"))), Numbers{7});
  EXPECT_TRUE(std::get<Result>(client.run("INSERT INTO client_test SELECT 1")).schema().empty());
  const std::string_view with_rows = "INSERT INTO client_test VALUES (2)";
  if (old() && tcp()) {
    EXPECT_EQ(error_from([&] { client.run(with_rows); }).code(), ErrorCode::unsupported);
    client.execute("INSERT INTO client_test SELECT 2");
  } else {
    EXPECT_TRUE(std::get<Result>(client.run(with_rows)).schema().empty());
  }
  const std::string_view without_rows = "INSERT INTO client_test FORMAT CSV";
  EXPECT_EQ(error_from([&] { client.query(without_rows); }).code(), ErrorCode::invalid_argument);
  for (const std::string_view sql : {without_rows, "INSERT INTO TABLE default . `client_test` (\"n\") VALUES;"sv}) {
    Insert insert = std::get<Insert>(client.run(sql));
    insert.write(block_of({3}));
    insert.finish();
  }
  EXPECT_EQ(stored(), (Numbers{1, 2, 3, 3}));
}

TEST_P(Link, InsertsThroughInputWithItsStructure) {
  if (old()) GTEST_SKIP() << "18.16 has no input()";
  create_table("n UInt64, zoned DateTime('Asia/Tokyo'), plain DateTime");
  const Client client(options);
  Insert insert =
      std::get<Insert>(client.run("INSERT INTO client_test (n, zoned, plain) SELECT toHour(a) * 100 + toHour(b), a, b "
                                  "FROM input('a DateTime(\\'Asia/Tokyo\\'), b Nullable(DateTime)') FORMAT Native",
                                  {.settings = {{"session_timezone", "America/Chicago"}}}));
  ASSERT_EQ(insert.schema(), Schema::parse("a DateTime('Asia/Tokyo'), b Nullable(DateTime)"));
  EXPECT_EQ(insert.info().timezone, "America/Chicago");
  BlockBuilder builder(insert.schema());
  builder.append_row({Value(86400), Value(86400)});
  insert.write(builder.finish());
  insert.finish();
  EXPECT_EQ(stored(), Numbers{918});
  EXPECT_EQ(numbers_of(client.query("SELECT toUInt64(zoned) + toUInt64(plain) FROM client_test")), Numbers{172800});
}

TEST_P(Link, KeepsASetButNotTheSettingsOfAQuery) {
  const auto [client, session] = both_clients();
  const std::string_view block_size = "SELECT value FROM system.settings WHERE name = 'max_block_size'";
  EXPECT_EQ(text_of(client.query(block_size, {.settings = {{"max_block_size", "77"}}})), "77");
  EXPECT_NE(text_of(client.query(block_size)), "77");
  for (const Client& each : {client, session}) {
    std::thread([copy = each] { copy.execute("SET max_block_size = 77"); }).join();
    EXPECT_TRUE(each.query(endless).next());
    EXPECT_EQ(text_of(each.query(block_size)), "77");
  }
  EXPECT_NE(text_of(Client(options).query(block_size)), "77");
}

TEST_P(Link, DescribesAndInsertsInTheDatabaseOfUse) {
  create_table();
  const Client client(options);
  client.execute("DROP DATABASE IF EXISTS client_other");
  client.execute("CREATE DATABASE client_other");
  client.execute("CREATE TABLE client_other.client_test (n UInt64, other String) ENGINE = Memory");
  client.execute("USE client_other");
  EXPECT_EQ(client.describe("client_test").schema, Schema::parse("n UInt64, other String"));
  Insert insert = client.insert("client_test", {"n"});
  insert.write(block_of({5}));
  insert.finish();
  EXPECT_EQ(numbers_of(client.query("SELECT n FROM client_other.client_test")), Numbers{5});
  EXPECT_EQ(stored(), Numbers{});
}

TEST_P(Link, LetsNoStatementWithItsOwnLoginChangeOthers) {
  const Client client(options);
  for (const char* sql : {"USE system", "SET max_block_size = 77", "SET param_a = 1", "BEGIN TRANSACTION"}) {
    const Error error = error_from([&] { client.execute(sql, {.login = Login{}}); });
    EXPECT_EQ(error.code(), ErrorCode::invalid_argument) << sql;
    EXPECT_TRUE(error.advice().empty()) << "a session would not help";
  }
  constexpr std::string_view state =
      "SELECT concat(currentDatabase(), toString(changed)) FROM system.settings WHERE name = 'max_block_size'";
  EXPECT_EQ(text_of(client.query(state)), "default0");
  client.execute("USE system");
  EXPECT_EQ(text_of(client.query(state, {.login = Login{}})), "default0");
}

TEST_P(Link, AdvisesASessionBeforeItSendsWhatNeedsOne) {
  const auto [client, session] = both_clients();
  const std::string_view sql = "CREATE TEMPORARY TABLE scratch (n UInt64) ENGINE = Memory";
  const Error error = error_from([&, &client = client] {
    client.execute(sql, {.on_start = [](const QueryInfo&) { ADD_FAILURE() << "it was about to be sent"; }});
  });
  ASSERT_EQ(error.advice().size(), 1U);
  EXPECT_EQ(error.advice()[0].option + '=' + error.advice()[0].value, "session=1");
  session.execute(sql);
  EXPECT_EQ(numbers_of(session.query("SELECT count() FROM scratch")), Numbers{0});
}

TEST_P(Link, SendsTheRolesAndQuotaKeyOfOneQuery) {
  if (old() || server.version.starts_with("26.7")) GTEST_SKIP() << "18.16 has no roles, and 26.7 may crash at a login";
  options.quota_key = "the client's";
  const Client client(options);
  const std::string key = "SELECT quota_key FROM system.processes WHERE query_id = queryID()";
  EXPECT_EQ(text_of(client.query(key, {.quota_key = "its own"})), "its own");
  EXPECT_EQ(text_of(client.query(key, {.login = Login{}})), "the client's");
  const Error error = error_from([&] { client.execute(key, {.login = Login{.roles = {"no such role"}}}); });
  EXPECT_EQ(error.server_code(), 511);
}

TEST_P(Link, NeverLendsOneLoginsConnectionToAnother) {
  if (tcp() && server.version.starts_with("26.7")) GTEST_SKIP() << "changing logins crashes chDB 26.7 now and then";
  options.max_connections = 2;
  const Client client(options);
  auto user = [&, count = 0](std::optional<Login> login) mutable {
    const std::string id = "login " + std::to_string(++count);
    const std::string sql = "SELECT user FROM system.processes WHERE query_id = '" + id + "'";
    return text_of(client.query(sql, {.query_id = id, .login = std::move(login)}));
  };
  EXPECT_EQ(user(Login{"reader", "open sesame"}), "reader");
  EXPECT_EQ(user(std::nullopt), "default");
  EXPECT_EQ(text_of(client.query("SELECT currentDatabase()", {.login = Login{.database = "system"}})), "system");
  EXPECT_EQ(user(Login{"reader", "open sesame"}), "reader");
  EXPECT_LE(sockets().size(), 2U);
  const Error error = error_from([&] { user(Login{"reader", "open barley"}); });
  EXPECT_EQ(error.server_code(), old() ? 193 : 516);
  EXPECT_EQ(error.reason().find("barley"), std::string::npos);
}

}  // namespace
}  // namespace colwire::test
