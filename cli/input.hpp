#pragma once

#include <colwire/formats.hpp>
#include <colwire/framing.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/frame_streams.hpp"
#include "locations/files.hpp"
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
  std::string server_format;  ///< In place of the options' format, one that only a server knows.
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

/// The options for reading `file`. A text format that only the extension gives stays unset, which tells the reader
/// that it is a guess.
formats::InputOptions reader_options(const InputFile& file, formats::InputOptions options);

/// Prints a reader's warnings. `progress` must outlive it.
std::function<void(const Error&)> warning_printer(FileProgress& progress);

/// The bytes of a file, counted on `progress`, which must outlive the source.
std::unique_ptr<Source> open_bytes(const InputFile& file, FileProgress& progress, bool maps = false);

/// The same for a location that must be one file.
std::unique_ptr<Source> open_bytes(const std::string& location, FileProgress& progress);

/// The payloads of a response, with its log on standard error. One that may be cut is an error or gets a warning.
std::unique_ptr<Source> payloads_of(std::unique_ptr<Source> response, const ResponseArguments& arguments,
                                    UnframedSource::Options options, FileProgress& progress);

/// The bytes of a file after whichever of compression frames and framing the arguments name.
std::unique_ptr<Source> open_plain(const InputFile& file, const InputArguments& arguments, FileProgress& progress,
                                   FrameObserver observe = {});

/// Opens files as `arguments` say, but with the options that it is given. What salvaging loses is reported on standard
/// error. `progress` must outlive it and its readers.
locations::OpenFile file_opener(const InputArguments& arguments, FileProgress& progress);

/// The blocks of all the files, as one table.
Reader open_input(std::vector<InputFile> files, const InputArguments& arguments, FileProgress& progress);
Reader open_input(const std::string& location, const InputArguments& arguments, FileProgress& progress);

}  // namespace colwire::cli
