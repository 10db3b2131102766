#include "describe.hpp"

#include <colwire/formats.hpp>
#include <colwire/framing.hpp>

#include <sstream>

namespace colwire::cli {
namespace {

/// The name of a value tells what it can be.
std::vector<std::string> choices_for(std::string_view value) {
  std::vector<std::string> choices;
  if (value == "FORMAT") {
    for (const formats::Format& format : formats::Format::all()) choices.push_back(format.name());
  } else if (value == "FRAMING") {
    for (const Framing framing :
         {Framing::event_stream, Framing::json_each_packet_base64, Framing::json_each_packet_string, Framing::none}) {
      choices.emplace_back(to_string(framing));
    }
  } else if (value.find('|') != std::string_view::npos) {
    std::istringstream words{std::string(value)};
    for (std::string word; std::getline(words, word, '|');) choices.push_back(word);
  }
  return choices;
}

Argument describe_argument(const CLI::Option& option) {
  Argument argument;
  for (const std::string& name : option.get_snames()) argument.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) argument.names.push_back("--" + name);
  if (option.get_positional()) {
    argument.value = option.get_name(true);
  } else if (option.get_items_expected_max() > 0) {
    argument.value = option.get_type_name();
  }
  argument.help = option.get_description();
  if (option.get_group() != "Options") argument.group = option.get_group();
  argument.choices = choices_for(argument.value);
  argument.is_file = argument.value == "FILE" || argument.value == "IN" || argument.value == "OUT";
  argument.required = option.get_required();
  argument.repeats = option.get_expected_max() > 1;
  return argument;
}

}  // namespace

Usage describe(const CLI::App& app) {
  Usage usage;
  usage.name = app.get_name();
  usage.summary = app.get_description();
  for (const CLI::Option* option : app.get_options()) {
    (option->get_positional() ? usage.positionals : usage.options).push_back(describe_argument(*option));
  }
  std::istringstream footer(app.get_footer());
  for (std::string line; std::getline(footer, line);) {
    if (line.starts_with("  ")) {
      usage.examples.emplace_back(line.substr(2));
    } else if (!line.empty() && line != "Examples:") {
      usage.notes.emplace_back(line);
    }
  }
  for (const CLI::App* command : app.get_subcommands({})) usage.commands.push_back(describe(*command));
  return usage;
}

}  // namespace colwire::cli
