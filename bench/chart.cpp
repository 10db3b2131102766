#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report.hpp"

namespace colwire::bench {
namespace {

constexpr int chart_width = 880;
constexpr int line_height = 20;
constexpr int bars_top = 64;
constexpr int labels_end = 320;

// The scale is logarithmic.
constexpr double least_ratio = 0.25;
constexpr double greatest_ratio = 32;
constexpr double doubling_width = 50;

// It has its own background, because a page's theme may differ from the system's.
constexpr std::string_view chart_style = R"(<style>
svg { font: 12px system-ui, sans-serif; --paper: #fff; --ink: #1f2328; --faint: #59636e; --grid: #d1d9e0; --met: #0969da; --missed: #d4760a }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --ink: #f0f6fc; --faint: #9198a1; --grid: #3d444d; --met: #4493f8; --missed: #f0a030 }
}
text, .target { fill: var(--ink) } .faint { fill: var(--faint) } .paper { fill: var(--paper) } .grid { fill: var(--grid) }
.met { fill: var(--met) } .missed { fill: var(--missed) }
</style>
)";

double position(double ratio) {
  return labels_end + 10 + doubling_width * std::log2(std::clamp(ratio, least_ratio, greatest_ratio) / least_ratio);
}

std::string box(std::string_view style, double x, double y, double width, double height) {
  return fmt::format(R"(<rect class="{}" x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{:.0f}"/>)"
                     "\n",
                     style, x, y, width, height);
}

std::string words(std::string_view attributes, double x, double y, std::string_view text) {
  return fmt::format(R"(<text {} x="{:.0f}" y="{:.0f}">{}</text>)"
                     "\n",
                     attributes, x, y, text);
}

std::string bar(const Measured& measured, int y) {
  const Outcome outcome = decide(measured.result);
  const auto as_speed = [&](double ratio) { return is_better_higher(measured.result.quantity) ? ratio : 1 / ratio; };
  const double ratio = as_speed(outcome.ratio);
  const double start = position(least_ratio);
  std::string label = measured.row.label;
  std::erase(label, '`');
  const std::string& name = outcome.theirs->name;
  return words(R"(text-anchor="end")", labels_end, y + 14, label) +
         box(measured.met() ? "met" : "missed", start, y + 4, position(ratio) - start, 12) +
         box("target", position(as_speed(*measured.row.target)) - 1, y + 1, 2, 18) +
         words(R"(text-anchor="end")", position(greatest_ratio) + 50, y + 14, fmt::format("{:.2f}x", ratio)) +
         words(R"(class="faint")", position(greatest_ratio) + 58, y + 14, name.substr(0, name.find(',')));
}

}  // namespace

std::string chart(std::span<const Measured> all) {
  std::string bars;
  int y = bars_top;
  for (const Measured& measured : all) {
    if (!measured.row.target || !is_against_peers(measured.row) || decide(measured.result).theirs == nullptr) continue;
    bars += bar(measured, y);
    y += line_height;
  }
  std::string axis;
  for (int doublings = 0; least_ratio * (1 << doublings) <= greatest_ratio; ++doublings) {
    const double ratio = least_ratio * (1 << doublings);
    axis += box(ratio == 1 ? "faint" : "grid", position(ratio), bars_top - 4, 1, y - bars_top + 8) +
            words(R"(class="faint" text-anchor="middle")", position(ratio), bars_top - 10, fmt::format("{}x", ratio));
  }
  const std::string legend = words(R"(font-weight="bold" font-size="14")", 16, 26,
                                   "colwire's speed as a multiple of the fastest peer's, or of a bare library's") +
                             box("met", 640, 16, 12, 12) + words("", 658, 26, "met") + box("missed", 700, 16, 12, 12) +
                             words("", 718, 26, "missed") + box("target", 784, 13, 2, 18) +
                             words("", 792, 26, "target");
  const int height = y + 16;
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
                     "\n{2}{3}</svg>\n",
                     chart_width, height, chart_style, box("paper", 0, 0, chart_width, height) + legend + axis + bars);
}

}  // namespace colwire::bench
