// Reading and writing files.

#include <colwire/formats.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "arrow_input.hpp"
#include "formats/arrow_files/repack.hpp"
#include "formats/format_table.hpp"
#include "formats/input/native_options.hpp"
#include "io/counted_source.hpp"
#include "io/frame_streams.hpp"
#include "io/native_source.hpp"
#include "module.hpp"
#include "rows.hpp"

namespace colwire::python {
namespace {

using namespace nb::literals;
using OptionalText = std::optional<std::string>;

/// The bytes that a Python function returns, call after call, until they are empty.
class FunctionSource final : public Source {
 public:
  FunctionSource(Held read, std::string name, bool never_waits = false)
      : read_(std::move(read)), name_(std::move(name)), never_waits_(never_waits) {}

  std::string_view read() override {
    return in_python([&] {
      const auto chunk = nb::cast<nb::bytes>(call_function(*read_));
      chunk_ = hold(chunk);
      return std::string_view(chunk.c_str(), chunk.size());
    });
  }
  Readiness readiness() const override { return never_waits_ ? Readiness::always : Readiness::unknown; }
  std::string name() const override { return name_; }

 private:
  Held read_;
  Held chunk_;
  std::string name_;
  bool never_waits_;
};

class FunctionSink final : public Sink {
 public:
  explicit FunctionSink(nb::object write) : write_(hold(std::move(write))) {}

  void write(std::string_view bytes) override {
    in_python([&] { call_function(*write_, nb::bytes(bytes.data(), bytes.size())); });
  }

 private:
  Held write_;
};

std::optional<Schema> structure_of(const OptionalText& text) {
  return text ? std::optional(Schema::parse(*text)) : std::nullopt;
}

using Paths = std::vector<std::filesystem::path>;

/// The zone of times whose type has none.
std::string zone_of(const nb::dict& keywords, const formats::InputOptions& given) {
  return keywords.contains("timezone") && !keywords["timezone"].is_none() ? given.timezone : "UTC";
}

/// Settles the format of the file called `name`, and takes its bytes out of any frames that its reader would not.
std::unique_ptr<Source> prepared(std::unique_ptr<Source> source, const std::string& name,
                                 formats::InputOptions& options) {
  const formats::Format format = formats::format_of_file(options.format, name);
  if (format.is_binary())
    options.format = format;  // For text it stays unset, which tells the reader that it is a guess.
  if (is_columnar(format) || !std::exchange(options.native.compressed, false)) return source;
  return from_frames(std::move(source), options.limits, options.threads);
}

/// `open_bytes` gives those of each file.
template <typename OpenBytes>
Reader read_files(const std::vector<locations::InputFile>& files, const formats::InputOptions& options,
                  OpenBytes open_bytes) {
  const auto open = [open_bytes](const locations::InputFile& file, formats::InputOptions reading) {
    std::unique_ptr<Source> source = prepared(open_bytes(file), file.name, reading);
    return formats::open(std::move(source), std::move(reading));
  };
  return locations::join_files(files, options, open);
}

/// With `read`, the one path is only its name.
Rows read_rows(const Paths& paths, const std::optional<nb::callable>& read, bool never_waits, bool memory_map,
               const nb::dict& keywords) {
  formats::InputOptions given = input_options_of(keywords);
  std::string timezone = zone_of(keywords, given);
  const Held pull = read ? hold(*read) : nullptr;
  std::unique_ptr<Source> source = read ? std::make_unique<FunctionSource>(pull, paths.at(0), never_waits) : nullptr;

  const WithoutGil unlocked;
  std::string name = source ? source->name() : "";
  if (!source) {
    std::vector<locations::InputFile> files = files_at(paths);
    if (files.size() > 1 || !files.front().partitions.empty()) {
      given.timezone = timezone;
      const auto open_bytes = [memory_map](const locations::InputFile& file) { return file.open(memory_map); };
      return {read_files(files, given, open_bytes), std::move(timezone)};
    }
    name = files.front().name;
    source = files.front().open(memory_map);
  }
  source = prepared(std::move(source), name, given);
  formats::InputOptions options = given;
  options.timezone = timezone;
  if (given.format && given.format->is_binary()) {
    return Rows(formats::open(std::move(source), std::move(options)), std::move(timezone)).owning(pull);
  }
  auto recording = std::make_shared<Recording>(std::move(source));
  Reader reader = formats::open(Recording::source_of(recording), std::move(options));
  return Rows(std::move(reader), std::move(timezone), std::move(recording), std::move(given)).owning(pull);
}

formats::OutputOptions options_to_write(const std::string& name, const nb::dict& keywords) {
  formats::OutputOptions options = output_options_of(keywords);
  options.format = formats::format_of_file(options.format, name);
  if (options.native.compression && options.format->family != formats::Family::native && !is_arrow(*options.format)) {
    throw Error(ErrorCode::invalid_argument, "only Native has compression frames; end the file's name in .zst");
  }
  return options;
}

/// Counts rows, and lets Ctrl-C in between blocks.
class Tally {
 public:
  void add(std::uint64_t count) {
    signals_.check();
    rows += count;
    if (on_rows) on_rows(rows);
  }

  std::uint64_t rows = 0;
  std::function<void(std::uint64_t)> on_rows;

 private:
  SignalWatch signals_;
};

void copy_rows(Reader& reader, Writer writer, Tally& tally) {
  while (const std::optional<Block> block = reader.next()) {
    writer.write(*block);
    tally.add(block->rows());
  }
  writer.finish();
}

std::uint64_t write_rows(const std::filesystem::path& path, const std::optional<nb::callable>& write,
                         const nb::object& data, const OptionalText& structure, bool null_as_default, bool round,
                         const nb::dict& keywords) {
  formats::OutputOptions options = options_to_write(write ? path.string() : locations::Address(path).name(), keywords);
  const ArrowInput input(data);
  std::unique_ptr<Sink> sink = write ? std::make_unique<FunctionSink>(*write) : nullptr;
  const WithoutGil unlocked;
  Reader reader = input.open({.structure = structure_of(structure),
                              .null_as_default = null_as_default,
                              .limits = options.limits,
                              .round = round,
                              .timezone = options.timezone,
                              .threads = options.threads});
  const Schema& schema = reader.schema();
  if (!sink) sink = locations::sink_to(path, options.threads);
  Tally tally;
  copy_rows(reader, formats::create(std::move(sink), schema, std::move(options)), tally);
  return tally.rows;
}

std::uint64_t convert_files(const Paths& paths, const std::filesystem::path& target, const nb::dict& reading,
                            const nb::dict& writing, const std::optional<nb::callable>& on_progress) {
  formats::InputOptions input = input_options_of(reading);
  input.timezone = zone_of(reading, input);
  formats::OutputOptions output = options_to_write(locations::Address(target).name(), writing);
  if (is_arrow(*output.format) && !writing.contains("timezone")) output.timezone = input.timezone;
  if (!writing.contains("threads")) output.threads = input.threads;
  const Held report = on_progress ? hold(*on_progress) : nullptr;

  const WithoutGil unlocked;
  const std::vector<locations::InputFile> files = files_at(paths);
  locations::refuse_merge_into_input(files, target);
  std::atomic<std::uint64_t> bytes = 0;
  const auto open_bytes = [&bytes](const locations::InputFile& file) -> std::unique_ptr<Source> {
    return std::make_unique<CountedSource>(file.open(), [&bytes](std::size_t count) { bytes += count; });
  };
  Tally tally;
  tally.on_rows = [&, total = bytes_to_read(files).value_or(0)](std::uint64_t rows) {
    // Parquet's footer is read twice.
    if (report) in_python([&] { (*report)(rows, total != 0 ? std::min(bytes.load(), total) : bytes.load(), total); });
  };

  const formats::Format format = formats::format_of_file(input.format, files.front().name);
  const bool is_as_it_is = files.size() == 1 && files.front().partitions.empty() && !input.structure &&
                           input.rename.empty() && !input.native.compressed && output.binary_strings != true;
  if (is_as_it_is && is_arrow(format) && is_arrow(*output.format)) {
    input.format = format;
    formats::repack(open_bytes(files.front()), input, locations::sink_to(target, output.threads), output,
                    [&tally](std::uint64_t rows) { tally.add(rows); });
    return tally.rows;
  }
  Reader reader = read_files(files, input, open_bytes);
  const Schema& schema = reader.schema();
  copy_rows(reader, formats::create(locations::sink_to(target, output.threads), schema, output), tally);
  return tally.rows;
}

/// Where each block of an uncompressed Native stream ends.
std::vector<std::uint64_t> block_ends(const nb::callable& read, const std::string& name, const nb::dict& keywords,
                                      const std::string& column) {
  std::vector<std::uint64_t> ends;
  DecodeOptions options = input_options_of(keywords).native;
  options.columns = {column};
  const auto blocks =
      native_source(std::make_unique<FunctionSource>(hold(read), name), std::move(options),
                    [&ends](const Block&, const Decoder& decoder) { ends.push_back(decoder.offset()); });
  const WithoutGil unlocked;
  while (blocks->next()) {
  }
  return ends;
}

}  // namespace

std::vector<locations::InputFile> files_at(const Paths& paths) {
  return locations::find_files(std::vector<std::string>(paths.begin(), paths.end()));
}

void define_files(nb::module_& module) {
  use_pyarrow();
  module.def("convert", convert_files, "paths"_a, "target"_a, "reading"_a, "writing"_a, "on_progress"_a.none());
  module.def("read", read_rows, "paths"_a, "read"_a.none(), "never_waits"_a, "memory_map"_a, "options"_a);
  module.def("write", write_rows, "path"_a, "write"_a.none(), "data"_a.none(), "structure"_a.none(),
             "null_as_default"_a, "round"_a, "options"_a);
  module.def("block_ends", block_ends);
}

}  // namespace colwire::python
