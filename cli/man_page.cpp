#include <colwire/version.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "usage.hpp"

namespace colwire::cli {
namespace {

/// Left alone, roff would make hyphens and curly quotes of what a reader must be able to paste.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string bold(std::string_view text) { return fmt::format("\\fB{}\\fR", roff(text)); }
std::string italic(std::string_view text) { return fmt::format("\\fI{}\\fR", roff(text)); }

std::string man_section(std::string_view title) {
  std::string capitals(title);
  for (char& c : capitals) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return fmt::format(".SH {}\n", capitals);
}

/// `-f, --format FORMAT`
std::string man_term(const Argument& argument) {
  std::string term;
  for (const std::string& name : argument.names) term += (term.empty() ? "" : ", ") + bold(name);
  if (!argument.value.empty()) term += (term.empty() ? "" : " ") + italic(argument.value);
  return term;
}

std::string man_entry(const Argument& argument) {
  return fmt::format(".TP\n{}\n{}\n", man_term(argument), roff(argument.help));
}

std::string man_examples(const Usage& usage) {
  std::string text = ".EX\n";
  for (const std::string& example : usage.examples) text += roff(example) + '\n';
  return text + ".EE\n";
}

std::string synopsis(const Usage& program, const Usage& command) {
  std::string line = fmt::format("{} [{}]...", bold(program.name + ' ' + command.name), italic("OPTION"));
  for (const Argument& option : command.options) {
    if (option.required) line += ' ' + man_term(option);
  }
  for (const Argument& positional : command.positionals) {
    const std::string term = man_term(positional) + (positional.repeats ? "..." : "");
    line += positional.required ? ' ' + term : " [" + term + ']';
  }
  return line + '\n';
}

bool takes(const Usage& command, const Argument& option) { return std::ranges::count(command.options, option) > 0; }

/// Options under one heading that several commands take. The page describes them once.
struct SharedGroup {
  std::string title;
  std::vector<Argument> options;
};

bool is_shared(const Usage& program, const Argument& option) {
  const auto takes_it = [&](const Usage& command) { return takes(command, option); };
  return !option.group.empty() && std::ranges::count_if(program.commands, takes_it) > 1;
}

std::vector<SharedGroup> shared_groups(const Usage& program) {
  std::vector<SharedGroup> groups;
  for (const Usage& command : program.commands) {
    for (const Argument& option : command.options) {
      if (!is_shared(program, option)) continue;
      auto group = std::ranges::find(groups, option.group, &SharedGroup::title);
      if (group == groups.end()) group = groups.insert(group, {option.group, {}});
      if (std::ranges::count(group->options, option) == 0) group->options.push_back(option);
    }
  }
  return groups;
}

/// Says which of the shared options `command` takes, if any.
std::string man_references(const Usage& command, const std::vector<SharedGroup>& groups) {
  std::vector<std::string> references;
  for (const SharedGroup& group : groups) {
    std::vector<std::string> lacking;
    for (const Argument& option : group.options) {
      if (!takes(command, option)) lacking.push_back(bold(option.names.back()));
    }
    if (lacking.size() == group.options.size()) continue;
    references.push_back(bold(group.title));
    if (!lacking.empty()) references.back() += fmt::format(" (without {})", fmt::join(lacking, ", "));
  }
  return references.empty() ? "" : fmt::format(".PP\nShared options: {}.\n", fmt::join(references, ", "));
}

std::string man_command(const Usage& program, const Usage& command, const std::vector<SharedGroup>& groups) {
  std::string text = fmt::format(".SS {}\n{}.\n", command.name, roff(command.summary));
  for (const std::string& note : command.notes) text += roff(note) + '\n';
  for (const Argument& positional : command.positionals) text += man_entry(positional);
  for (const Argument& option : command.options) {
    if (!is_shared(program, option) && !takes(program, option)) text += man_entry(option);
  }
  return text + man_references(command, groups) + ".PP\n" + man_examples(command);
}

}  // namespace

std::string man_page(const Usage& program) {
  std::string page =
      fmt::format(".TH COLWIRE 1 \"\" \"{} " COLWIRE_VERSION "\" \"User Commands\"\n.nh\n.ad l\n", program.name);
  page += fmt::format(".SH NAME\n{} \\- {}\n.SH SYNOPSIS\n.nf\n", program.name, roff(program.summary));
  for (const Usage& command : program.commands) page += synopsis(program, command);

  page += ".fi\n.SH DESCRIPTION\n" + roff(program.summary) + '\n';
  std::string labelled_notes;
  for (const std::string_view note : program.notes) {
    const std::size_t colon = note.find(": ");
    if (colon == std::string_view::npos) {
      page += roff(note) + '\n';
    } else {
      labelled_notes += man_section(note.substr(0, colon)) + roff(note.substr(colon + 2)) + '\n';
    }
  }

  page += ".SH OPTIONS\n";
  for (const Argument& option : program.options) page += man_entry(option);

  const std::vector<SharedGroup> groups = shared_groups(program);
  page += ".SH COMMANDS\n";
  for (const Usage& command : program.commands) page += man_command(program, command, groups);
  page += ".SH SHARED OPTIONS\n";
  for (const SharedGroup& group : groups) {
    page += fmt::format(".SS {}\n", group.title);
    for (const Argument& option : group.options) page += man_entry(option);
  }
  return page + labelled_notes + ".SH EXAMPLES\n" + man_examples(program);
}

}  // namespace colwire::cli
