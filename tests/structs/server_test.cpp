// A struct of every shape, against the server in COLWIRE_SERVER. The server makes the rows that are read, and compares
// those that are written with its own.

#include <colwire/client.hpp>
#include <colwire/structs.hpp>

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

namespace colwire {
namespace {

using namespace std::chrono;
using detail::Wide;

enum class Level { info = 1, error = 3 };

struct Item {
  std::string sku;
  std::uint32_t count;

  bool operator==(const Item&) const = default;
};
COLWIRE_FIELDS(Item, sku, count);

struct Order {
  bool paid;
  Wide big;
  double ratio;
  std::string service;
  Level level;
  std::string label;
  sys_time<microseconds> at;
  year_month_day day;
  milliseconds took;
  Decimal<18, 4> price;
  Uuid id;
  std::string v4;
  Ipv6 v6;
  std::optional<std::string> note;
  std::vector<float> embedding;
  std::array<int, 2> corner;
  std::map<std::string, std::vector<std::optional<int>>> scores;
  std::tuple<int, std::string> pair;
  std::variant<std::monostate, std::int64_t, std::string> either;
  std::vector<std::variant<std::int64_t, std::string>> mixed;
  std::vector<Item> items;
  std::string doc;
  Value any;

  bool operator==(const Order&) const = default;
};
COLWIRE_FIELDS(Order, paid, big, ratio, service, level, label, at, day, took, price, id, v4, v6, note, embedding,
               corner, scores, pair, either, mixed, items, doc, any);

// In another order than the members. `mixed` has room for one type, so the other goes into the shared variant.
constexpr std::string_view order_in_sql = R"(SELECT
    -toInt128('1267650600228229401496703205376') AS big, true AS paid, toFloat32(0.5) AS ratio,
    toLowCardinality('search') AS service,
    CAST('error', 'Enum8(\'info\' = 1, \'error\' = 3)') AS level, CAST('b', 'Enum16(\'b\' = 1000)') AS label,
    toDateTime64('2024-03-15 09:00:00.250000', 6, 'Asia/Tokyo') AS at, toDate('2024-02-29') AS day,
    CAST('01:00:00.5', 'Time64(3)') AS took, toDecimal64('-12.5', 4) AS price,
    toUUID('550e8400-e29b-41d4-a716-446655440000') AS id, toIPv4('192.0.2.1') AS v4, toIPv6('2001:db8::1') AS v6,
    CAST(NULL, 'LowCardinality(Nullable(String))') AS note, CAST([1.5, -2], 'Array(Float32)') AS embedding,
    [-1, 300] AS corner, map('a', [1, NULL], 'b', []) AS scores, (7, 'x') AS pair,
    CAST('text', 'Variant(Int32, String)') AS either,
    [CAST(toInt64(1), 'Dynamic(max_types = 1)'), CAST('two', 'Dynamic(max_types = 1)')] AS mixed,
    CAST([(2, 'pen')], 'Array(Tuple(count UInt8, sku String))') AS items,
    CAST('{"user": {"name": "ada"}}', 'JSON') AS doc, CAST(toUInt8(9), 'Dynamic') AS any)";

const Order order{.paid = true,
                  .big = -(Wide{1} << 100),
                  .ratio = 0.5,
                  .service = "search",
                  .level = Level::error,
                  .label = "b",
                  .at = sys_days(2024y / March / 15) + 250ms,
                  .day = 2024y / February / 29,
                  .took = 1h + 500ms,
                  .price = {-125'000},
                  .id = {0x550e8400e29b41d4, 0xa716446655440000},
                  .v4 = "192.0.2.1",
                  .v6 = {{0x20, 0x01, 0x0d, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}},
                  .note = std::nullopt,
                  .embedding = {1.5F, -2.0F},
                  .corner = {-1, 300},
                  .scores = {{"a", {1, std::nullopt}}, {"b", {}}},
                  .pair = {7, "x"},
                  .either = "text",
                  .mixed = {1, "two"},
                  .items = {{"pen", 2}},
                  .doc = R"({"user":{"name":"ada"}})",
                  .any = std::uint8_t{9}};

struct Printed {
  std::string text;
};
COLWIRE_FIELDS(Printed, text);

class Structs : public testing::TestWithParam<Transport> {
 protected:
  static Client connect() {
    const char* const address = std::getenv("COLWIRE_SERVER");
    if (address == nullptr) throw std::logic_error("run this through tools/clickhouse_server.py");
    const std::string text = address;
    const std::string port = text.substr((GetParam() == Transport::tcp ? text.rfind(':') : text.find(':')) + 1);
    ClientOptions options;
    options.transport = GetParam();
    options.endpoints = {{text.substr(0, text.find(':')), static_cast<std::uint16_t>(std::stoi(port))}};
    return Client(options);
  }

  std::vector<std::string> printed(const std::string& from) const {
    std::vector<std::string> rows;
    const std::string sql = "SELECT formatRow('TSV', *, arrayMap(dynamicType, mixed)) AS text FROM " + from;
    for (Printed& row : client.query(sql).rows<Printed>()) rows.push_back(std::move(row.text));
    return rows;
  }

  Client client = connect();
};

TEST_P(Structs, AreReadFromAQuery) {
  std::size_t rows = 0;
  const std::string sql = std::string(order_in_sql) + " FROM numbers(5) SETTINGS max_block_size = 2";
  for (const Order& found : client.query(sql).rows<Order>()) {
    EXPECT_TRUE(found == order);
    ++rows;
  }
  EXPECT_EQ(rows, 5U);
}

TEST_P(Structs, AreInsertedAsTheServerWouldMakeThem) {
  const std::string made = "(" + std::string(order_in_sql) + ")";
  client.execute("CREATE OR REPLACE TABLE structs_test ENGINE = Memory AS SELECT * FROM " + made + " LIMIT 0");
  Insert insert = client.insert("structs_test", column_names<Order>());
  insert.write_rows(std::vector{order, order});
  insert.finish();
  EXPECT_EQ(printed("structs_test"), std::vector(2, printed(made).at(0)));
  client.execute("DROP TABLE structs_test");
}

TEST_P(Structs, AreNotLostWhenALoopStopsEarly) {
  Result result = client.query("SELECT toString(number) AS text FROM system.numbers");
  EXPECT_EQ(result.rows<Printed>().begin()->text, "0");
  EXPECT_EQ(result.rows<Printed>().begin()->text, "1");
}

INSTANTIATE_TEST_SUITE_P(Each, Structs, testing::Values(Transport::tcp, Transport::http));

}  // namespace
}  // namespace colwire
