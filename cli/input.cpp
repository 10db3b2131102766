#include "input.hpp"

#include <utility>

#include "base/fail.hpp"
#include "formats/format_table.hpp"
#include "formats/input/native_options.hpp"
#include "formats/input/renaming.hpp"
#include "io/counted_source.hpp"
#include "locations/partitions.hpp"
#include "messages.hpp"

namespace colwire::cli {
namespace {

void warn(FileProgress& progress, std::string_view source, std::string_view message) {
  progress.wipe();
  complain(fmt::format("{}: {}", source, message));
}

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
bool is_to_be_mapped(const InputFile& file, const InputArguments& arguments) {
  return is_columnar(formats::format_of_file(arguments.options.format, file.name)) &&
         arguments.framing == Framing::none && !arguments.salvage && !arguments.may_stop_early;
}

Reader open_one(const InputFile& file, const InputArguments& arguments, FileProgress& progress) {
  formats::InputOptions options = reader_options(file, arguments.options);
  const formats::Format format = formats::format_of_file(options.format, file.name);
  const bool columnar = is_columnar(format);
  if (arguments.salvage && !columnar) {
    fail(ErrorCode::invalid_argument, "--salvage is for Native and Buffers, not {}", format.name());
  }

  // The decoder takes frames itself where it can: then its errors name the frame, and salvaging can pass one.
  options.native.compressed &= columnar && arguments.framing == Framing::none;
  auto source = options.native.compressed ? open_bytes(file, progress, is_to_be_mapped(file, arguments))
                                          : open_plain(file, arguments, progress);
  if (!arguments.salvage) return formats::open(std::move(source), std::move(options));

  const std::string name = source->name();
  const auto report = [name, lost_some = arguments.lost_some, &progress](const Loss& loss) {
    *lost_some = true;
    warn(progress, name, fmt::format("lost bytes {} to {}: {}", loss.begin, loss.end, message_of(loss.cause)));
  };
  Reader salvaged = salvage(std::move(source), native_options(options), report);
  return formats::renamed(std::move(salvaged), name, std::move(options));
}

}  // namespace

std::vector<InputFile> find_inputs(std::span<const std::string> locations, FileProgress& progress) {
  std::vector<InputFile> files = locations::find_files(locations);
  progress.expect(files);
  return files;
}

void warn_of_unused_folders(std::span<const InputFile> files) {
  const InputFile& file = files.front();
  const std::vector<locations::Partition> folders = locations::partitions_in(file.path);
  if (files.size() != 1 || !file.partitions.empty() || folders.empty()) return;
  complain(fmt::format("{}: the folder {}= is no column of a file that is named alone; to make it one, name the folder",
                       file.name, folders.back().key));
}

formats::InputOptions reader_options(const InputFile& file, formats::InputOptions options) {
  const formats::Format format = formats::format_of_file(options.format, file.name);
  if (format.is_binary()) options.format = format;
  return options;
}

std::function<void(const Error&)> warning_printer(FileProgress& progress) {
  return [&progress](const Error& warning) {
    progress.wipe();
    complain(message_of(warning));
  };
}

std::unique_ptr<Source> open_bytes(const InputFile& file, FileProgress& progress, bool maps) {
  return std::make_unique<CountedSource>(file.open(maps), [&progress](std::size_t bytes) { progress.add(bytes); });
}

std::unique_ptr<Source> open_bytes(const std::string& location, FileProgress& progress) {
  const std::vector<InputFile> files = find_inputs({&location, 1}, progress);
  if (files.size() != 1) {
    throw Error(ErrorCode::invalid_argument, fmt::format("expected one file, found {}", files.size()),
                {.source = locations::Address(location).name()});
  }
  return open_bytes(files.front(), progress);
}

std::unique_ptr<Source> payloads_of(std::unique_ptr<Source> response, const ResponseArguments& arguments,
                                    UnframedSource::Options options, FileProgress& progress) {
  return std::make_unique<SavedResponse>(std::move(response), arguments, std::move(options), progress);
}

std::unique_ptr<Source> open_plain(const InputFile& file, const InputArguments& arguments, FileProgress& progress,
                                   FrameObserver observe) {
  const Limits& limits = arguments.options.limits;
  std::unique_ptr<Source> source = open_bytes(file, progress, is_to_be_mapped(file, arguments));
  if (arguments.options.native.compressed) {
    source = from_frames(std::move(source), limits, arguments.options.threads, std::move(observe));
  }
  if (arguments.framing == Framing::none) return source;
  return payloads_of(std::move(source), arguments, {.data_only = true, .limits = limits}, progress);
}

locations::OpenFile file_opener(const InputArguments& arguments, FileProgress& progress) {
  return [arguments, &progress](const InputFile& file, formats::InputOptions options) {
    InputArguments for_file = arguments;
    for_file.options = std::move(options);
    return open_one(file, for_file, progress);
  };
}

Reader open_input(std::vector<InputFile> files, const InputArguments& arguments, FileProgress& progress) {
  formats::InputOptions options = arguments.options;
  options.on_warning = warning_printer(progress);
  return locations::join_files(std::move(files), std::move(options), file_opener(arguments, progress));
}

Reader open_input(const std::string& location, const InputArguments& arguments, FileProgress& progress) {
  return open_input(find_inputs({&location, 1}, progress), arguments, progress);
}

}  // namespace colwire::cli
