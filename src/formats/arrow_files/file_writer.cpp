#include "formats/arrow_files/file_writer.hpp"

#include <utility>

#include "base/workers.hpp"
#include "formats/arrow_files/first_failure.hpp"

namespace colwire::formats {
namespace {

constexpr RowGroup largest_group{.rows = std::uint64_t{1} << 20, .bytes = std::uint64_t{128} << 20};

// After Parquet's own encodings, higher levels take much longer and gain next to nothing.
constexpr int parquet_zstd_level = 1;

WriteSettings settings_for(const OutputOptions& options) {
  const Family family = options.format->family;
  const bool is_parquet = family == Family::parquet;
  const Container of_arrow = family == Family::arrow ? Container::file : Container::stream;
  return {is_parquet ? Container::parquet : of_arrow, thread_count(options.threads),
          options.native.compression.value_or(is_parquet ? Compression::zstd : Compression::none), parquet_zstd_level};
}

}  // namespace

/// Arrow's writers end their file when they are destroyed, and may outlive ours. By then this leads nowhere.
class ArrowFileWriter::Outlet final : public Sink {
 public:
  explicit Outlet(std::unique_ptr<Sink> target) : sink(std::move(target)) {}

  void write(std::string_view bytes) override {
    if (sink && !bytes.empty()) failure.guard({}, [&] { sink->write(bytes); });
  }

  std::unique_ptr<Sink> sink;
  FirstFailure failure;
};

ArrowFileWriter::ArrowFileWriter(std::unique_ptr<Sink> sink, ArrowSchema* schema, const OutputOptions& options)
    : outlet_(std::make_shared<Outlet>(std::move(sink))) {
  try {
    outlet_->failure.guard({}, [&] { writer_ = arrow_library().create(outlet_, schema, settings_for(options)); });
  } catch (...) {
    outlet_->sink.reset();
    throw;
  }
}

ArrowFileWriter::~ArrowFileWriter() { outlet_->sink.reset(); }

void ArrowFileWriter::write(ArrowArray* batch, std::uint64_t bytes) {
  const auto rows = static_cast<std::uint64_t>(batch->length);
  outlet_->failure.guard({}, [&] {
    if (group_.rows + rows > largest_group.rows || group_.bytes + bytes > largest_group.bytes) end_group();
    writer_->write(batch);
  });
  group_ = {group_.rows + rows, group_.bytes + bytes};
}

void ArrowFileWriter::end_group() {
  if (std::exchange(group_, {}).rows != 0) writer_->end_group();
}

void ArrowFileWriter::finish() {
  outlet_->failure.guard({}, [&] {
    end_group();
    writer_->finish();
  });
  outlet_->sink->finish();
}

}  // namespace colwire::formats
