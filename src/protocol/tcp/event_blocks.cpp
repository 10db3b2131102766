#include "protocol/tcp/event_blocks.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "base/time_zone.hpp"

namespace colwire::tcp {
namespace {

// The widths and signs of these columns have changed from version to version.
std::int64_t number_at(const Column& column, std::size_t row) {
  if (column.type().kind() == TypeKind::uint64) return static_cast<std::int64_t>(column.values<std::uint64_t>()[row]);
  return column.at(row).get<std::int64_t>();
}

std::string clock_text(TimeZone& zone, std::uint32_t instant) {
  return fmt::format("{:%F %T}", fmt::gmtime(zone.to_local(instant)));
}

}  // namespace

std::vector<LogEntry> to_log_entries(const Block& block, const std::string& timezone) {
  TimeZone zone = TimeZone::load(timezone);
  const auto seconds = block.column("event_time").values<std::uint32_t>();
  const auto microseconds = block.column("event_time_microseconds").values<std::uint32_t>();
  const auto hosts = block.column("host_name").as<std::string_view>();
  const auto queries = block.column("query_id").as<std::string_view>();
  const Column& threads = block.column(block.schema().find("thread_number") ? "thread_number" : "thread_id");
  const auto priorities = block.column("priority").values<std::int8_t>();
  const auto sources = block.column("source").as<std::string_view>();
  const auto texts = block.column("text").as<std::string_view>();

  std::vector<LogEntry> entries(block.rows());
  for (std::size_t row = 0; row < entries.size(); ++row) {
    const bool known = priorities[row] > 0 && priorities[row] <= static_cast<int>(LogPriority::test);
    entries[row] = {fmt::format("{}.{:06}", clock_text(zone, seconds[row]), microseconds[row]),
                    std::string(hosts[row]),
                    std::string(queries[row]),
                    static_cast<std::uint64_t>(number_at(threads, row)),
                    known ? static_cast<LogPriority>(priorities[row]) : LogPriority::unknown,
                    std::string(sources[row]),
                    std::string(texts[row])};
  }
  return entries;
}

ProfileEvents to_profile_events(const Block& block, const std::string& timezone) {
  constexpr std::int8_t gauge = 2;
  TimeZone zone = TimeZone::load(timezone);
  const auto hosts = block.column("host_name").as<std::string_view>();
  const auto times = block.column("current_time").values<std::uint32_t>();
  const auto threads = block.column("thread_id").values<std::uint64_t>();
  const auto kinds = block.column("type").values<std::int8_t>();
  const auto names = block.column("name").as<std::string_view>();
  const Column& values = block.column("value");

  ProfileEvents events(block.rows());
  for (std::size_t row = 0; row < events.size(); ++row) {
    events[row] = {std::string(hosts[row]),
                   clock_text(zone, times[row]),
                   threads[row],
                   kinds[row] == gauge ? ProfileEvent::Kind::gauge : ProfileEvent::Kind::increment,
                   std::string(names[row]),
                   number_at(values, row)};
  }
  return events;
}

std::uint64_t peak_memory(const Block& block) {
  const auto names = block.column("name").as<std::string_view>();
  std::int64_t peak = 0;
  for (std::size_t row = 0; row < block.rows(); ++row) {
    if (names[row] == "MemoryTrackerPeakUsage") peak = std::max(peak, number_at(block.column("value"), row));
  }
  return static_cast<std::uint64_t>(peak);
}

}  // namespace colwire::tcp
