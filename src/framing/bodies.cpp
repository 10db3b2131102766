#include "framing/bodies.hpp"

#include <algorithm>
#include <string>

#include "base/budget.hpp"
#include "framing/names.hpp"

namespace colwire::framing {
namespace {

// Every value is a string, numbers too, so that JavaScript loses no digit.
class ObjectWriter {
 public:
  explicit ObjectWriter(Buffer& out) : out_(&out) { out.push('{'); }

  ObjectWriter& add(std::string_view key, std::string_view text) {
    if (!std::exchange(empty_, false)) out_->push(',');
    append_json_string(key, *out_);
    out_->push(':');
    append_json_string(to_valid_utf8(text), *out_);
    return *this;
  }

  void close() { out_->push('}'); }

 private:
  Buffer* out_;
  bool empty_ = true;
};

std::string read_text(JsonReader& json) { return to_valid_utf8(json.string()); }

LogPriority parse_priority(std::string_view name) {
  for (int number = 1; number <= static_cast<int>(LogPriority::test); ++number) {
    if (name == to_string(static_cast<LogPriority>(number))) return static_cast<LogPriority>(number);
  }
  return LogPriority::unknown;
}

ProfileEvent read_profile_event(JsonReader& json) {
  ProfileEvent event;
  json.object([&](std::string_view key) {
    if (key == "host_name") {
      event.host_name = read_text(json);
    } else if (key == "current_time") {
      event.current_time = read_text(json);
    } else if (key == "thread_id") {
      event.thread_id = json.integer<std::uint64_t>();
    } else if (key == "type") {
      event.kind = json.string() == "gauge" ? ProfileEvent::Kind::gauge : ProfileEvent::Kind::increment;
    } else if (key == "name") {
      event.name = read_text(json);
    } else if (key == "value") {
      event.value = json.integer<std::int64_t>();
    } else {
      json.skip();
    }
  });
  return event;
}

}  // namespace

Progress read_progress(JsonReader& json) {
  Progress progress;
  json.object([&](std::string_view key) {
    const auto* counter = std::find_if(counters.begin(), counters.end(), [key](auto& c) { return c.name == key; });
    if (counter == counters.end()) {
      json.skip();
    } else {
      progress.*counter->member = json.integer<std::uint64_t>();
    }
  });
  return progress;
}

void append_body(const Progress& progress, Buffer& out) {
  ObjectWriter object(out);
  for (const Counter& counter : counters) {
    if (progress.*counter.member != 0) object.add(counter.name, std::to_string(progress.*counter.member));
  }
  object.close();
}

LogEntry read_log(JsonReader& json) {
  LogEntry entry;
  json.object([&](std::string_view key) {
    if (key == "event_time") {
      entry.event_time = read_text(json);
    } else if (key == "host_name") {
      entry.host_name = read_text(json);
    } else if (key == "query_id") {
      entry.query_id = read_text(json);
    } else if (key == "thread_id") {
      entry.thread_id = json.integer<std::uint64_t>();
    } else if (key == "priority") {
      entry.priority = parse_priority(json.string());
    } else if (key == "source") {
      entry.source = read_text(json);
    } else if (key == "text") {
      entry.text = read_text(json);
    } else {
      json.skip();
    }
  });
  return entry;
}

void append_body(const LogEntry& entry, Buffer& out) {
  ObjectWriter(out)
      .add("event_time", entry.event_time)
      .add("host_name", entry.host_name)
      .add("query_id", entry.query_id)
      .add("thread_id", std::to_string(entry.thread_id))
      .add("priority", to_string(entry.priority))
      .add("source", entry.source)
      .add("text", entry.text)
      .close();
}

// An array, or one object to a line as in the first version of EventStream.
ProfileEvents read_profile_events(JsonReader& json) {
  ProfileEvents events;
  const auto read_one = [&] {
    Budget::charge(sizeof(ProfileEvent));  // Forty times the three bytes of "{},".
    events.push_back(read_profile_event(json));
  };
  if (json.peek() != '{') json.array(read_one);
  while (json.peek() == '{') read_one();
  return events;
}

void append_body(const ProfileEvents& events, Buffer& out) {
  out.push('[');
  for (const ProfileEvent& event : events) {
    if (&event != events.data()) out.push(',');
    ObjectWriter(out)
        .add("host_name", event.host_name)
        .add("current_time", event.current_time)
        .add("thread_id", std::to_string(event.thread_id))
        .add("type", event.kind == ProfileEvent::Kind::gauge ? "gauge" : "increment")
        .add("name", event.name)
        .add("value", std::to_string(event.value))
        .close();
  }
  out.push(']');
}

}  // namespace colwire::framing
