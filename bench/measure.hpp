#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

namespace colwire::bench {

template <typename Work>
double timed(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Thrown by a peer that lacks a feature which the dataset needs. The report shows why.
struct Unable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Where a side's input is. Only sides with the same origin are compared.
enum class Origin { memory, file };

/// One way to do a row's work.
struct Side {
  std::string name;              ///< Who, and after a comma how.
  std::function<double()> pass;  ///< Does the work once and returns its seconds. Throws if the result is wrong.
  Origin origin = Origin::memory;
};

/// A side whose pass is the whole of `work`.
Side timing(std::string name, std::function<void()> work, Origin origin = Origin::memory);

struct Contest {
  std::size_t bytes = 0;  ///< What rates are counted in.
  std::vector<Side> ours{};
  std::vector<Side> theirs{};
};

/// The cheapest pass of one side.
struct Score {
  std::string name;
  Origin origin = Origin::memory;
  double cost = std::numeric_limits<double>::infinity();
  std::string unable{};  ///< Why there is no cost.
};

/// Speeds are better when higher, and so is a gain, whose cost is the share of the time that is left. Times and
/// memory are better when lower.
enum class Quantity { speed, gain, time, memory };

constexpr bool is_better_higher(Quantity quantity) { return quantity == Quantity::speed || quantity == Quantity::gain; }

struct Result {
  Quantity quantity = Quantity::speed;
  std::size_t bytes = 0;
  std::vector<Score> ours{};
  std::vector<Score> theirs{};
};

/// Runs the sides in turns, so that a busy moment of the machine falls on none of them alone.
Result measure(const Contest& contest, Quantity quantity = Quantity::speed);

/// The two scores that decide a row. `theirs` is null if nothing was there to compare with.
struct Outcome {
  const Score* ours = nullptr;
  const Score* theirs = nullptr;
  double ratio = 0;  ///< Of our quantity to theirs.
};

/// Sets each of their sides against our best of the same origin, and takes the pair that is worst for us.
Outcome decide(const Result& result);

/// The name of the Highway target that colwire's kernels choose here.
std::string best_target();

}  // namespace colwire::bench
