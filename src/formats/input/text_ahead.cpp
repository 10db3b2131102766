#include "formats/input/text_ahead.hpp"

#include <colwire/error.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

#include "protocol/trailer.hpp"

namespace colwire::formats {
namespace {

/// Each holds a stretch or its blocks, so this bounds the memory on a machine of any size.
constexpr std::size_t most_stretches_ahead = 16;

/// How long a block may wait while a pipe keeps giving more text.
constexpr std::chrono::milliseconds patience{10};

}  // namespace

TextAhead::TextAhead(KeptText& text, std::uint64_t stretch_bytes, unsigned threads, Parse parse)
    : text_(&text),
      stretch_bytes_(stretch_bytes),
      most_jobs_(std::min<std::size_t>(std::size_t{2} * threads + 1, most_stretches_ahead)),
      parse_(std::move(parse)),
      jobs_(threads, &parse_) {}

void TextAhead::Job::run() {
  try {
    result = (*parse)(std::move(text), offset);
  } catch (const Error&) {
    result.reset();  // The reader meets it again, and knows its line and whether to go on.
  }
}

std::optional<ParsedStretch> TextAhead::take(std::uint64_t offset) {
  const std::uint64_t start = offset - offset % stretch_bytes_;
  next_ = std::max({next_, start, stretch_bytes_});
  start_jobs();
  std::optional<ParsedStretch> parsed;
  while (!jobs_.empty() && jobs_.oldest().offset <= start) parsed = std::exchange(jobs_.finish().result, std::nullopt);
  if (!parsed || parsed->begin != offset || parsed->end < text_->first()) return std::nullopt;
  return parsed;
}

void TextAhead::start_jobs() {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (; jobs_.size() < most_jobs_; next_ += stretch_bytes_) {
    if (next_ - 1 < text_->first()) continue;
    // The last row reaches past the stretch. What may be a server's trailer is left to the reader.
    const std::uint64_t end = next_ + stretch_bytes_ + stretch_bytes_ / 4;
    if (!text_->reach(end + max_trailer_bytes, deadline)) return;
    Job& job = jobs_.vacant();
    job.offset = next_;
    job.text = text_->part(next_ - 1, end);
    jobs_.start();
  }
}

}  // namespace colwire::formats
