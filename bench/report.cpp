#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#include "peers.hpp"

namespace colwire::bench {
namespace {

std::string cpu_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "an unnamed CPU";
}

double gigabytes_per_second(const Result& result, double seconds) { return result.bytes / seconds / 1e9; }

std::string figure(const Result& result, double cost) {
  if (result.quantity == Quantity::speed) return fmt::format("{:.2f} GB/s", gigabytes_per_second(result, cost));
  if (result.quantity == Quantity::gain) return fmt::format("{:.2f}x", 1 / cost);
  if (result.quantity == Quantity::time && cost >= 0.9995) return fmt::format("{:.3g} s", cost);
  if (result.quantity == Quantity::time) return fmt::format("{:.3g} ms", cost * 1e3);
  return fmt::format("{:.1f} MB", cost / 1e6);
}

std::string verdict(const Measured& measured) {
  if (!measured.row.target) return "";
  return fmt::format("{} {}x{}", is_better_higher(measured.result.quantity) ? "≥" : "≤", *measured.row.target,
                     measured.met() ? "" : ", **missed**");
}

std::string table_line(const Measured& measured) {
  const auto& [row, result] = measured;
  const Outcome outcome = decide(result);
  const std::string ours = figure(result, outcome.ours->cost) + (outcome.ours->origin == Origin::file ? ", file" : "");
  const std::string start = fmt::format("| {} | {} |", row.label, ours);
  if (outcome.theirs == nullptr) return start + " no peer was run | | |\n";
  return fmt::format("{} {}: {} | {:.2f}x | {} |\n", start, outcome.theirs->name, figure(result, outcome.theirs->cost),
                     outcome.ratio, verdict(measured));
}

std::string table(std::span<const Measured> all, const std::string& heading, bool (*belongs)(const Row&)) {
  std::string lines;
  for (const Measured& measured : all) {
    if (belongs(measured.row)) lines += table_line(measured);
  }
  if (lines.empty()) return "";
  return fmt::format("\n### {}\n\n| | colwire | Against | Ratio | Target |\n| --- | --- | --- | --- | --- |\n{}",
                     heading, lines);
}

bool is_growth(const Row& row) { return row.id.starts_with("growth/"); }
bool is_of_structs(const Row& row) { return row.id.starts_with("structs/"); }
bool is_of_threads(const Row& row) { return row.id.starts_with("threads/"); }

}  // namespace

bool is_against_peers(const Row& row) { return !is_growth(row) && !is_of_structs(row) && !is_of_threads(row); }

bool Measured::met() const {
  const double ratio = std::round(decide(result).ratio * 100) / 100;
  return is_better_higher(result.quantity) ? ratio >= *row.target : ratio <= *row.target;
}

std::string describe(const Measured& measured) {
  const Result& result = measured.result;
  std::string text;
  for (const auto* const scores : {&result.ours, &result.theirs}) {
    for (const Score& score : *scores) {
      text += fmt::format("  {:<36}{:>12}\n", score.name, score.unable.empty() ? figure(result, score.cost) : "unable");
    }
  }
  return text;
}

std::string report(std::span<const Measured> all) {
  return fmt::format("Measured on {} with {} CPUs and Highway's target {}, built by {}.\n{}\n", cpu_name(),
                     std::thread::hardware_concurrency(), best_target(), COLWIRE_BENCH_COMPILER, describe_peers()) +
         table(all, "Against peers", is_against_peers) + table(all, "Rows and structs", is_of_structs) +
         table(all, "Threads", is_of_threads) + table(all, "Growth", is_growth);
}

}  // namespace colwire::bench
