#pragma once

#include <colwire/formats.hpp>
#include <colwire/framing.hpp>

#include <memory>
#include <string>

#include "io/frame_streams.hpp"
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
  bool salvage = false;
  bool may_stop_early = false;

  /// Set once salvaging has lost something. Copies of the arguments share it.
  std::shared_ptr<bool> lost_some = std::make_shared<bool>(false);
};

/// The format that `path` is read in.
formats::Format input_format(const std::string& path, const InputArguments& arguments);

/// The options for reading `path`. A text format that only the extension gives stays unset, which tells the reader
/// that it is a guess. `progress` must outlive the reader, whose warnings wipe it.
formats::InputOptions reader_options(const std::string& path, const InputArguments& arguments, FileProgress& progress);

/// The bytes of a file, counted on `progress`, which must outlive the source.
std::unique_ptr<Source> open_bytes(const std::string& path, FileProgress& progress, bool maps = false);

/// The payloads of a response, with its log on standard error. One that may be cut is an error or gets a warning.
std::unique_ptr<Source> payloads_of(std::unique_ptr<Source> response, const ResponseArguments& arguments,
                                    UnframedSource::Options options, FileProgress& progress);

/// The bytes of a file after whichever of compression frames and framing the arguments name.
std::unique_ptr<Source> open_plain(const std::string& path, const InputArguments& arguments, FileProgress& progress,
                                   FrameObserver observe = {});

/// The blocks of a file. What salvaging loses is reported on standard error.
Reader open_input(const std::string& path, const InputArguments& arguments, FileProgress& progress);

}  // namespace colwire::cli
