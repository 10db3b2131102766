#include "input.hpp"

#include <utility>

#include "base/fail.hpp"
#include "formats/input/native_options.hpp"
#include "formats/input/renaming.hpp"
#include "messages.hpp"

namespace colwire::cli {
namespace {

void warn(FileProgress& progress, std::string_view source, std::string_view message) {
  progress.wipe();
  complain(fmt::format("{}: {}", source, message));
}

class CountedSource final : public Source {
 public:
  CountedSource(std::unique_ptr<Source> source, FileProgress& progress)
      : source_(std::move(source)), progress_(&progress) {}

  std::string_view read() override { return count(source_->read()); }
  std::string_view read_into(std::span<char> room) override { return count(source_->read_into(room)); }

  Owner owner() const override { return source_->owner(); }
  Readiness readiness() const override { return source_->readiness(); }
  std::string name() const override { return source_->name(); }

 private:
  std::string_view count(std::string_view bytes) {
    progress_->add(bytes.size());
    return bytes;
  }

  std::unique_ptr<Source> source_;
  FileProgress* progress_;
};

/// The payloads of a saved HTTP response. With no transport to vouch for its end, only the final counters can.
class SavedResponse final : public Source {
 public:
  SavedResponse(std::unique_ptr<Source> framed, const ResponseArguments& arguments, UnframedSource::Options options,
                FileProgress& progress)
      : framed_(std::move(framed)),
        trusted_(arguments.allow_unconfirmed || arguments.framing == Framing::none),
        progress_(&progress),
        payloads_(*framed_, arguments.framing, observed(std::move(options))) {}

  std::string_view read() override {
    const std::string_view bytes = payloads_.read();
    if (!bytes.empty() || payloads_.ending() == Ending::confirmed || trusted_) return bytes;
    const std::string doubt = "the stream has no final counters: either the result is empty or the stream was cut";
    if (has_payload_ && has_read_rows_) {
      throw Error(ErrorCode::truncated, doubt, {.source = name()}).with({"to accept it", "allow_unconfirmed"});
    }
    warn(*progress_, name(), doubt);
    trusted_ = true;
    return bytes;
  }

  std::string name() const override { return framed_->name(); }

 private:
  UnframedSource::Options observed(UnframedSource::Options options) {
    options.on_packet = [this](const Packet& packet) {
      has_payload_ |= std::holds_alternative<Payload>(packet);
      if (const auto* counters = std::get_if<Progress>(&packet)) has_read_rows_ |= counters->read_rows != 0;
      if (const auto* entry = std::get_if<LogEntry>(&packet)) {
        progress_->wipe();
        show_log(*entry);
      }
    };
    return options;
  }

  std::unique_ptr<Source> framed_;
  bool trusted_;
  FileProgress* progress_;
  UnframedSource payloads_;
  bool has_payload_ = false;
  bool has_read_rows_ = false;
};

/// Only columns can use bytes where they lie. A change to a mapped file is sure to be seen only at its end.
bool is_to_be_mapped(const std::string& path, const InputArguments& arguments) {
  return is_columnar(input_format(path, arguments)) && arguments.framing == Framing::none && !arguments.salvage &&
         !arguments.may_stop_early;
}

}  // namespace

formats::Format input_format(const std::string& path, const InputArguments& arguments) {
  if (arguments.options.format) return *arguments.options.format;
  return formats::Format::for_path(path).value_or(formats::Format{formats::Family::native});
}

formats::InputOptions reader_options(const std::string& path, const InputArguments& arguments, FileProgress& progress) {
  formats::InputOptions options = arguments.options;
  if (const formats::Format format = input_format(path, arguments); format.is_binary()) options.format = format;
  if (options.on_warning) return options;
  options.on_warning = [&progress](const Error& warning) {
    progress.wipe();
    complain(message_of(warning));
  };
  return options;
}

std::unique_ptr<Source> open_bytes(const std::string& path, FileProgress& progress, bool maps) {
  return std::make_unique<CountedSource>(maps ? mapped_file_source(path) : file_source(path), progress);
}

std::unique_ptr<Source> payloads_of(std::unique_ptr<Source> response, const ResponseArguments& arguments,
                                    UnframedSource::Options options, FileProgress& progress) {
  return std::make_unique<SavedResponse>(std::move(response), arguments, std::move(options), progress);
}

std::unique_ptr<Source> open_plain(const std::string& path, const InputArguments& arguments, FileProgress& progress,
                                   FrameObserver observe) {
  const Limits& limits = arguments.options.limits;
  std::unique_ptr<Source> source = open_bytes(path, progress, is_to_be_mapped(path, arguments));
  if (arguments.options.native.compressed) {
    source = from_frames(std::move(source), limits, arguments.options.threads, std::move(observe));
  }
  if (arguments.framing == Framing::none) return source;
  return payloads_of(std::move(source), arguments, {.data_only = true, .limits = limits}, progress);
}

Reader open_input(const std::string& path, const InputArguments& arguments, FileProgress& progress) {
  formats::InputOptions options = reader_options(path, arguments, progress);
  const formats::Format format = input_format(path, arguments);
  const bool columnar = is_columnar(format);
  if (arguments.salvage && !columnar) {
    fail(ErrorCode::invalid_argument, "--salvage is for Native and Buffers, not {}", format.name());
  }

  // The decoder takes frames itself where it can: then its errors name the frame, and salvaging can pass one.
  options.native.compressed &= columnar && arguments.framing == Framing::none;
  auto source = options.native.compressed ? open_bytes(path, progress, is_to_be_mapped(path, arguments))
                                          : open_plain(path, arguments, progress);
  if (!arguments.salvage) return formats::open(std::move(source), std::move(options));

  const auto report = [name = source->name(), lost_some = arguments.lost_some, &progress](const Loss& loss) {
    *lost_some = true;
    warn(progress, name, fmt::format("lost bytes {} to {}: {}", loss.begin, loss.end, message_of(loss.cause)));
  };
  const std::string name = source->name();
  Reader salvaged = salvage(std::move(source), native_options(options), report);
  return formats::renamed(std::move(salvaged), name, std::move(options));
}

}  // namespace colwire::cli
