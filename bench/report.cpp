#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>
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
  if (result.quantity == Quantity::time) return fmt::format("{:.3g} ms", cost * 1e3);
  return fmt::format("{:.1f} MB", cost / 1e6);
}

std::string table_line(const Measured& measured) {
  const auto& [row, result] = measured;
  const Outcome outcome = decide(result);
  const std::string ours = figure(result, outcome.ours->cost) + (outcome.ours->origin == Origin::file ? ", file" : "");
  const std::string start = fmt::format("| {} | {} |", row.label, ours);
  if (outcome.theirs == nullptr) return start + " no peer was run | | | | |\n";
  const std::string target =
      row.target ? fmt::format("{} {}x", result.quantity == Quantity::speed ? "≥" : "≤", *row.target) : "";
  return fmt::format("{} {}: {} | {:.2f}x | {} | {} | {} |\n", start, outcome.theirs->name,
                     figure(result, outcome.theirs->cost), outcome.ratio, target,
                     !row.target      ? ""
                     : measured.met() ? "met"
                                      : "**missed**",
                     outcome.avx2_ratio ? fmt::format("{:.2f}x", *outcome.avx2_ratio) : "");
}

std::string table(std::span<const Measured> all, const std::string& heading, bool (*belongs)(const Row&)) {
  std::string lines;
  for (const Measured& measured : all) {
    if (belongs(measured.row)) lines += table_line(measured);
  }
  if (lines.empty()) return "";
  return fmt::format(
      "\n### {}\n\n| | colwire | Against | Ratio | Target | | With AVX2 |\n| --- | --- | --- | --- | --- | --- | --- "
      "|\n{}",
      heading, lines);
}

/// A line for each side of the rows `operation`/DATASET, which all have the same sides, and a column for each dataset.
std::string matrix(std::span<const Measured> all, const std::string& operation, const std::string& heading,
                   std::set<std::string>& notes) {
  std::string header = "| " + heading + " |";
  std::string rule = "| --- |";
  std::vector<std::string> lines;
  for (const auto& [row, result] : all) {
    if (!row.id.starts_with(operation + "/")) continue;
    const std::string dataset = row.id.substr(operation.size() + 1);
    header += " `" + dataset + "` |";
    rule += " ---: |";
    std::vector<Score> scores = result.ours;
    scores.insert(scores.end(), result.theirs.begin(), result.theirs.end());
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const Score& score = scores[i];
      if (i == lines.size()) lines.push_back("| " + score.name + " |");
      lines[i] +=
          score.unable.empty() ? fmt::format(" {:.2f} |", gigabytes_per_second(result, score.cost)) : " unable |";
      if (!score.unable.empty())
        notes.insert(fmt::format("- {} is unable on `{}`: {}.\n", score.name.substr(0, score.name.find(',')), dataset,
                                 score.unable));
    }
  }
  if (lines.empty()) return "";
  std::string text = fmt::format("\n{}\n{}\n", header, rule);
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

std::string every_side(std::span<const Measured> all) {
  std::set<std::string> notes;
  std::string text = matrix(all, "decode", "Decode and consume", notes);
  text += matrix(all, "read", "Decode, no consumer", notes);
  text += matrix(all, "encode", "Encode", notes);
  if (text.empty()) return "";
  if (!notes.empty()) text += '\n';
  for (const std::string& note : notes) text += note;
  return "\n### Every side, in GB/s\n" + text;
}

bool is_growth(const Row& row) { return row.id.starts_with("growth/"); }

}  // namespace

bool Measured::met() const {
  const double ratio = std::round(decide(result).ratio * 100) / 100;
  return result.quantity == Quantity::speed ? ratio >= *row.target : ratio <= *row.target;
}

std::string describe(const Measured& measured) {
  const Result& result = measured.result;
  std::string text;
  for (const auto* const scores : {&result.ours, &result.theirs}) {
    for (const Score& score : *scores) {
      text += fmt::format("  {:<36}{:>12}", score.name, score.unable.empty() ? figure(result, score.cost) : "unable");
      text += score.avx2_cost ? fmt::format("  with AVX2 {}\n", figure(result, *score.avx2_cost)) : "\n";
    }
  }
  return text;
}

std::string report(std::span<const Measured> all) {
  return fmt::format("Measured on {} with {} CPUs and Highway's target {}, built by {}.\n{}\n", cpu_name(),
                     std::thread::hardware_concurrency(), best_target(), COLWIRE_BENCH_COMPILER, describe_peers()) +
         table(all, "Targets", [](const Row& row) { return row.target && !is_growth(row); }) +
         table(all, "Growth", is_growth) + table(all, "Without a target", [](const Row& row) { return !row.target; }) +
         every_side(all);
}

}  // namespace colwire::bench
