#pragma once

#include <colwire/formats.hpp>
#include <colwire/framing.hpp>
#include <colwire/locations.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "progress.hpp"

namespace colwire::cli {

/// How to read a saved HTTP response.
struct ResponseArguments {
  Framing framing = Framing::none;
  bool allow_unconfirmed = false;
};

/// The input options.
struct InputArguments : ResponseArguments {
  formats::InputOptions options;
  std::string server_format;    ///< In place of the options' format, one that only a server knows.
  std::string_view first_flag;  ///< Of those that have set `options`, apart from its threads and limits.
  bool salvage = false;
  bool may_stop_early = false;

  /// Set once salvaging has lost something. Copies of the arguments share it.
  std::shared_ptr<bool> lost_some = std::make_shared<bool>(false);
};

using locations::InputFile;

/// The files that `locations` stand for, which `progress` is told to expect.
std::vector<InputFile> find_inputs(std::span<const std::string> locations, FileProgress& progress);

/// Says so if a lone file lies in a `key=value` folder, which gives it no column. A shell's pattern may match just one.
void warn_of_unused_folders(std::span<const InputFile> files);

/// The bytes of a file, counted on `progress`, which must outlive the source.
std::unique_ptr<Source> open_bytes(const InputFile& file, FileProgress& progress, bool may_map = false);

/// The same for a location that must be one file, and whose bytes go to `output`.
std::unique_ptr<Source> open_bytes(const std::string& location, const std::string& output, FileProgress& progress);

/// The payloads of a response, with its log on standard error. One that may be cut is an error or gets a warning.
std::unique_ptr<Source> payloads_of(std::unique_ptr<Source> response, const ResponseArguments& arguments,
                                    UnframedSource::Options options, FileProgress& progress);

/// Whether the rows that came before `error` may be wrong too. A `.gz` file and its kin can give changed bytes long
/// before anything shows it.
bool casts_doubt_on_earlier_rows(const Error& error, std::span<const InputFile> files, const InputArguments& arguments);

using FrameObserver = std::function<void(const Frame&)>;

/// The bytes of a file after whichever of compression frames and framing the arguments name.
std::unique_ptr<Source> open_plain(const InputFile& file, const InputArguments& arguments, FileProgress& progress,
                                   bool may_map = false, FrameObserver on_frame = {});

/// Files, and the options with which the library reads them as the arguments say. Warnings, and what salvaging loses,
/// go to standard error. `progress` must outlive this and its reader.
struct Input {
  Input(std::vector<InputFile> found, const InputArguments& arguments, FileProgress& progress,
        const FrameObserver& on_frame = {});

  /// The blocks of all the files, as one table.
  Reader open() const { return locations::join_files(files, options); }

  std::vector<InputFile> files;
  formats::InputOptions options;
};

}  // namespace colwire::cli
