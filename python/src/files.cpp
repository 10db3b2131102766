// Reading and writing files.

#include <colwire/client_options.hpp>
#include <colwire/formats.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrow_input.hpp"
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
  FunctionSource(nb::object read, std::string name) : read_(hold(std::move(read))), name_(std::move(name)) {}

  std::string_view read() override {
    return in_python([&] {
      const auto chunk = nb::cast<nb::bytes>((*read_)());
      chunk_ = hold(chunk);
      return std::string_view(chunk.c_str(), chunk.size());
    });
  }
  std::string name() const override { return name_; }

 private:
  Held read_;
  Held chunk_;
  std::string name_;
};

class FunctionSink final : public Sink {
 public:
  explicit FunctionSink(nb::object write) : write_(hold(std::move(write))) {}

  void write(std::string_view bytes) override {
    in_python([&] { (*write_)(nb::bytes(bytes.data(), bytes.size())); });
  }

 private:
  Held write_;
};

std::optional<Schema> structure_of(const OptionalText& text) {
  return text ? std::optional(Schema::parse(*text)) : std::nullopt;
}

std::optional<formats::Format> format_of(const OptionalText& name, const std::filesystem::path& path) {
  return name ? formats::Format::parse(*name)
              : formats::Format::for_path(path).value_or(formats::Format{.family = formats::Family::native});
}

Rows read_rows(const std::filesystem::path& path, const std::optional<nb::callable>& read, const OptionalText& format,
               const OptionalText& structure, std::vector<std::string> columns, const std::string& timezone,
               char csv_delimiter, const DecodeOptions& native) {
  std::unique_ptr<Source> source = read ? std::make_unique<FunctionSource>(*read, path) : nullptr;
  const WithoutGil unlocked;
  formats::InputOptions options{.format = format_of(format, path),
                                .structure = structure_of(structure),
                                .columns = std::move(columns),
                                .timezone = timezone,
                                .csv_delimiter = csv_delimiter,
                                .native = native,
                                .threads = native.threads};
  return {source ? formats::open(std::move(source), std::move(options)) : formats::open(path, std::move(options)),
          timezone};
}

std::uint64_t write_rows(const std::filesystem::path& path, const std::optional<nb::callable>& write,
                         const nb::object& data, const OptionalText& format, const OptionalText& structure,
                         bool null_as_default, const OptionalText& compression, std::uint64_t revision,
                         bool binary_types, unsigned threads) {
  formats::OutputOptions options{.format = format_of(format, path),
                                 .timezone = "UTC",
                                 .native = {.revision = revision, .binary_types = binary_types},
                                 .threads = threads};
  if (compression) {
    if (options.format->family != formats::Family::native) {
      throw Error(ErrorCode::invalid_argument, "only Native has compression frames; end the file's name in .zst");
    }
    ClientOptions named;  // It knows the methods by name.
    named.set("compression", *compression);
    options.native.compression = named.compression;
  }
  const ArrowInput input(data);
  std::unique_ptr<Sink> sink = write ? std::make_unique<FunctionSink>(*write) : nullptr;
  const WithoutGil unlocked;
  Reader reader = input.open({.structure = structure_of(structure), .null_as_default = null_as_default});
  Writer writer = sink ? formats::create(std::move(sink), reader.schema(), std::move(options))
                       : formats::create(path, reader.schema(), std::move(options));
  return copy_rows(reader, writer);
}

/// Where each block of an uncompressed Native stream ends.
std::vector<std::uint64_t> block_ends(const nb::callable& read, const std::string& name, DecodeOptions options,
                                      const std::string& column) {
  std::vector<std::uint64_t> ends;
  options.columns = {column};
  const auto blocks =
      native_source(std::make_unique<FunctionSource>(read, name), std::move(options),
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
  nb::class_<DecodeOptions>(module, "Layout")
      .def(nb::new_([](std::uint64_t revision, bool binary_types, bool compressed, unsigned threads) {
             return DecodeOptions{
                 .revision = revision, .binary_types = binary_types, .compressed = compressed, .threads = threads};
           }),
           "revision"_a = 0, "binary_types"_a = false, "compressed"_a = false, "threads"_a = 1);
  module.def("read", read_rows, "path"_a, "read"_a.none(), "format"_a.none(), "structure"_a.none(), "columns"_a,
             "timezone"_a, "csv_delimiter"_a, "layout"_a);
  module.def("write", write_rows, "path"_a, "write"_a.none(), "data"_a.none(), "format"_a.none(), "structure"_a.none(),
             "null_as_default"_a, "compression"_a.none(), "revision"_a, "binary_types"_a, "threads"_a);
  module.def("block_ends", block_ends);
}

}  // namespace colwire::python
