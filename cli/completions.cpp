#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "usage.hpp"

namespace colwire::cli {
namespace {

std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

bool takes_files(const Usage& command) { return std::ranges::any_of(command.positionals, &Argument::is_file); }

/// One arm of a `case` on the command. It sets `words` to what may come next, and `files` if a file may.
std::string bash_arm(std::string_view pattern, const Usage& usage) {
  std::vector<std::string> names;
  std::vector<std::string> free_values;
  std::string text = fmt::format("    {})\n      case $previous in\n", pattern);
  for (const Argument& option : usage.options) {
    names.push_back(option.names.back());
    if (option.is_file) {
      text += fmt::format("        {}) files=1 ;;\n", fmt::join(option.names, "|"));
    } else if (!option.choices.empty()) {
      text += fmt::format("        {}) words='{}' ;;\n", fmt::join(option.names, "|"), fmt::join(option.choices, " "));
    } else if (!option.value.empty()) {
      free_values.insert(free_values.end(), option.names.begin(), option.names.end());
    }
  }
  if (!free_values.empty()) text += fmt::format("        {}) ;;\n", fmt::join(free_values, "|"));

  std::vector<std::string> commands;
  for (const Usage& command : usage.commands) commands.push_back(command.name);
  const std::string positional = takes_files(usage) ? "files=1" : fmt::format("words='{}'", fmt::join(commands, " "));
  return text + fmt::format("        *) if [[ $current == -* ]]; then words='{}'; else {}; fi ;;\n      esac ;;\n",
                            fmt::join(names, " "), positional);
}

std::string zsh_quoted(std::string_view text) { return '"' + backslashed(text, "\"$`") + '"'; }

/// `:message:action`, as `_arguments` describes a value.
std::string zsh_value(const Argument& argument) {
  std::string action = argument.is_file ? "_files" : " ";
  if (!argument.choices.empty()) action = fmt::format("({})", fmt::join(argument.choices, " "));
  return fmt::format(":{}:{}", backslashed(argument.value, ":"), action);
}

/// A call of `_arguments`, with no end of line.
std::string zsh_arguments(const Usage& usage, std::string_view indent) {
  std::string text = fmt::format("{}_arguments -S", indent);
  const auto add = [&](const std::string& spec) { text += fmt::format(" \\\n{}  {}", indent, zsh_quoted(spec)); };
  for (const Argument& option : usage.options) {
    const std::string when = option.repeats ? "*" : fmt::format("({})", fmt::join(option.names, " "));
    const std::string help = '[' + backslashed(option.help, "[]") + ']';
    for (const std::string& name : option.names) {
      const char* joint = name.starts_with("--") ? "=" : "+";
      add(option.value.empty() ? fmt::format("{}{}{}", when, name, help)
                               : fmt::format("{}{}{}{}{}", when, name, joint, help, zsh_value(option)));
    }
  }
  for (const Argument& positional : usage.positionals) add((positional.repeats ? "*" : "") + zsh_value(positional));
  return text;
}

std::string fish_quoted(std::string_view text) { return '\'' + backslashed(text, "'") + '\''; }

/// A line for each option, which begins with `complete`.
std::string fish_options(std::string_view complete, const Usage& usage) {
  std::string text;
  for (const Argument& option : usage.options) {
    text += complete;
    for (const std::string& name : option.names) {
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (!option.value.empty()) text += option.is_file ? " -rF" : " -x";
    if (!option.choices.empty()) text += fmt::format(" -a '{}'", fmt::join(option.choices, " "));
    text += fmt::format(" -d {}\n", fish_quoted(option.help));
  }
  return text;
}

}  // namespace

std::string bash_completions(const Usage& program) {
  std::string script = R"(# Written by `colwire --generate bash`.
_colwire() {
  local current=$2 previous=$3 command='' words='' files=''
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]} # Bash splits --name=value in three.
  case $command in
)";
  for (const Usage& command : program.commands) script += bash_arm(command.name, command);
  return script + bash_arm("*", program) + R"(  esac
  [[ $files ]] && compopt -o default
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -F _colwire colwire
)";
}

std::string zsh_completions(const Usage& program) {
  std::string script = R"(#compdef colwire
# Written by `colwire --generate zsh`.
local curcontext=$curcontext context state state_descr line
local -A opt_args
local -a commands=(
)";
  for (const Usage& command : program.commands) {
    script += fmt::format("  {}\n", zsh_quoted(command.name + ':' + command.summary));
  }
  script += ")\n" + zsh_arguments(program, "") + R"( \
  ':command:{_describe command commands}' '*:: :->arguments' && return
[[ $state == arguments ]] || return
case $words[1] in
)";
  for (const Usage& command : program.commands) {
    script += fmt::format("  {})\n{} ;;\n", command.name, zsh_arguments(command, "    "));
  }
  return script + "esac\n";
}

std::string fish_completions(const Usage& program) {
  constexpr std::string_view before_command = "complete -c colwire -n __fish_use_subcommand";
  std::string script = R"(# Written by `colwire --generate fish`.
function __colwire_runs
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end
complete -c colwire -f
)";
  script += fish_options(before_command, program);
  for (const Usage& command : program.commands) {
    const std::string in_command = fmt::format("complete -c colwire -n '__colwire_runs {}'", command.name);
    script += fmt::format("{} -a {} -d {}\n", before_command, command.name, fish_quoted(command.summary));
    if (takes_files(command)) script += in_command + " -F\n";
    script += fish_options(in_command, command);
  }
  return script;
}

}  // namespace colwire::cli
