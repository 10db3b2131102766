#include "input.hpp"

#include <utility>

#include "base/fail.hpp"
#include "io/frame_streams.hpp"

namespace colwire::cli {
namespace {

class CountedSource final : public Source {
 public:
  CountedSource(std::unique_ptr<Source> source, FileProgress& progress)
      : source_(std::move(source)), progress_(&progress) {}

  std::string_view read() override {
    const std::string_view bytes = source_->read();
    progress_->add(bytes.size());
    return bytes;
  }

  std::string name() const override { return source_->name(); }

 private:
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

Reader open_input(const std::string& path, const InputArguments& arguments, FileProgress& progress) {
  formats::InputOptions options = arguments.options;
  options.format = input_format(path, arguments);
  std::unique_ptr<Source> source = open_bytes(path, progress);

  // The Native decoder takes frames itself where it can, since its errors then name the frame.
  const bool framed = arguments.framing != Framing::none;
  if (framed || options.format->family != formats::Family::native) {
    if (std::exchange(options.native.compressed, false)) source = from_frames(std::move(source), options.limits);
  }
  if (framed) source = std::make_unique<SavedResponse>(std::move(source), arguments.framing, options.limits);
  return formats::open(std::move(source), std::move(options));
}

}  // namespace colwire::cli
