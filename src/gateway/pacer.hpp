#pragma once

#include <colwire/framing.hpp>

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "gateway/socket.hpp"

namespace colwire::gateway {

/// Lets something happen at most once in a period, and first when one has passed.
class Interval {
 public:
  explicit Interval(std::chrono::microseconds period) : period_(period) {}

  /// If this is true, a new period has started.
  bool take_turn();

 private:
  std::chrono::microseconds period_;
  Clock::time_point start_ = Clock::now();
};

/// Gathers progress and profile events, to send each at most once per `interactive_delay`. No count is lost by
/// waiting, and what waits does not grow with time.
class Pacer {
 public:
  explicit Pacer(std::chrono::microseconds delay) : progress_turn_(delay), events_turn_(delay) {}

  void add(const Progress& progress) { progress_ = progress; }
  void add(const ProfileEvents& events);

  void send_due(PacketEncoder& packets);

  /// The progress that has not been sent, if it is its turn.
  std::optional<Progress> take_due_progress();

  /// Before the last packet, whether or not it is their turn.
  void send_events(PacketEncoder& packets);

 private:
  Interval progress_turn_;
  Interval events_turn_;
  std::optional<Progress> progress_;
  ProfileEvents events_;
  std::map<std::tuple<std::string, std::uint64_t, std::string>, std::size_t> positions_;  // By host, thread and name.
};

}  // namespace colwire::gateway
