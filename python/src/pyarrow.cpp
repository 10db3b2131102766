// The library's `ArrowLibrary`, by colwire/_pyarrow.py.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cerrno>

#include "base/fail.hpp"
#include "formats/arrow_files/library.hpp"
#include "module.hpp"

namespace colwire::python {
namespace {

using formats::Entry;

// In the order of `Container`.
constexpr std::array container_names{"parquet", "file", "stream"};

const char* codec_name(Compression compression) {
  return compression == Compression::none ? "none" : compression == Compression::lz4 ? "lz4" : "zstd";
}

std::uintptr_t address_of(const void* c_struct) { return reinterpret_cast<std::uintptr_t>(c_struct); }

/// Runs `call` with the GIL. What pyarrow refuses is an `ArrowFailure`, with the code `usual` if nothing tells another.
template <typename Call>
auto in_pyarrow(ErrorCode usual, Call&& call) {
  return in_python([&] {
    const nb::object refusal = nb::module_::import_("colwire._pyarrow").attr("pyarrow").attr("ArrowException");
    try {
      return call();
    } catch (const nb::python_error& error) {
      if (!error.matches(refusal) && !error.matches(PyExc_OSError)) throw;
      const ErrorCode otherwise = error.matches(PyExc_NotImplementedError) ? ErrorCode::unsupported : usual;
      throw formats::ArrowFailure(error.matches(PyExc_MemoryError) ? ErrorCode::limit_exceeded : otherwise,
                                  nb::str(error.value()).c_str());
    }
  });
}

/// An object of Python's, all of whose calls fail with one code.
class Delegate {
 public:
  Delegate(ErrorCode usual, Held object) : usual_(usual), object_(std::move(object)) {}

  template <typename... Arguments>
  static Delegate of_class(ErrorCode usual, const char* name, const Arguments&... arguments) {
    const auto make = [&] { return hold(nb::module_::import_("colwire._pyarrow").attr(name)(arguments...)); };
    return {usual, in_pyarrow(usual, make)};
  }

  template <typename Result = void, typename... Arguments>
  Result call(const char* method, const Arguments&... arguments) const {
    return with([&](const nb::object& object) {
      nb::object result = object.attr(method)(arguments...);
      if constexpr (std::same_as<Result, Delegate>) {
        return Delegate(usual_, hold(std::move(result)));
      } else if constexpr (!std::is_void_v<Result>) {
        return nb::cast<Result>(result);
      }
    });
  }

  template <typename Use>
  auto with(Use&& use) const {
    return in_pyarrow(usual_, [&] { return use(*object_); });
  }

 private:
  ErrorCode usual_;
  Held object_;
};

/// An iterator of batches as a C stream. pyarrow's own would keep only the message of a KeyboardInterrupt.
struct BatchStream {
  static BatchStream& of(ArrowArrayStream* stream) { return *static_cast<BatchStream*>(stream->private_data); }

  template <typename Step>
  int attempt(Step&& step) const try {
    step();
    return 0;
  } catch (...) {
    bytes->note(std::current_exception());
    return EIO;
  }

  int schema(ArrowSchema* out) const {
    return attempt([&] { reader.call("schema", address_of(out)); });
  }

  int next(ArrowArray* out) const {
    *out = {};
    const auto take = [out](const nb::object& iterator) {
      const nb::object batch = nb::builtins()["next"](iterator, nb::none());
      if (!batch.is_none()) batch.attr("_export_to_c")(address_of(out));
    };
    return attempt([&] { batches.with(take); });
  }

  std::shared_ptr<formats::FileBytes> bytes;
  Delegate reader;
  Delegate batches;
};

nb::object read_function(std::shared_ptr<formats::FileBytes> bytes, std::uint64_t most_bytes) {
  return nb::cpp_function([bytes = std::move(bytes), most_bytes](std::uint64_t offset, std::size_t size) {
    if (size > most_bytes) fail_limit("a buffer", "max_block_bytes", most_bytes);
    const nb::bytes room(nullptr, size);
    const std::span<char> inside(PyBytes_AS_STRING(room.ptr()), size);
    std::size_t filled = 0;
    {
      const WithoutGil unlocked;
      filled = bytes->read(offset, inside);
    }
    return filled == size ? room : nb::bytes(inside.data(), filled);
  });
}

class PyarrowReader final : public formats::BatchReader {
 public:
  PyarrowReader(std::shared_ptr<formats::FileBytes> bytes, const formats::ReadSettings& settings)
      : bytes_(std::move(bytes)), reader_(in_python([&] {
          return Delegate::of_class(ErrorCode::corrupt, "Reader", container_names.at(std::size_t(settings.container)),
                                    read_function(bytes_, settings.most_bytes), bytes_->size(), settings.threads > 1,
                                    std::min(settings.buffer_bytes, settings.most_bytes / 2),
                                    settings.int96_as_microseconds);
        })) {}

  void schema(ArrowSchema* out) override { reader_.call("schema", address_of(out)); }

  std::vector<formats::RowGroup> row_groups() override {
    std::vector<formats::RowGroup> groups;
    for (const auto& [rows, bytes] : reader_.call<std::vector<std::pair<std::int64_t, std::int64_t>>>("row_groups")) {
      groups.push_back({static_cast<std::uint64_t>(rows), static_cast<std::uint64_t>(bytes)});
    }
    return groups;
  }

  std::vector<int> int96_leaves() override { return reader_.call<std::vector<int>>("int96_leaves"); }

  void select(const formats::Selection& selection) override {
    reader_.call("select", selection.fields, selection.leaves, selection.dictionaries, selection.checks_contents);
  }

  void read(int group, std::size_t batch_rows, ArrowArrayStream* out) override {
    auto* const state = new BatchStream{bytes_, reader_, reader_.call<Delegate>("batches", group, batch_rows)};
    *out = {.get_schema = [](ArrowArrayStream* self, ArrowSchema* to) { return BatchStream::of(self).schema(to); },
            .get_next = [](ArrowArrayStream* self, ArrowArray* to) { return BatchStream::of(self).next(to); },
            .get_last_error = [](ArrowArrayStream* /*self*/) -> const char* { return nullptr; },
            .release = [](ArrowArrayStream* self) { delete &BatchStream::of(self), self->release = nullptr; },
            .private_data = state};
  }

 private:
  std::shared_ptr<formats::FileBytes> bytes_;
  Delegate reader_;
};

class PyarrowWriter final : public formats::BatchWriter {
 public:
  PyarrowWriter(std::shared_ptr<Sink> sink, ArrowSchema* schema, const formats::WriteSettings& settings)
      : writer_(in_python([&] {
          const nb::object write = nb::cpp_function([target = std::move(sink)](const nb::bytes& bytes) {
            const std::string_view view(bytes.c_str(), bytes.size());
            const WithoutGil unlocked;
            target->write(view);
          });
          return Delegate::of_class(ErrorCode::unsupported, "Writer",
                                    container_names.at(std::size_t(settings.container)), write, address_of(schema),
                                    settings.threads > 1, codec_name(settings.compression), settings.zstd_level);
        })) {}

  void write(ArrowArray* batch) override { writer_.call("write", address_of(batch)); }
  void end_group() override { writer_.call("end_group"); }
  void finish() override { writer_.call("finish"); }

 private:
  Delegate writer_;
};

class PyarrowObject final : public formats::ObjectStore::Object {
 public:
  explicit PyarrowObject(Delegate file) : file_(std::move(file)) {}

  std::size_t read(std::uint64_t offset, std::span<char> room) override {
    return file_.with([&](const nb::object& file) {
      const auto bytes = nb::cast<nb::bytes>(file.attr("read_at")(room.size(), offset));
      return std::string_view(bytes.c_str(), bytes.size()).copy(room.data(), room.size());
    });
  }

 private:
  Delegate file_;
};

class PyarrowUpload final : public Sink {
 public:
  explicit PyarrowUpload(Delegate stream) : stream_(new Delegate(std::move(stream))) {}

  void write(std::string_view bytes) override {
    stream_->with([&](const nb::object& stream) { stream.attr("write")(nb::bytes(bytes.data(), bytes.size())); });
  }

  void flush() override { stream_->call("flush"); }

  void finish() override {
    stream_->call("close");
    delete std::exchange(stream_, nullptr);
  }

 private:
  Delegate* stream_;  // Only `finish` frees it: pyarrow cannot abort a stream, and completes one that it destroys.
};

class PyarrowStore final : public formats::ObjectStore {
 public:
  explicit PyarrowStore(const std::string& url) : store_(Delegate::of_class(ErrorCode::io, "Store", url)) {}

  std::optional<Entry> find(const std::string& path) override {
    const auto found = store_.call<std::optional<Facts>>("find", path);
    return found ? std::optional(entry_of(*found)) : std::nullopt;
  }

  std::vector<Entry> list(const std::string& folder) override {
    std::vector<Entry> entries;
    for (const Facts& facts : store_.call<std::vector<Facts>>("entries", folder)) entries.push_back(entry_of(facts));
    return entries;
  }

  std::unique_ptr<Object> open(const std::string& path) override {
    return std::make_unique<PyarrowObject>(store_.call<Delegate>("open", path));
  }

  std::unique_ptr<Sink> create(const std::string& path) override {
    return std::make_unique<PyarrowUpload>(store_.call<Delegate>("create", path));
  }

 private:
  using Facts = std::tuple<std::string, bool, std::optional<std::uint64_t>, std::int64_t>;

  static Entry entry_of(const Facts& facts) {
    const auto& [name, is_folder, size, changed] = facts;
    return {name, is_folder, size, changed};
  }

  Delegate store_;
};

class Pyarrow final : public formats::ArrowLibrary {
 public:
  std::unique_ptr<formats::BatchReader> open(std::shared_ptr<formats::FileBytes> bytes,
                                             const formats::ReadSettings& settings) override {
    return std::make_unique<PyarrowReader>(std::move(bytes), settings);
  }

  std::unique_ptr<formats::BatchWriter> create(std::shared_ptr<Sink> sink, ArrowSchema* schema,
                                               const formats::WriteSettings& settings) override {
    return std::make_unique<PyarrowWriter>(std::move(sink), schema, settings);
  }

  std::unique_ptr<formats::ObjectStore> store(const std::string& url) override {
    return std::make_unique<PyarrowStore>(url);
  }
};

}  // namespace

void use_pyarrow() {
  static Pyarrow library;
  formats::use_arrow_library(library);
}

}  // namespace colwire::python
