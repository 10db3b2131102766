#include "gateway/pacer.hpp"

namespace colwire::gateway {

bool Interval::take_turn() {
  const Clock::time_point now = Clock::now();
  if (now - start_ < period_) return false;
  start_ = now;
  return true;
}

void Pacer::add(const ProfileEvents& events) {
  for (ProfileEvent event : events) {
    const auto [position, is_new] =
        positions_.try_emplace({event.host_name, event.thread_id, event.name}, events_.size());
    if (is_new) events_.emplace_back();
    ProfileEvent& kept = events_[position->second];
    if (event.kind == ProfileEvent::Kind::increment) {
      event.value = static_cast<std::int64_t>(static_cast<std::uint64_t>(event.value) + kept.value);
    }
    kept = std::move(event);
  }
}

std::optional<Progress> Pacer::take_due_progress() {
  return progress_ && progress_turn_.take_turn() ? std::exchange(progress_, std::nullopt) : std::nullopt;
}

void Pacer::send_due(PacketEncoder& packets) {
  if (const std::optional<Progress> progress = take_due_progress()) packets.write(*progress);
  if (!events_.empty() && events_turn_.take_turn()) send_events(packets);
}

void Pacer::send_events(PacketEncoder& packets) {
  positions_.clear();
  if (!events_.empty()) packets.write(std::exchange(events_, {}));
}

}  // namespace colwire::gateway
