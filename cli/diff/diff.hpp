#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "commands.hpp"

namespace colwire::cli {

struct DiffArguments {
  std::vector<std::string> operands;  ///< A and B, each a file, or a URL and then a table or a SELECT.
  std::vector<std::string> key;
  bool ignore_types = false;
  std::uint64_t limit = 10;  ///< Of the rows that are shown.
  std::uint64_t max_sort_bytes = std::uint64_t{128} << 20;
  InputArguments input;
};

/// Succeeds only if A and B are equal.
ExitStatus diff(const DiffArguments& arguments);

}  // namespace colwire::cli
