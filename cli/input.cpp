#include "input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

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

void report(const Loss& loss, FileProgress& progress) {
  Location at = loss.cause.location();
  const std::string source = std::exchange(at.source, {});
  if (at.offset == loss.begin && !at.frame_offset) at.offset.reset();
  const Error cause(loss.cause.code(), loss.cause.spelled(as_flag).reason(), std::move(at));
  warn(progress, source, fmt::format("lost bytes {} to {}: {}", loss.begin, loss.end, cause.what()));
}

}  // namespace

std::vector<InputFile> find_inputs(std::span<const std::string> locations, FileProgress& progress) {
  std::vector<InputFile> files = locations::find_files(locations);
  progress.expect(files);
  return files;
}

void warn_of_unused_folders(std::span<const InputFile> files) {
  const InputFile& file = files.front();
  if (files.size() != 1 || !file.is_named) return;
  std::string key;
  for (const std::string part : std::filesystem::path(file.name).parent_path()) {
    if (!part.starts_with('=') && part.find('=') != std::string::npos) key = part.substr(0, part.find('='));
  }
  if (key.empty()) return;
  complain(fmt::format("{}: the folder {}= is no column of a file that is named alone; to make it one, name the folder",
                       file.name, key));
}

std::unique_ptr<Source> open_bytes(const InputFile& file, FileProgress& progress, bool may_map) {
  return counted_source(file.open(may_map), [&progress](std::size_t bytes) { progress.add(bytes); });
}

std::unique_ptr<Source> open_bytes(const std::string& location, const std::string& output, FileProgress& progress) {
  const std::vector<InputFile> files = find_inputs({&location, 1}, progress);
  if (files.size() != 1) {
    throw Error(ErrorCode::invalid_argument, fmt::format("expected one file, found {}", files.size()),
                {.source = locations::name_of(location)});
  }
  locations::refuse_own_output(files, output);
  return open_bytes(files.front(), progress);
}

std::unique_ptr<Source> payloads_of(std::unique_ptr<Source> response, const ResponseArguments& arguments,
                                    UnframedSource::Options options, FileProgress& progress) {
  return std::make_unique<SavedResponse>(std::move(response), arguments, std::move(options), progress);
}

bool casts_doubt_on_earlier_rows(const Error& error, std::span<const InputFile> files,
                                 const InputArguments& arguments) {
  const auto is_its_packed_file = [&error](const InputFile& file) {
    return file.is_packed && file.name == error.location().source;
  };
  return error.code() != ErrorCode::truncated && error.code() != ErrorCode::server &&
         !arguments.options.native.compressed && std::ranges::any_of(files, is_its_packed_file);
}

std::unique_ptr<Source> open_plain(const InputFile& file, const InputArguments& arguments, FileProgress& progress,
                                   bool may_map, FrameObserver on_frame) {
  const Limits& limits = arguments.options.limits;
  std::unique_ptr<Source> source = open_bytes(file, progress, may_map);
  if (arguments.options.native.compressed) {
    source = from_frames(std::move(source), limits, arguments.options.threads, std::move(on_frame));
  }
  if (arguments.framing == Framing::none) return source;
  return payloads_of(std::move(source), arguments, {.data_only = true, .limits = limits}, progress);
}

Input::Input(std::vector<InputFile> found, const InputArguments& arguments, FileProgress& progress,
             const FrameObserver& on_frame)
    : files(std::move(found)), options(arguments.options) {
  // The library takes compression frames itself, unless they are around a framing or are to be seen.
  const bool is_made_plain = arguments.framing != Framing::none || on_frame;
  options.native.compressed &= !is_made_plain;
  for (InputFile& file : files) {
    const formats::Format format = formats::format_of_file(options.format, file.name);
    if (arguments.salvage && !format.is_native()) {
      throw Error(ErrorCode::invalid_argument, "--salvage is for Native and Buffers, not " + format.name(),
                  {.source = file.name});
    }
    file.open = [file, arguments, &progress, on_frame, is_made_plain](bool may_map) {
      return is_made_plain ? open_plain(file, arguments, progress, may_map, on_frame)
                           : open_bytes(file, progress, may_map);
    };
  }
  // A change to a mapped file is sure to be seen only at its end.
  options.memory_map = arguments.framing == Framing::none && !arguments.salvage && !arguments.may_stop_early;
  options.on_warning = [&progress](const Error& warning) {
    progress.wipe();
    complain(message_of(warning));
  };
  if (!arguments.salvage) return;
  options.on_loss = [all = files, arguments, &progress, doubted = std::string()](const Loss& loss) mutable {
    *arguments.lost_some = true;
    report(loss, progress);
    const std::string& name = loss.cause.location().source;
    if (name == doubted || !casts_doubt_on_earlier_rows(loss.cause, all, arguments)) return;
    doubted = name;
    warn(progress, name, "this kind of file does not show where damage starts, so any saved row may have wrong values");
  };
}

}  // namespace colwire::cli
