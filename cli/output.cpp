#include "output.hpp"

#include <unistd.h>

#include <utility>

#include "base/fail.hpp"
#include "formats/format_table.hpp"
#include "formats/input/native_options.hpp"
#include "io/file.hpp"
#include "io/frame_streams.hpp"
#include "locations/files.hpp"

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
    return Format::for_path(locations::Address(path).name()).value_or(Format{Family::native});
  }
  return {isatty(STDOUT_FILENO) != 0 ? Family::pretty : Family::tsv};
}

bool is_same_file(const std::string& input, const std::string& output) {
  struct stat read {};
  struct stat written {};
  return ::stat(input == "-" ? "/dev/stdin" : input.c_str(), &read) == 0 &&
         ::stat(output == "-" ? "/dev/stdout" : output.c_str(), &written) == 0 && S_ISREG(read.st_mode) &&
         read.st_dev == written.st_dev && read.st_ino == written.st_ino;
}

void refuse_own_output(const std::string& input, const std::string& output) {
  if (descriptor_named(output) && is_same_file(input, output)) {
    throw Error(ErrorCode::invalid_argument, "this input is also the output",
                {.source = input == "-" ? "standard input" : input});
  }
}

Writer create_output(const std::string& path, const Schema& schema, const OutputArguments& arguments) {
  formats::OutputOptions options = arguments.options;
  options.format = output_format(path, arguments);
  const bool columnar = is_columnar(*options.format);
  if (!columnar && arguments.has_native_options()) {
    fail(ErrorCode::invalid_argument, "an option for Native output was given, but the output is {}",
         options.format->name());
  }
  std::unique_ptr<Sink> sink = locations::sink_to(path, options.threads);
  if (!columnar && !is_arrow(*options.format) && options.native.compression) {
    sink = to_frames(std::move(sink), *options.native.compression, 0, options.threads);
  }
  return formats::create(std::move(sink), schema, std::move(options));
}

}  // namespace colwire::cli
