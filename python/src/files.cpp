// Reading and writing files.

#include <colwire/formats.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrow_input.hpp"
#include "formats/input/native_options.hpp"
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

formats::Format format_of(const std::optional<formats::Format>& named, const std::filesystem::path& path) {
  return named ? *named : formats::Format::for_path(path).value_or(formats::Format{.family = formats::Family::native});
}

Rows read_rows(const std::filesystem::path& path, const std::optional<nb::callable>& read, bool never_waits,
               bool memory_map, const nb::dict& keywords) {
  formats::InputOptions given = input_options_of(keywords);
  const bool names_zone = keywords.contains("timezone") && !keywords["timezone"].is_none();
  std::string timezone = names_zone ? given.timezone : "UTC";
  const Held pull = read ? hold(*read) : nullptr;
  std::unique_ptr<Source> source = read ? std::make_unique<FunctionSource>(pull, path, never_waits) : nullptr;

  const WithoutGil unlocked;
  const formats::Format format = format_of(given.format, path);
  if (format.is_binary()) given.format = format;  // For text it stays unset, which tells the reader that it is a guess.
  if (!source) source = memory_map ? mapped_file_source(path) : file_source(path);
  if (!is_columnar(format) && std::exchange(given.native.compressed, false)) {
    source = from_frames(std::move(source), given.limits, given.threads);
  }
  formats::InputOptions options = given;
  options.timezone = timezone;
  if (format.is_binary())
    return Rows(formats::open(std::move(source), std::move(options)), std::move(timezone)).owning(pull);
  auto recording = std::make_shared<Recording>(std::move(source));
  Reader reader = formats::open(Recording::source_of(recording), std::move(options));
  return Rows(std::move(reader), std::move(timezone), std::move(recording), std::move(given)).owning(pull);
}

std::uint64_t write_rows(const std::filesystem::path& path, const std::optional<nb::callable>& write,
                         const nb::object& data, const OptionalText& structure, bool null_as_default, bool round,
                         const nb::dict& keywords) {
  formats::OutputOptions options = output_options_of(keywords);
  options.format = format_of(options.format, path);
  if (options.native.compression && options.format->family != formats::Family::native) {
    throw Error(ErrorCode::invalid_argument, "only Native has compression frames; end the file's name in .zst");
  }
  const ArrowInput input(data);
  std::unique_ptr<Sink> sink = write ? std::make_unique<FunctionSink>(*write) : nullptr;
  const WithoutGil unlocked;
  Reader reader = input.open({.structure = structure_of(structure),
                              .null_as_default = null_as_default,
                              .limits = options.limits,
                              .round = round,
                              .timezone = options.timezone,
                              .threads = options.threads});
  Writer writer = sink ? formats::create(std::move(sink), reader.schema(), std::move(options))
                       : formats::create(path, reader.schema(), std::move(options));
  return copy_rows(reader, writer);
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

std::uint64_t copy_rows(Reader& reader, Writer& writer) {
  SignalWatch signals;
  std::uint64_t rows = 0;
  while (const std::optional<Block> block = reader.next()) {
    signals.check();
    writer.write(*block);
    rows += block->rows();
  }
  writer.finish();
  return rows;
}

void define_files(nb::module_& module) {
  module.def("read", read_rows, "path"_a, "read"_a.none(), "never_waits"_a, "memory_map"_a, "options"_a);
  module.def("write", write_rows, "path"_a, "write"_a.none(), "data"_a.none(), "structure"_a.none(),
             "null_as_default"_a, "round"_a, "options"_a);
  module.def("block_ends", block_ends);
}

}  // namespace colwire::python
