#include "groups.hpp"

#include <colwire/options.hpp>

#include "values.hpp"

namespace colwire::cli {
namespace {

using formats::Option;
using formats::OptionGroup;
using formats::OptionKind;

using Setter = std::function<void(const formats::OptionValue&)>;

void add_option(CLI::App& command, const Option& option, const Setter& set) {
  const std::string flag = std::string(option.flag == "--format" ? "-f," : "").append(option.flag);
  const std::string value_name(option.value_name);
  const std::string help(option.help);
  switch (option.kind) {
    case OptionKind::boolean:
      command.add_flag_callback(
          flag, [set] { set("true"); }, help);
      if (option.off_flag.empty()) return;
      command
          .add_flag_callback(
              std::string(option.off_flag), [set] { set("false"); }, std::string(option.off_help))
          ->excludes(flag);
      return;
    case OptionKind::count:
    case OptionKind::text: add_parsed(command, flag, value_name, help, set); return;
    case OptionKind::list:
      command.add_option_function<std::vector<std::string>>(flag, set, help)
          ->delimiter(',')
          ->allow_extra_args(false)
          ->type_name(value_name);
      return;
    case OptionKind::pairs: add_pairs(command, flag, value_name, help, set); return;
  }
}

/// A flag for each option of the group, under `heading`. `server_format` takes the name of a format that we lack,
/// and `first_flag` that of the first other flag that is given.
template <typename Options>
void add_group(CLI::App& command, const std::string& heading, OptionGroup group, Options& target,
               std::string* server_format = nullptr, std::string_view* first_flag = nullptr) {
  command.option_defaults()->group(heading);
  for (const Option& option : formats::options_of(group)) {
    // The threads serve the input and the output alike, so `add_threads` lists them under neither.
    if (option.flag.empty() || option.name == "threads") continue;
    add_option(command, option, [&target, server_format, first_flag, &option](const formats::OptionValue& value) {
      const std::string_view name = option.name;
      if (name == "format" && server_format != nullptr && !formats::Format::find(std::get<std::string>(value))) {
        return void(*server_format = std::get<std::string>(value));
      }
      if (first_flag != nullptr && first_flag->empty()) *first_flag = option.flag;
      formats::set_option(target, name, value);
    });
  }
}

/// Refuses a misspelt zone now, not only if a column needs it, by reading one time in it.
std::string zone_problem(const std::string& name) try {
  if (name.empty()) return "expected the name of a time zone, found none";
  const Schema time = Schema::parse("time DateTime");
  formats::open(memory_source("2000-01-01 12:00:00"),
                {.format = formats::Format{}, .structure = time, .timezone = name})
      .next();
  return {};
} catch (const Error& error) {
  return error.reason();
}

/// Read as the times in a URL are.
std::chrono::milliseconds parse_timeout(const std::string& text) try {
  ClientOptions options;
  options.set("read_timeout", text);
  return options.read_timeout;
} catch (const Error&) {
  refuse_value("a number of seconds", text);
}

}  // namespace

void add_threads(CLI::App& command, unsigned& threads) {
  const Option& option = *formats::find_option(OptionGroup::input, "threads");
  threads = 0;
  command.add_option(std::string(option.flag), threads, std::string(option.help))
      ->check(CLI::Range(1U, max_threads).description(""))
      ->group("Options")
      ->type_name(std::string(option.value_name));
}

void add_method(CLI::App& command, Compression& method) {
  const Option& option = *formats::find_option(OptionGroup::output, "compression");
  add_parsed(command, std::string(option.flag), std::string(option.value_name), "The method (lz4)",
             [&option, &method](const std::string& name) {
               formats::OutputOptions output;
               formats::set_option(output, option.name, name);
               method = *output.native.compression;
             });
}

void add_limits(CLI::App& command, Limits& limits) { add_group(command, "Limits", OptionGroup::limits, limits); }

void add_allow_unconfirmed(CLI::App& command, ResponseArguments& response) {
  command.add_flag("--allow-unconfirmed", response.allow_unconfirmed,
                   "Accept a framed response that ends as an empty result does");
}

void add_input_options(CLI::App& command, InputArguments& input, OtherFormats others) {
  formats::InputOptions& options = input.options;
  add_group(command, "Input", OptionGroup::input, options,
            others == OtherFormats::left_to_server ? &input.server_format : nullptr, &input.first_flag);
  command.get_option("--timezone")->check(zone_problem);
  add_parsed(command, "--framing", "FRAMING", "It is an HTTP response in this framing_output_format",
             [&](const std::string& name) { input.framing = parse_framing(name); });
  add_allow_unconfirmed(command, input);
  command.add_flag("--salvage", input.salvage, "Go on after damage, and report what is lost");
  add_threads(command, options.threads);
  add_limits(command, options.limits);
}

void add_output_options(CLI::App& command, OutputArguments& output, OtherFormats others) {
  add_group(command, "Output", OptionGroup::output, output.options,
            others == OtherFormats::left_to_server ? &output.server_format : nullptr);
}

void add_server_options(CLI::App& command, std::string& url, QueryOptions& options) {
  command.add_option("URL", url, "clickhouse://user:password@host/db; also clickhouses, http, https")->required();
  add_pairs(command, "--setting", "NAME=VALUE", "A ClickHouse setting", options.settings);
  command.add_option("--query-id", options.query_id, "Its name on the server (a random one)")->type_name("ID");
  add_parsed(command, "--timeout", "SECONDS", "Cancel a statement that takes longer (no limit)",
             [&options](const std::string& text) { options.timeout = parse_timeout(text); });
  command
      .add_option("--trace-parent", options.trace_parent,
                  "The W3C traceparent under which the server records its spans")
      ->check([](const std::string& text) { return text.empty() ? "expected a header, found none" : ""; })
      ->type_name("HEADER");
}

}  // namespace colwire::cli
