#pragma once

#include <colwire/diff.hpp>

#include <string>
#include <vector>

#include "commands.hpp"

namespace colwire::cli {

struct DiffArguments {
  std::vector<std::string> operands;  ///< A and B, each a file, or a URL and then a table or a SELECT.
  DiffOptions options;
  InputArguments input;
};

/// Succeeds only if A and B are equal.
ExitStatus diff(const DiffArguments& arguments);

}  // namespace colwire::cli
