// `diff`.

#include "diff.hpp"

#include <fmt/core.h>

#include "diff_sides.hpp"

namespace colwire::cli {
namespace {

std::string verdict(const Diff& found, bool has_key) {
  const std::string size =
      fmt::format("{} of {}", counted(found.rows_in_a, "row"), counted(found.shared_columns, "column"));
  if (found.is_equal()) return "equal: " + size;
  if (found.has_equal_rows()) {
    return fmt::format("different: {}; the values are equal in {}", counted(found.differing_columns, "column"), size);
  }
  const std::string changed = has_key ? fmt::format("{} changed, ", found.changed) : "";
  return fmt::format("different: {} in A, {} in B; {}{} only in A, {} only in B", counted(found.rows_in_a, "row"),
                     found.rows_in_b, changed, found.only_in_a, found.only_in_b);
}

}  // namespace

ExitStatus diff(const DiffArguments& arguments) {
  Sides sides(arguments.operands, arguments.input);
  // Names and values come from the input, and do not get to command the terminal.
  const auto print_line = [&sides](std::string_view line) {
    sides.wipe_progress();
    fmt::print("{}\n", formats::TerminalText::of(line).text);
  };
  DiffOptions options = arguments.options;
  options.columns = arguments.input.options.columns;
  options.on_difference = print_line;
  options.timezone = sides.timezone();
  options.limits = arguments.input.options.limits;
  const Diff found = colwire::diff(sides.reader(0), sides.reader(1), options);
  print_line(verdict(found, !options.key.empty() && found.shared_columns != 0));
  return found.is_equal() ? success : bad_data;
}

}  // namespace colwire::cli
