#pragma once

#include <colwire/formats.hpp>
#include <colwire/framing.hpp>

#include <memory>
#include <string>

#include "progress.hpp"

namespace colwire::cli {

/// The input options.
struct InputArguments {
  formats::InputOptions options;
  Framing framing = Framing::none;
};

/// The format that `path` is read in.
formats::Format input_format(const std::string& path, const InputArguments& arguments);

/// The bytes of a file, counted on `progress`, which must outlive the source.
std::unique_ptr<Source> open_bytes(const std::string& path, FileProgress& progress);

/// The blocks of a file, through whichever of frames, framing and format the arguments name.
Reader open_input(const std::string& path, const InputArguments& arguments, FileProgress& progress);

}  // namespace colwire::cli
