#pragma once

#include <colwire/compression.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "input.hpp"
#include "messages.hpp"
#include "output.hpp"

// Each command takes its parsed arguments and returns the exit status. A path of `-` is standard input or output.

namespace colwire::cli {

enum ExitStatus : int { success = 0, bad_data = 1, bad_usage = 2 };

/// Of a command that has come to the end of its input.
inline ExitStatus status_after(const InputArguments& input) { return *input.lost_some ? bad_data : success; }

/// Writes all of `source` to `sink`, and finishes that.
ExitStatus pour(Source& source, Sink& sink);

/// For `inspect` and `check`.
struct ExamineArguments {
  std::string path;
  bool json = false;
  InputArguments input;
};
ExitStatus inspect(const ExamineArguments& arguments);
ExitStatus check(const ExamineArguments& arguments);

/// For `cat` and `convert`.
struct CopyArguments {
  std::vector<std::string> from{"-"};
  std::string to = "-";
  std::optional<std::uint64_t> limit;
  InputArguments input;
  OutputArguments output;
};
ExitStatus copy(const CopyArguments& arguments);

/// For `compress` and `decompress`.
struct FramesArguments {
  std::string from = "-";
  std::string to = "-";
  Compression method = Compression::lz4;
  int level = 0;
  unsigned threads = 0;
  Limits limits;
};
ExitStatus compress(const FramesArguments& arguments);
ExitStatus decompress(const FramesArguments& arguments);

}  // namespace colwire::cli
