#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <map>

#include "cases.hpp"
#include "clickhouse.hpp"

namespace colwire::bench {
namespace {

constexpr int passes = 7;

/// The fastest pass of each case on one dataset, in GB/s.
using Rates = std::map<std::string_view, double>;

void run(benchmark::State& state, const Recipe& recipe, const Case& one, Rates& rates) {
  const Dataset& data = load(recipe);
  while (state.KeepRunning()) {
    const double seconds = one.seconds(data);
    state.SetIterationTime(seconds);
    rates[one.name] = std::max(rates[one.name], static_cast<double>(data.bytes.size()) / seconds / 1e9);
  }
  state.counters["best GB/s"] = rates[one.name];
}

/// 0 unless all of them ran: a filter must not flatter a ratio.
double best(const Rates& rates, const std::vector<std::string_view>& names) {
  double rate = 0;
  for (const std::string_view name : names) {
    if (!rates.contains(name)) return 0;
    rate = std::max(rate, rates.at(name));
  }
  return rate;
}

std::string cell(const Line& line, const Rates& rates) {
  const double rate = best(rates, line.fastest_of);
  const double other = line.over_fastest_of.empty() ? 1 : best(rates, line.over_fastest_of);
  if (rate == 0 || other == 0) return "-";
  return fmt::format("{:.2f}{}", rate / other, line.over_fastest_of.empty() ? "" : "x");
}

void print_summary(const std::vector<Recipe>& recipes, const std::vector<Rates>& rates) {
  const auto print_line = [&](std::string_view label, auto text_of) {
    fmt::print("{:<40}", label);
    for (std::size_t i = 0; i < recipes.size(); ++i) {
      if (!rates[i].empty()) fmt::print("  {:>{}}", text_of(i), std::max<std::size_t>(recipes[i].name.size(), 6));
    }
    fmt::print("\n");
  };
  fmt::print("\nOne thread, the fastest of {} passes. ClickHouse {}\n", passes,
             ask_clickhouse("SELECT version() FORMAT TSV"));
  print_line("GB/s of Native bytes", [&](std::size_t i) { return recipes[i].name; });
  for (const Line& line : summary()) print_line(line.label, [&](std::size_t i) { return cell(line, rates[i]); });
}

int run_all() {
  const std::vector<Recipe> recipes = read_recipes();
  std::vector<Rates> rates(recipes.size());
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    for (const Case& one : cases()) {
      const std::string name = fmt::format("{}/{}", recipes[i].name, one.name);
      benchmark::RegisterBenchmark(name.c_str(), run, std::cref(recipes[i]), one, std::ref(rates[i]))
          ->Iterations(passes)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
  if (benchmark::RunSpecifiedBenchmarks() == 0) return 1;
  print_summary(recipes, rates);
  return 0;
}

}  // namespace
}  // namespace colwire::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  return benchmark::ReportUnrecognizedArguments(argc, argv) ? 2 : colwire::bench::run_all();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
