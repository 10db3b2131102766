#include "measure.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <utility>

namespace colwire::bench {
namespace {

constexpr int least_passes = 3;
constexpr int most_passes = 25;
constexpr double seconds_for_a_row = 4;

void take_turn(const Side& side, Score& score) {
  if (!score.unable.empty()) return;
  try {
    score.cost = std::min(score.cost, side.pass());
  } catch (const Unable& reason) {
    score.unable = reason.what();
  }
}

const Score* best_of(const std::vector<Score>& scores, Origin origin) {
  const Score* best = nullptr;
  for (const Score& score : scores) {
    if (score.origin == origin && score.unable.empty() && (best == nullptr || score.cost < best->cost)) best = &score;
  }
  return best;
}

}  // namespace

Side timing(std::string name, std::function<void()> work, Origin origin) {
  return {std::move(name), [work = std::move(work)] { return timed(work); }, origin};
}

Result measure(const Contest& contest, Quantity quantity) {
  Result result{quantity, contest.bytes};
  for (const Side& side : contest.ours) result.ours.push_back({side.name, side.origin});
  for (const Side& side : contest.theirs) result.theirs.push_back({side.name, side.origin});
  const auto one_pass_each = [&] {
    for (std::size_t i = 0; i < contest.ours.size(); ++i) take_turn(contest.ours[i], result.ours[i]);
    for (std::size_t i = 0; i < contest.theirs.size(); ++i) take_turn(contest.theirs[i], result.theirs[i]);
  };
  one_pass_each();  // Not counted against the row's time, since the peers load their data in it.
  double spent = 0;
  for (int passes = 1; passes < least_passes || (passes < most_passes && spent < seconds_for_a_row); ++passes)
    spent += timed(one_pass_each);
  return result;
}

Outcome decide(const Result& result) {
  const auto ratio = [&](double ours, double theirs) {
    return is_better_higher(result.quantity) ? theirs / ours : ours / theirs;
  };
  Outcome outcome{&result.ours.front()};
  for (const Origin origin : {Origin::memory, Origin::file}) {
    const Score* const ours = best_of(result.ours, origin);
    const Score* const theirs = best_of(result.theirs, origin);
    if (theirs == nullptr) continue;
    if (ours == nullptr) throw std::logic_error("colwire has no side to set against " + theirs->name);
    if (outcome.theirs == nullptr || ratio(ours->cost, theirs->cost) < outcome.ratio)
      outcome = {ours, theirs, ratio(ours->cost, theirs->cost)};
  }
  return outcome;
}

std::string best_target() {
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  return hwy::TargetName(targets & -targets);
}

}  // namespace colwire::bench
