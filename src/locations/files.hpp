#pragma once

#include <colwire/formats.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "locations/store.hpp"

namespace colwire::locations {

/// A `key=value` folder. No value is NULL.
struct Partition {
  std::string key;
  std::optional<std::string> value;
};

/// One file to read.
struct InputFile {
  std::unique_ptr<Source> open(bool maps = false) const { return store->open(path, maps); }

  std::shared_ptr<Store> store;
  std::string path;                     ///< In the store.
  std::string name;                     ///< For messages. Its extension is the file's.
  std::optional<std::uint64_t> size{};  ///< As it is stored.
  bool is_named = true;                 ///< Rather than found in a folder or by a pattern.
  std::vector<Partition> partitions{};  ///< The folders that become columns.
};

/// The files that paths, URLs, folders and patterns stand for: at least one for each. Those of one are in order of
/// name.
std::vector<InputFile> find_files(std::span<const std::string> locations);

/// Throws if `output` is among the files of a merge, as it is in a second run of `convert 'dir/*' dir/all`. One named
/// file may be converted in place.
void refuse_merge_into_input(std::span<const InputFile> files, const std::string& output);

/// How many bytes their sources will give, if that is known. It is not for `.gz` and its kin.
std::optional<std::uint64_t> bytes_to_read(std::span<const InputFile> files);

/// How a front end opens one file.
using OpenFile = std::function<Reader(const InputFile& file, formats::InputOptions options)>;

/// The library's own way.
Reader open_file_as_blocks(const InputFile& file, formats::InputOptions options);

/// Throws if `options` make sense only for one file, and there are several.
void check_fit_for(std::span<const InputFile> files, const formats::InputOptions& options);

/// The files as one table, with the columns of the first. Each is opened when its turn comes.
Reader join_files(std::vector<InputFile> files, formats::InputOptions options, OpenFile open);

/// As `file_sink`, for any location.
std::unique_ptr<Sink> sink_to(const std::string& location, unsigned threads);

}  // namespace colwire::locations
