#include "measure.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <utility>

namespace colwire::bench {
namespace {

constexpr int least_passes = 3;
constexpr int most_passes = 25;
constexpr double seconds_for_a_row = 4;

// Highway gives a better target a lower bit.
constexpr auto better_than_avx2 = HWY_AVX2 - 1;

void take_turn(const Side& side, Score& score, bool runs_kernels) {
  if (!score.unable.empty()) return;
  try {
    score.cost = std::min(score.cost, side.pass());
  } catch (const Unable& reason) {
    score.unable = reason.what();
  }
  if (!runs_kernels || (hwy::SupportedTargets() & better_than_avx2) == 0) return;
  hwy::SetSupportedTargetsForTest(HWY_AVX2);
  const double seconds = side.pass();
  hwy::SetSupportedTargetsForTest(0);
  score.avx2_cost = std::min(score.avx2_cost.value_or(seconds), seconds);
}

/// The best of `scores` with this origin, by each kind of cost. Its name is that of the best `cost`.
std::pair<const Score*, std::optional<double>> best_of(const std::vector<Score>& scores, Origin origin) {
  const Score* best = nullptr;
  std::optional<double> avx2_cost;
  for (const Score& score : scores) {
    if (score.origin != origin || !score.unable.empty()) continue;
    if (best == nullptr || score.cost < best->cost) best = &score;
    if (score.avx2_cost) avx2_cost = std::min(avx2_cost.value_or(*score.avx2_cost), *score.avx2_cost);
  }
  return {best, avx2_cost};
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
    for (std::size_t i = 0; i < contest.ours.size(); ++i)
      take_turn(contest.ours[i], result.ours[i], contest.kernels != Kernels::neither);
    for (std::size_t i = 0; i < contest.theirs.size(); ++i)
      take_turn(contest.theirs[i], result.theirs[i], contest.kernels == Kernels::both);
  };
  one_pass_each();  // Not counted against the row's time, since the peers load their data in it.
  double spent = 0;
  for (int passes = 1; passes < least_passes || (passes < most_passes && spent < seconds_for_a_row); ++passes)
    spent += timed(one_pass_each);
  return result;
}

Outcome decide(const Result& result) {
  const auto ratio = [&](double ours, double theirs) {
    return result.quantity == Quantity::speed ? theirs / ours : ours / theirs;
  };
  Outcome outcome{&result.ours.front()};
  for (const Origin origin : {Origin::memory, Origin::file}) {
    const auto [ours, our_avx2] = best_of(result.ours, origin);
    const auto [theirs, their_avx2] = best_of(result.theirs, origin);
    if (theirs == nullptr) continue;
    if (ours == nullptr) throw std::logic_error("colwire has no side to set against " + theirs->name);
    if (our_avx2) {
      const double avx2_ratio = ratio(*our_avx2, their_avx2.value_or(theirs->cost));
      outcome.avx2_ratio = std::min(outcome.avx2_ratio.value_or(avx2_ratio), avx2_ratio);
    }
    if (outcome.theirs == nullptr || ratio(ours->cost, theirs->cost) < outcome.ratio)
      outcome = {ours, theirs, ratio(ours->cost, theirs->cost), outcome.avx2_ratio};
  }
  return outcome;
}

std::string best_target() {
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  return hwy::TargetName(targets & -targets);
}

}  // namespace colwire::bench
