#include "base/time_zone.hpp"

#include <cctz/time_zone.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/ascii.hpp"
#include "base/calendar.hpp"
#include "base/fail.hpp"
#include "base/fork.hpp"

namespace colwire {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

constexpr cctz::civil_second civil_epoch{1970, 1, 1, 0, 0, 0};
constexpr std::string_view fixed_prefix = "Fixed/UTC";

Instant instant_of(std::int64_t seconds) { return Instant(cctz::seconds(seconds)); }

/// cctz takes a name as a path, absolute or relative, and gives meaning to prefixes such as `file:`.
bool stays_in_database(std::string_view name) {
  const auto allowed = [](char c) { return is_word_character(c) || c == '/' || c == '+' || c == '-'; };
  return !name.empty() && name.size() <= 64 && is_letter(name.front()) && std::ranges::all_of(name, allowed) &&
         name.find("//") == std::string_view::npos && name != "localtime";
}

std::string spare_database;

bool load_rules(const std::string& name, cctz::time_zone& zone) {
  return cctz::load_time_zone(name, &zone) ||
         (!spare_database.empty() && cctz::load_time_zone(spare_database + '/' + name, &zone));
}

}  // namespace

/// A zone's offsets. cctz gives the bounds of a span only through two more searches, so they are listed once.
class TimeZone::Rules {
 public:
  explicit Rules(cctz::time_zone zone) : zone_(zone) {
    starts_.push_back(INT64_MIN);
    offsets_.push_back(zone.lookup(instant_of(listed_from)).offset);
    cctz::time_zone::civil_transition change;
    for (std::int64_t at = listed_from; zone.next_transition(instant_of(at), &change);) {
      at = (change.from - civil_epoch) - offsets_.back();
      if (at >= listed_until) break;
      starts_.push_back(at);
      offsets_.push_back(zone.lookup(instant_of(at)).offset);
    }
    changes_for_ever_ = starts_.back() > listed_until - 400 * seconds_per_day;
  }

  Span span_at(std::int64_t instant) const {
    if (changes_for_ever_ && instant >= listed_until) {
      // The calendar, and so every rule, repeats after 400 years.
      constexpr std::int64_t cycle = calendar::days_per_cycle * seconds_per_day;
      return {instant, instant, zone_.lookup(instant_of(listed_until + (instant - listed_until) % cycle)).offset};
    }
    const auto next = std::ranges::upper_bound(starts_, instant);
    const std::int64_t last = next != starts_.end() ? *next - 1 : changes_for_ever_ ? listed_until - 1 : INT64_MAX;
    return {next[-1], last, offsets_[next - starts_.begin() - 1]};
  }

  std::int64_t instant_at(std::int64_t local) const {
    const cctz::time_zone::civil_lookup found = zone_.lookup(civil_epoch + local);
    return std::min(found.pre, found.post).time_since_epoch().count();
  }

 private:
  static constexpr std::int64_t listed_from = days_from_civil({1700, 1, 1}) * seconds_per_day;
  static constexpr std::int64_t listed_until = days_from_civil({2300, 1, 1}) * seconds_per_day;

  cctz::time_zone zone_;
  std::vector<std::int64_t> starts_;
  std::vector<std::int32_t> offsets_;
  bool changes_for_ever_ = false;
};

TimeZone::TimeZone() = default;

TimeZone::TimeZone(std::shared_ptr<const Rules> rules) : rules_(std::move(rules)), span_(rules_->span_at(0)) {}

TimeZone TimeZone::load(std::string_view name) {
  if (name == "UTC") return {};

  // Only zones that exist are kept, so the database bounds this, as it does cctz's own cache.
  static ForkSafeMutex mutex;
  static std::map<std::string, std::shared_ptr<const Rules>, std::less<>> loaded;
  const std::scoped_lock lock(mutex);
  if (const auto known = loaded.find(name); known != loaded.end()) return TimeZone(known->second);

  const bool is_fixed = name.starts_with(fixed_prefix) && name.size() == fixed_prefix.size() + 9 &&
                        name.find_first_not_of("+-:0123456789", fixed_prefix.size()) == std::string_view::npos;
  cctz::time_zone zone;
  if (!(is_fixed || stays_in_database(name)) || !load_rules(std::string(name), zone)) {
    fail(ErrorCode::unsupported, "expected a time zone that this machine knows, such as Europe/Berlin, found {}",
         excerpt(name));
  }
  return TimeZone(loaded.emplace(name, std::make_shared<const Rules>(zone)).first->second);
}

void TimeZone::set_spare_database(std::string folder) { spare_database = std::move(folder); }

TimeZone TimeZone::local() {
  static const auto rules = [] {
    const char* const variable = std::getenv("TZ");
    std::string_view name = variable != nullptr ? variable : "";
    if (name.starts_with(':')) name.remove_prefix(1);
    cctz::time_zone zone;
    if (!stays_in_database(name) || !load_rules(std::string(name), zone)) zone = cctz::local_time_zone();
    return std::make_shared<const Rules>(zone);
  }();
  return TimeZone(rules);
}

void TimeZone::move_to(std::int64_t instant) { span_ = rules_->span_at(instant); }

std::int64_t TimeZone::look_up_instant(std::int64_t local) {
  const std::int64_t instant = rules_->instant_at(local);
  move_to(instant);
  return instant;
}

}  // namespace colwire
