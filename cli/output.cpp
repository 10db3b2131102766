#include "output.hpp"

#include <colwire/locations.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

#include "messages.hpp"

namespace colwire::cli {

using formats::Family;
using formats::Format;

bool OutputArguments::has_native_options() const {
  const EncodeOptions& native = options.native;
  return native.revision != 0 || native.binary_types || native.dynamic_layout != DynamicLayout::by_revision ||
         native.json_as_string || native.choose_sparse || !native.server_version.empty();
}

Format output_format(const std::string& path, const OutputArguments& arguments) {
  if (arguments.options.format) return *arguments.options.format;
  if (path != "-" || arguments.has_native_options() || arguments.options.native.compression) {
    return Format::for_path(locations::name_of(path)).value_or(Format{Family::native});
  }
  return {isatty(STDOUT_FILENO) != 0 ? Family::pretty : Family::tsv};
}

Writer create_output(const std::string& path, const Schema& schema, const OutputArguments& arguments) {
  formats::OutputOptions options = arguments.options;
  options.format = output_format(path, arguments);
  const bool is_native = options.format->is_native();
  if (!is_native && arguments.has_native_options()) {
    refuse_usage(fmt::format("an option for Native output was given, but the output is {}", options.format->name()));
  }
  std::unique_ptr<Sink> sink = locations::sink_to(path, options.threads);
  if (!is_native && !options.format->is_arrow() && options.native.compression) {
    sink = to_frames(std::move(sink), *options.native.compression, 0, options.threads);
  }
  return formats::create(std::move(sink), schema, std::move(options));
}

}  // namespace colwire::cli
