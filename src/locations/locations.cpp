#include <colwire/locations.hpp>

#include <utility>

#include "formats/format_table.hpp"
#include "locations/files.hpp"

namespace colwire::locations {

Reader open_file_as_blocks(const InputFile& file, formats::InputOptions options) {
  // A text format stays unset, which tells the reader that it is a guess.
  const formats::Format format = formats::format_of_file(options.format, file.name);
  if (formats::row_of(format.family).types != formats::Types::inferred) options.format = format;
  return formats::open(file.open(), std::move(options));
}

std::unique_ptr<Sink> sink_to(const std::string& location, unsigned threads) {
  const Address address(location);
  return store_at(address)->create(address.path, threads);
}

Reader open(const std::vector<std::string>& locations, formats::InputOptions options) {
  return join_files(find_files(locations), std::move(options), open_file_as_blocks);
}

Writer create(const std::string& location, const Schema& schema, formats::OutputOptions options) {
  if (!options.format) options.format = formats::Format::for_path(Address(location).name());
  std::unique_ptr<Sink> sink = sink_to(location, options.threads);
  return formats::create(std::move(sink), schema, std::move(options));
}

}  // namespace colwire::locations
