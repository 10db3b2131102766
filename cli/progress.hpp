#pragma once

#include <colwire/locations.hpp>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace colwire::cli {

/// `1.5 MiB`.
std::string byte_size(double bytes);

/// `1 row`, `2 rows`.
std::string counted(std::uint64_t count, std::string_view noun);

/// A bar of `cells` characters, filled to an eighth of one.
std::string bar(double share, int cells);

/// One line on standard error that is drawn over and over, and wiped at the end. It appears only on a terminal, and
/// only once the work has taken a while.
class ProgressLine {
 public:
  /// Pass `false` when results go to the same terminal, which the line would garble.
  explicit ProgressLine(bool wanted);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { wipe(); }

  /// Whether it is time to `draw` again.
  bool is_due() const;

  /// With a bar in front of `text` if the share that is done is known.
  void draw(std::optional<double> share, std::string_view text);

  /// Makes room for other output. The next `draw` brings the line back.
  void wipe();

  double elapsed_seconds() const;

 private:
  using Clock = std::chrono::steady_clock;

  bool enabled_;
  bool visible_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point due_;
};

/// Shows how far the reading of some files has come.
class FileProgress {
 public:
  /// `output` is where the results go, if anywhere while the work lasts.
  explicit FileProgress(std::string_view output = {});

  /// Adds files that are to be read.
  void expect(std::span<const locations::InputFile> files);

  /// Any thread that reads may call these.
  void add(std::uint64_t bytes);
  void wipe();

  std::uint64_t bytes() const { return done_; }

 private:
  std::mutex mutex_;
  ProgressLine line_;
  std::optional<std::uint64_t> total_ = 0;
  std::uint64_t done_ = 0;
};

}  // namespace colwire::cli
