#include "formats/input/encoding.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "base/fail.hpp"
#include "framing/json.hpp"
#include "io/stream_codec.hpp"
#include "simd/utf8.hpp"

namespace colwire::formats {
namespace {

using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

/// One of `to` and `from` is `encoding`, which the user has named.
Converter open_converter(const std::string& to, const std::string& from, const std::string& encoding) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) != -1) return {converter, iconv_close};
  fail(ErrorCode::invalid_argument, "unknown encoding {}; iconv -l lists them", excerpt(encoding));
}

class DecodedSource final : public Source {
 public:
  DecodedSource(std::unique_ptr<Source> source, const std::string& encoding)
      : source_(std::move(source)), encoding_(encoding), converter_(open_converter("UTF-8", encoding, encoding)) {}

  std::string_view read() override {
    char* out = output_.data();
    while (out == output_.data() && !ended_) {
      take_input();
      char* in = input_.data();
      std::size_t left = input_.size();
      std::size_t room = output_.size();
      // Given no input, it writes a letter that it has held back for a possible accent.
      const std::size_t result = iconv(converter_.get(), left == 0 ? nullptr : &in, &left, &out, &room);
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
  Converter converter_;
};

class EncodedSink final : public Sink {
 public:
  EncodedSink(std::unique_ptr<Sink> sink, const std::string& encoding)
      : sink_(std::move(sink)),
        encoding_(encoding),
        converter_(open_converter(encoding + "//TRANSLIT", "UTF-8", encoding)) {}

  void write(std::string_view text) override {
    char* in = const_cast<char*>(text.data());  // iconv only reads it.
    for (std::size_t left = text.size(); left != 0;) convert(&in, &left);
  }

  void finish() override {
    convert(nullptr, nullptr);  // What it has held back, and the end of any shift.
    sink_->finish();
  }

 private:
  void convert(char** in, std::size_t* left) {
    std::array<char, 4096> output{};
    char* out = output.data();
    std::size_t room = output.size();
    if (iconv(converter_.get(), in, left, &out, &room) == static_cast<std::size_t>(-1) && errno != E2BIG) {
      fail(ErrorCode::unsupported, "the text cannot be written in {}", excerpt(encoding_));
    }
    sink_->write({output.data(), out});
  }

  std::unique_ptr<Sink> sink_;
  std::string encoding_;
  Converter converter_;
};

}  // namespace

std::unique_ptr<Source> decoded(std::unique_ptr<Source> source, const std::string& encoding) {
  return std::make_unique<DecodedSource>(std::move(source), encoding);
}

std::unique_ptr<Sink> encoded(std::unique_ptr<Sink> sink, const std::string& encoding) {
  return std::make_unique<EncodedSink>(std::move(sink), encoding);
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
