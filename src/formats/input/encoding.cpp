#include "formats/input/encoding.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "base/fail.hpp"
#include "framing/json.hpp"
#include "io/stream_codec.hpp"
#include "simd/utf8.hpp"

namespace colwire::formats {
namespace {

class DecodedSource final : public Source {
 public:
  DecodedSource(std::unique_ptr<Source> source, const std::string& encoding)
      : source_(std::move(source)), encoding_(encoding), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) != -1) return;
    fail(ErrorCode::invalid_argument, "unknown encoding {}; iconv -l lists them", excerpt(encoding));
  }
  DecodedSource(const DecodedSource&) = delete;
  DecodedSource& operator=(const DecodedSource&) = delete;
  ~DecodedSource() override { iconv_close(converter_); }

  std::string_view read() override {
    char* out = output_.data();
    while (out == output_.data() && !ended_) {
      take_input();
      char* in = input_.data();
      std::size_t left = input_.size();
      std::size_t room = output_.size();
      // Given no input, it writes a letter that it has held back for a possible accent.
      const std::size_t result = iconv(converter_, left == 0 ? nullptr : &in, &left, &out, &room);
      const int fault = result == static_cast<std::size_t>(-1) ? errno : 0;
      ended_ = input_.empty();
      offset_ += input_.size() - left;
      input_.erase(0, input_.size() - left);
      // The text before a fault is given first, and the next call meets the fault again.
      if (out == output_.data() && (fault == EILSEQ || (fault == EINVAL && source_ended_))) refuse();
    }
    return {output_.data(), out};
  }

  Readiness readiness() const override { return readiness_through(*source_); }
  std::string name() const override { return source_->name(); }

 private:
  static constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

  void take_input() {
    if (unread_.empty() && !source_ended_) unread_ = source_->read();
    source_ended_ = unread_.empty();
    const std::string_view taken = unread_.substr(0, chunk_bytes - input_.size());
    input_ += taken;
    unread_.remove_prefix(taken.size());
  }

  [[noreturn]] void refuse() const {
    const std::string reason =
        fmt::format("expected text in {}, found {}", excerpt(encoding_), excerpt(input_.substr(0, 16)));
    throw Error(ErrorCode::corrupt, reason, {.source = name(), .offset = offset_});
  }

  std::unique_ptr<Source> source_;
  std::string encoding_;
  std::string_view unread_;
  std::string input_;  // Taken from the source but not yet converted, such as half a character.
  std::string output_ = std::string(4 * chunk_bytes, '\0');
  std::uint64_t offset_ = 0;
  bool source_ended_ = false;
  bool ended_ = false;
  iconv_t converter_;
};

}  // namespace

std::unique_ptr<Source> decoded(std::unique_ptr<Source> source, const std::string& encoding) {
  return std::make_unique<DecodedSource>(std::move(source), encoding);
}

std::size_t valid_utf8_size(std::string_view bytes) {
  std::size_t at = 0;
  const auto step_until = [&](std::size_t end) {
    for (std::size_t size = 1; size != 0 && at < std::min(end, bytes.size()); at += size) {
      size = framing::utf8_sequence_size(bytes.substr(at));
    }
  };
  constexpr std::size_t look_behind = 3;
  step_until(look_behind);
  if (at >= look_behind) at = simd::skip_valid_utf8(bytes, at);
  step_until(bytes.size());
  return at;
}

}  // namespace colwire::formats
