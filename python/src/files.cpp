// Reading and writing files.

#include <colwire/formats.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "arrow_input.hpp"
#include "formats/arrow_files/repack.hpp"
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

/// With `read`, the one path is only its name.
Rows read_rows(const Paths& paths, const std::optional<nb::callable>& read, bool never_waits, bool memory_map,
               const nb::dict& keywords) {
  formats::InputOptions given = input_options_of(keywords);
  std::string timezone = zone_of(keywords, given);
  const Held pull = read ? hold(*read) : nullptr;
  given.memory_map = memory_map;
  formats::InputOptions options = given;
  options.timezone = timezone;
  const auto open_function = [&](bool /*may_map*/) {
    return std::make_unique<FunctionSource>(pull, paths.at(0), never_waits);
  };

  const WithoutGil unlocked;
  std::vector<locations::InputFile> files =
      read ? std::vector{locations::InputFile{paths.at(0), open_function}} : files_at(paths);
  locations::InputFile& first = files.front();
  if (files.size() > 1 || !first.partitions.empty() || formats::format_of_file(given.format, first.name).is_binary()) {
    return Rows(locations::join_files(std::move(files), std::move(options)), std::move(timezone)).owning(pull);
  }
  // An insert may want to parse this text again, in the types of its table.
  auto recording = std::make_shared<Recording>(first.open(false));
  first.open = [recording](bool /*may_map*/) { return Recording::source_of(recording); };
  Reader reader = locations::join_files(std::move(files), std::move(options));
  return Rows(std::move(reader), std::move(timezone), std::move(recording), std::move(given)).owning(pull);
}

formats::OutputOptions options_to_write(const std::string& name, const nb::dict& keywords) {
  formats::OutputOptions options = output_options_of(keywords);
  options.format = formats::format_of_file(options.format, name);
  if (options.native.compression && options.format->family != formats::Family::native && !options.format->is_arrow()) {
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
  formats::OutputOptions options = options_to_write(write ? path.string() : locations::name_of(path), keywords);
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
  formats::OutputOptions output = options_to_write(locations::name_of(target), writing);
  if (output.format->is_arrow() && !writing.contains("timezone")) output.timezone = input.timezone;
  if (!writing.contains("threads")) output.threads = input.threads;
  const Held report = on_progress ? hold(*on_progress) : nullptr;

  const WithoutGil unlocked;
  std::vector<locations::InputFile> files = files_at(paths);
  locations::refuse_own_output(files, target);
  std::atomic<std::uint64_t> bytes = 0;
  for (locations::InputFile& file : files) {
    file.open = [open = std::move(file.open), &bytes](bool may_map) {
      return counted_source(open(may_map), [&bytes](std::size_t count) { bytes += count; });
    };
  }
  Tally tally;
  tally.on_rows = [&, total = bytes_to_read(files).value_or(0)](std::uint64_t rows) {
    // Parquet's footer is read twice.
    if (report) in_python([&] { (*report)(rows, total != 0 ? std::min(bytes.load(), total) : bytes.load(), total); });
  };

  const formats::Format format = formats::format_of_file(input.format, files.front().name);
  const bool is_as_it_is = files.size() == 1 && files.front().partitions.empty() && !input.structure &&
                           input.rename.empty() && !input.native.compressed && output.binary_strings != true;
  if (is_as_it_is && format.is_arrow() && output.format->is_arrow()) {
    input.format = format;
    formats::repack(files.front().open(false), input, locations::sink_to(target, output.threads), output,
                    [&tally](std::uint64_t rows) { tally.add(rows); });
    return tally.rows;
  }
  Reader reader = locations::join_files(std::move(files), input);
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
  options.on_block = [&ends](const Block&, const Decoder& decoder) { ends.push_back(decoder.offset()); };
  Reader blocks = open(std::make_unique<FunctionSource>(hold(read), name), std::move(options));
  const WithoutGil unlocked;
  while (blocks.next()) {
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
