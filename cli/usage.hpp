#pragma once

#include <string>
#include <vector>

// The command line as plain data. The man page and the completions are written from it, so they cannot go stale.

namespace colwire::cli {

/// An option, or a positional argument.
struct Argument {
  std::vector<std::string> names;  ///< `-f`, then `--format`. A positional has none.
  std::string value;               ///< The name of what it takes. A flag has none.
  std::string help;
  std::string group;                 ///< Its heading in `--help`, unless that is the general one.
  std::vector<std::string> choices;  ///< The values to offer.
  bool is_file = false;
  bool required = false;
  bool repeats = false;

  friend bool operator==(const Argument&, const Argument&) = default;
};

/// The program, or one of its commands.
struct Usage {
  std::string name;
  std::string summary;
  std::vector<Argument> positionals;
  std::vector<Argument> options;
  std::vector<std::string> examples;
  std::vector<std::string> notes;  ///< One sentence each, perhaps after a label such as `Exit status: `.
  std::vector<Usage> commands;
};

std::string man_page(const Usage& program);
std::string bash_completions(const Usage& program);
std::string zsh_completions(const Usage& program);
std::string fish_completions(const Usage& program);

}  // namespace colwire::cli
