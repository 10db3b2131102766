// Appending rows and reading them as structs, against the loops that a program would have without colwire.

#include <colwire/structs.hpp>

#include <ctime>
#include <random>

#include "row.hpp"

namespace colwire::bench {
namespace {

using Millis = std::chrono::sys_time<std::chrono::milliseconds>;

constexpr int blocks_in_a_pass = 8;

enum class Level : std::int8_t { debug = 1, info, warning, error };

struct Event {
  std::uint64_t id;
  Millis at;
  Level level;
  std::uint16_t status;
  double took;
  std::string service;
  std::string path;
  std::optional<std::int32_t> user;
  std::vector<std::uint32_t> tags;
};
COLWIRE_FIELDS(Event, id, at, level, status, took, service, path, user, tags);

Schema event_schema() {
  return Schema::parse(
      "id UInt64, at DateTime64(3), level Enum8('debug' = 1, 'info' = 2, 'warning' = 3, 'error' = 4), status UInt16, "
      "took Float64, service String, path String, user Nullable(Int32), tags Array(UInt32)");
}

struct Point {
  std::vector<float> embedding;
};
COLWIRE_FIELDS(Point, embedding);

std::vector<Event> make_events() {
  const std::array<std::string, 4> services{"checkout", "search", "catalog", "accounts"};
  std::mt19937_64 random(1);
  std::vector<Event> events(65'536);
  for (Event& event : events) {
    event.id = random();
    event.at = Millis(std::chrono::milliseconds(1'700'000'000'000 + random() % 86'400'000));
    event.level = static_cast<Level>(1 + random() % 4);
    event.status = 200 + random() % 300;
    event.took = static_cast<double>(random() % 2500) / 10;
    event.service = services[random() % services.size()];
    event.path = "/api/" + event.service + "/" + std::to_string(random() % 100'000);
    if (random() % 10 != 0) event.user = random() % 5000;
    event.tags.assign(random() % 4, random() % 100);
  }
  return events;
}

std::vector<Point> make_points() {
  std::mt19937_64 random(1);
  std::vector<Point> points(2048, {std::vector<float>(768)});
  for (Point& point : points) {
    for (float& number : point.embedding) number = static_cast<float>(random() % 1000) / 1000;
  }
  return points;
}

/// A column of strings or arrays, by hand.
template <typename Item>
struct Ragged {
  std::vector<Item> items;
  std::vector<std::uint64_t> ends;

  template <typename Range>
  void append(const Range& row) {
    items.insert(items.end(), row.begin(), row.end());
    ends.push_back(items.size());
  }

  void clear() {
    items.clear();
    ends.clear();
  }
};

template <typename T>
void require_same(std::string_view bytes, const std::vector<T>& by_hand) {
  if (bytes == std::string_view(reinterpret_cast<const char*>(by_hand.data()), by_hand.size() * sizeof(T))) return;
  throw std::runtime_error("colwire's column differs from the one filled by hand");
}

template <typename Item>
void require_same(const Column& column, const Ragged<Item>& by_hand) {
  const std::span<const std::uint64_t> ends = column.offsets().subspan(1);
  require_same({reinterpret_cast<const char*>(ends.data()), ends.size_bytes()}, by_hand.ends);
  require_same(column.children().empty() ? column.bytes() : column.child(0).bytes(), by_hand.items);
}

struct EventVectors {
  std::vector<std::uint64_t> ids;
  std::vector<std::int64_t> times;
  std::vector<Level> levels;
  std::vector<std::uint16_t> statuses;
  std::vector<double> durations;
  Ragged<char> services;
  Ragged<char> paths;
  std::vector<std::uint8_t> no_users;
  std::vector<std::int32_t> users;
  Ragged<std::uint32_t> tags;

  void fill(const std::vector<Event>& events) {
    const auto clear = [](auto&... columns) { (columns.clear(), ...); };
    clear(ids, times, levels, statuses, durations, services, paths, no_users, users, tags);
    for (const Event& event : events) {
      ids.push_back(event.id);
      times.push_back(event.at.time_since_epoch().count());
      levels.push_back(event.level);
      statuses.push_back(event.status);
      durations.push_back(event.took);
      services.append(event.service);
      paths.append(event.path);
      no_users.push_back(event.user ? 0 : 1);
      users.push_back(event.user.value_or(0));
      tags.append(event.tags);
    }
  }

  void require_same_as(const Block& block) const {
    require_same(block.column("id").bytes(), ids);
    require_same(block.column("at").bytes(), times);
    require_same(block.column("level").bytes(), levels);
    require_same(block.column("status").bytes(), statuses);
    require_same(block.column("took").bytes(), durations);
    require_same(block.column("service"), services);
    require_same(block.column("path"), paths);
    const std::span<const std::uint8_t> nulls = block.column("user").null_map();
    require_same({reinterpret_cast<const char*>(nulls.data()), nulls.size()}, no_users);
    require_same(block.column("user").child(0).bytes(), users);
    require_same(block.column("tags"), tags);
  }
};

struct PointVectors {
  Ragged<float> embeddings;

  void fill(const std::vector<Point>& points) {
    embeddings.clear();
    for (const Point& point : points) embeddings.append(point.embedding);
  }

  void require_same_as(const Block& block) const { require_same(block.column(0), embeddings); }
};

Block by_appenders(BlockBuilder& builder, const std::vector<Event>& events) {
  auto ids = builder.column<std::uint64_t>("id");
  auto times = builder.column<std::int64_t>("at");
  auto levels = builder.column<std::int8_t>("level");
  auto statuses = builder.column<std::uint16_t>("status");
  auto durations = builder.column<double>("took");
  auto services = builder.column<std::string_view>("service");
  auto paths = builder.column<std::string_view>("path");
  auto users = builder.column<std::optional<std::int32_t>>("user");
  auto tags = builder.column<List<std::uint32_t>>("tags");
  for (const Event& event : events) {
    ids.append(event.id);
    times.append(event.at.time_since_epoch().count());
    levels.append(static_cast<std::int8_t>(event.level));
    statuses.append(event.status);
    durations.append(event.took);
    services.append(event.service);
    paths.append(event.path);
    users.append(event.user);
    tags.append(event.tags);
  }
  return builder.finish();
}

Block by_appenders(BlockBuilder& builder, const std::vector<Point>& points) {
  auto embeddings = builder.column<List<float>>("embedding");
  for (const Point& point : points) embeddings.append(point.embedding);
  return builder.finish();
}

template <typename T>
Block by_structs(StructBuilder<T>& builder, const std::vector<T>& rows) {
  for (const T& row : rows) builder.append(row);
  return builder.finish();
}

double thread_seconds() {
  timespec now{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

/// A side whose cost is this thread's CPU time for one call of `one_block`.
Side cpu_timing(std::string name, std::function<void()> one_block) {
  return {std::move(name), [one_block = std::move(one_block)] {
            const double start = thread_seconds();
            for (int i = 0; i < blocks_in_a_pass; ++i) one_block();
            return (thread_seconds() - start) / blocks_in_a_pass;
          }};
}

enum class Way { appenders, structs };

template <typename Vectors, typename T>
Result append_against_vectors(Way way, const Schema& schema, const std::vector<T>& rows) {
  BlockBuilder columns(schema);
  StructBuilder<T> structs(schema);
  const auto ours = [&] { return way == Way::appenders ? by_appenders(columns, rows) : by_structs(structs, rows); };
  Vectors vectors;
  vectors.fill(rows);
  vectors.require_same_as(ours());
  return measure({0, {cpu_timing("colwire", ours)}, {cpu_timing("reused vectors", [&] { vectors.fill(rows); })}},
                 Quantity::time);
}

/// Not inlined, so that each side must fill the whole struct.
[[gnu::noinline]] std::uint64_t sum_of(const Event& event) {
  return event.id + event.at.time_since_epoch().count() + static_cast<int>(event.level) + event.status +
         static_cast<std::int64_t>(event.took) + event.service.back() + event.path.back() + event.user.value_or(-1) +
         (event.tags.empty() ? 0 : event.tags.back());
}

std::uint64_t sum_by_views(const Block& block) {
  const auto ids = block.column("id").as<std::uint64_t>();
  const auto times = block.column("at").as<std::int64_t>();
  const auto levels = block.column("level").as<std::int8_t>();
  const auto statuses = block.column("status").as<std::uint16_t>();
  const auto durations = block.column("took").as<double>();
  const auto services = block.column("service").as<std::string_view>();
  const auto paths = block.column("path").as<std::string_view>();
  const auto users = block.column("user").as<std::optional<std::int32_t>>();
  const auto tags = block.column("tags").as<List<std::uint32_t>>();
  Event event;
  std::uint64_t sum = 0;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    event.id = ids[row];
    event.at = Millis(std::chrono::milliseconds(times[row]));
    event.level = static_cast<Level>(levels[row]);
    event.status = statuses[row];
    event.took = durations[row];
    event.service = services[row];
    event.path = paths[row];
    event.user = users[row];
    const List<std::uint32_t> items = tags[row];
    event.tags.assign(items.begin(), items.end());
    sum += sum_of(event);
  }
  return sum;
}

class OneBlock : public BlockSource {
 public:
  explicit OneBlock(Block block) : block_(std::move(block)) {}
  std::optional<Block> next() override { return std::exchange(block_, std::nullopt); }

 private:
  std::optional<Block> block_;
};

std::uint64_t sum_by_structs(const Block& block) {
  std::uint64_t sum = 0;
  for (const Event& event : Reader(std::make_unique<OneBlock>(block)).rows<Event>()) sum += sum_of(event);
  return sum;
}

Result read_against_views() {
  const std::vector<Event> events = make_events();
  std::uint64_t expected = 0;
  for (const Event& event : events) expected += sum_of(event);
  StructBuilder<Event> builder(event_schema());
  const Block block = by_structs(builder, events);
  const auto reading = [&](std::string name, std::uint64_t (*sum)(const Block&)) {
    return cpu_timing(std::move(name), [&, sum] {
      if (sum(block) != expected) throw std::runtime_error("the structs that were read differ from those written");
    });
  };
  return measure({0, {reading("colwire", sum_by_structs)}, {reading("a loop over views", sum_by_views)}},
                 Quantity::time);
}

}  // namespace

void add_struct_rows(Rows& rows) {
  const auto add = [&](const std::string& name, Way way) {
    rows.push_back({"structs/append/events/" + name, "append 65,536 rows of nine columns, by " + name, 1.5,
                    [=] { return append_against_vectors<EventVectors>(way, event_schema(), make_events()); }});
    rows.push_back({"structs/append/floats/" + name, "append 2,048 arrays of 768 floats, by " + name, 1.2,
                    [=] { return append_against_vectors<PointVectors>(way, schema_of<Point>(), make_points()); }});
  };
  add("appenders", Way::appenders);
  add("structs", Way::structs);
  rows.push_back({"structs/read/events", "read 65,536 rows of nine columns into a struct", 1.5, read_against_views});
}

}  // namespace colwire::bench
