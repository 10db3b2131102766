#include <colwire/locations.hpp>

#include <utility>

#include "formats/format_table.hpp"
#include "io/file.hpp"
#include "locations/files.hpp"
#include "locations/store.hpp"

namespace colwire::locations {
namespace {

/// Whether both name one regular file. Either may be `-`.
bool is_same_file(const std::string& input, const std::string& output) {
  struct stat read {};
  struct stat written {};
  return ::stat(input == "-" ? "/dev/stdin" : input.c_str(), &read) == 0 &&
         ::stat(output == "-" ? "/dev/stdout" : output.c_str(), &written) == 0 && S_ISREG(read.st_mode) &&
         read.st_dev == written.st_dev && read.st_ino == written.st_ino;
}

}  // namespace

Reader open_file_as_blocks(const InputFile& file, formats::InputOptions options) {
  const formats::FormatIs format_is = options.format ? formats::FormatIs::named : formats::FormatIs::guessed;
  const formats::Format format = formats::format_of_file(options.format, file.name);
  options.format = format;
  std::unique_ptr<Source> source = file.open(options.memory_map && format.is_native());
  // The decoder takes frames itself where it can: then its errors name the frame, and salvaging can pass one.
  if (!format.is_native() && std::exchange(options.native.compressed, false)) {
    source = from_frames(std::move(source), options.limits, options.threads);
  }
  return formats::open_as(std::move(source), std::move(options), format_is);
}

void refuse_own_output(std::span<const InputFile> files, const std::string& output) {
  const std::string target = name_of(output);
  const bool is_merge = files.size() != 1 || !files.front().is_named;
  for (const InputFile& file : files) {
    const Location at{.source = file.name == "-" ? "standard input" : file.name};
    const bool is_same = is_same_file(file.name, target) || (file.name == target && target != "-");
    // A descriptor is written in place, so the input would be read until the disk is full.
    if (is_same && descriptor_named(target))
      throw Error(ErrorCode::invalid_argument, "this input is also the output", at);
    if (is_same && is_merge) {
      throw Error(ErrorCode::invalid_argument,
                  "the output is also one of the inputs, so each run would repeat the rows; put it elsewhere", at);
    }
  }
}

std::string name_of(const std::string& location) { return Address(location).name(); }

std::unique_ptr<Sink> sink_to(const std::string& location, unsigned threads) {
  const Address address(location);
  return store_at(address)->create(address.path, threads);
}

Reader open(const std::vector<std::string>& locations, formats::InputOptions options) {
  return join_files(find_files(locations), std::move(options));
}

Writer create(const std::string& location, const Schema& schema, formats::OutputOptions options) {
  if (!options.format) options.format = formats::Format::for_path(name_of(location));
  std::unique_ptr<Sink> sink = sink_to(location, options.threads);
  return formats::create(std::move(sink), schema, std::move(options));
}

}  // namespace colwire::locations
