#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace colwire::cli {

using namespace std::chrono_literals;

std::string byte_size(double bytes) {
  constexpr std::array<std::string_view, 5> units{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units[unit]);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string bar(double share, int cells) {
  constexpr std::array<std::string_view, 9> eighths{" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  const long filled = std::lround(share * cells * 8);
  std::string text;
  for (long cell = 0; cell < cells; ++cell) text += eighths[std::clamp(filled - 8 * cell, 0L, 8L)];
  return text;
}

ProgressLine::ProgressLine(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) != 0), due_(start_ + 400ms) {}

bool ProgressLine::is_due() const { return enabled_ && Clock::now() >= due_; }

void ProgressLine::draw(std::optional<double> share, std::string_view text) {
  const std::string gauge = share ? fmt::format("{} {:3.0f}%  ", bar(*share, 24), std::min(*share, 1.0) * 100) : "";
  // With wrapping off, so that a narrow terminal still has one line to wipe.
  fmt::print(stderr, "\r\x1b[?7l{}{}\x1b[K\x1b[?7h", gauge, text);
  visible_ = true;
  due_ = Clock::now() + 100ms;
}

void ProgressLine::wipe() {
  if (visible_) std::fputs("\r\x1b[K", stderr);
  visible_ = false;
}

double ProgressLine::elapsed_seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

FileProgress::FileProgress(std::string_view output) : line_(output != "-" || isatty(STDOUT_FILENO) == 0) {}

void FileProgress::expect(std::span<const locations::InputFile> files) {
  const std::optional<std::uint64_t> more = bytes_to_read(files);
  total_ = total_ && more ? std::optional(*total_ + *more) : std::nullopt;
}

void FileProgress::wipe() {
  const std::scoped_lock lock(mutex_);
  line_.wipe();
}

void FileProgress::add(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  done_ += bytes;
  if (!line_.is_due()) return;
  const auto done = static_cast<double>(done_);
  line_.draw(total_ > 0U ? std::optional(done / static_cast<double>(*total_)) : std::nullopt,
             fmt::format("{}, {}/s", byte_size(done), byte_size(done / line_.elapsed_seconds())));
}

}  // namespace colwire::cli
