#include "input.hpp"

#include <utility>

#include "base/fail.hpp"
#include "formats/input/native_options.hpp"
#include "output.hpp"

namespace colwire::cli {
namespace {

class CountedSource final : public Source {
 public:
  CountedSource(std::unique_ptr<Source> source, FileProgress& progress)
      : source_(std::move(source)), progress_(&progress) {}

  std::string_view read() override { return count(source_->read()); }
  std::string_view read_into(std::span<char> room) override { return count(source_->read_into(room)); }

  std::string name() const override { return source_->name(); }

 private:
  std::string_view count(std::string_view bytes) {
    progress_->add(bytes.size());
    return bytes;
  }

  std::unique_ptr<Source> source_;
  FileProgress* progress_;
};

/// The rows of a saved HTTP response. With no transport to vouch for its end, only the final counters can.
class SavedResponse final : public Source {
 public:
  SavedResponse(std::unique_ptr<Source> framed, Framing framing, const Limits& limits)
      : framed_(std::move(framed)), payloads_(*framed_, framing, {.data_only = true, .limits = limits}) {}

  std::string_view read() override {
    const std::string_view bytes = payloads_.read();
    has_data_ = has_data_ || !bytes.empty();
    if (bytes.empty() && has_data_ && payloads_.ending() == Ending::unconfirmed) {
      throw Error(ErrorCode::truncated, "the response has data but no final counters: it may have been cut short",
                  {.source = name()});
    }
    return bytes;
  }

  std::string name() const override { return framed_->name(); }

 private:
  std::unique_ptr<Source> framed_;
  UnframedSource payloads_;
  bool has_data_ = false;
};

}  // namespace

formats::Format input_format(const std::string& path, const InputArguments& arguments) {
  if (arguments.options.format) return *arguments.options.format;
  return formats::Format::for_path(path).value_or(formats::Format{formats::Family::native});
}

std::unique_ptr<Source> open_bytes(const std::string& path, FileProgress& progress) {
  return std::make_unique<CountedSource>(file_source(path), progress);
}

std::unique_ptr<Source> open_plain(const std::string& path, const InputArguments& arguments, FileProgress& progress,
                                   FrameObserver observe) {
  const Limits& limits = arguments.options.limits;
  std::unique_ptr<Source> source = open_bytes(path, progress);
  if (arguments.options.native.compressed) source = from_frames(std::move(source), limits, std::move(observe));
  if (arguments.framing == Framing::none) return source;
  return std::make_unique<SavedResponse>(std::move(source), arguments.framing, limits);
}

Reader open_input(const std::string& path, const InputArguments& arguments, FileProgress& progress) {
  formats::InputOptions options = arguments.options;
  options.format = input_format(path, arguments);
  const bool columnar = is_columnar(*options.format);
  if (arguments.salvage && !columnar) {
    fail(ErrorCode::invalid_argument, "--salvage is for Native and Buffers, not {}", options.format->name());
  }

  // The decoder takes frames itself where it can: then its errors name the frame, and salvaging can pass one.
  options.native.compressed &= columnar && arguments.framing == Framing::none;
  auto source = options.native.compressed ? open_bytes(path, progress) : open_plain(path, arguments, progress);
  if (!arguments.salvage) return formats::open(std::move(source), std::move(options));

  const auto report = [name = source->name(), lost_some = arguments.lost_some, &progress](const Loss& loss) {
    *lost_some = true;
    progress.wipe();
    complain(fmt::format("{}: lost bytes {} to {}: {}", name, loss.begin, loss.end, loss.cause.what()));
  };
  return salvage(std::move(source), native_options(std::move(options)), report);
}

}  // namespace colwire::cli
