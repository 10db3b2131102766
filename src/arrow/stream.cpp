// Arrow's C stream interface, in both directions.

#include <colwire/arrow.hpp>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "arrow/import.hpp"
#include "arrow/node.hpp"
#include "base/fail.hpp"

namespace colwire {
namespace arrow {
namespace {

class ExportedStream {
 public:
  ExportedStream(Reader reader, ArrowExportOptions options)
      : reader_(std::move(reader)), options_(std::move(options)) {}

  static ExportedStream& of(ArrowArrayStream* stream) { return *static_cast<ExportedStream*>(stream->private_data); }

  int schema(ArrowSchema* out) noexcept {
    return attempt([&] { export_arrow(reader_.schema(), out, options_); });
  }

  int next(ArrowArray* out) noexcept {
    return attempt([&] {
      *out = {};
      const std::optional<Block> block = reader_.next();
      ++blocks_;
      try {
        if (block) export_arrow(*block, out, options_);
      } catch (const Error& error) {
        throw error.within({.block = blocks_});
      }
    });
  }

  const char* last_error() const { return status_ != 0 ? message_.c_str() : nullptr; }

 private:
  template <typename Step>
  int attempt(Step&& step) {
    try {
      if (status_ == 0) step();
    } catch (const std::exception& thrown) {
      const auto* error = dynamic_cast<const Error*>(&thrown);
      const bool about_data = error != nullptr && error->code() < ErrorCode::io;
      status_ = about_data ? EINVAL : EIO;
      message_ = thrown.what();
      if (options_.on_error) options_.on_error(std::current_exception());
    }
    return status_;
  }

  Reader reader_;
  ArrowExportOptions options_;
  std::uint64_t blocks_ = 0;
  int status_ = 0;
  std::string message_;
};

class ImportedStream final : public BlockSource {
 public:
  ImportedStream(ArrowArrayStream* stream, ArrowImportOptions options)
      : batches_(stream, options.block_rows), importer_(batches_.schema(), std::move(options)) {}

  std::optional<Block> next() override {
    if (!std::exchange(started_, true)) return Block::empty(importer_.schema());
    while (const std::optional<Values> batch = batches_.next()) {
      try {
        Block block = importer_.block(*batch, rows_);
        rows_ += batch->size();
        return block;
      } catch (const Error& error) {
        if (!calls_for_fewer_rows(error, *batch)) throw;
        batches_.halve(batch->size());
      }
    }
    return std::nullopt;
  }

 private:
  Batches batches_;
  BatchImporter importer_;
  std::uint64_t rows_ = 0;
  bool started_ = false;
};

}  // namespace

Batches::Batches(ArrowArrayStream* stream, std::size_t most_rows) : most_rows_(most_rows) {
  if (stream->release == nullptr) fail(ErrorCode::invalid_argument, "the Arrow stream has been released");
  static_cast<ArrowArrayStream&>(stream_) = std::exchange(*stream, {});
  if (most_rows_ == 0) fail(ErrorCode::invalid_argument, "block_rows must be at least 1");
  check(stream_.get_schema(&stream_, &schema_));
}

std::optional<Values> Batches::next() {
  while (row_ == static_cast<std::size_t>(batch_->length)) {
    batch_ = std::make_shared<Owned<ArrowArray>>();
    row_ = 0;
    check(stream_.get_next(&stream_, batch_.get()));
    if (batch_->release == nullptr) return std::nullopt;
  }
  const std::size_t count = std::min(most_rows_, static_cast<std::size_t>(batch_->length) - row_);
  return Values(schema_, *batch_, std::exchange(row_, row_ + count), count, batch_);
}

void Batches::halve(std::size_t last_rows) {
  row_ -= last_rows;
  most_rows_ = last_rows / 2;
}

void Batches::check(int status) {
  if (status == 0) return;
  const char* message = stream_.get_last_error(&stream_);
  fail(ErrorCode::io, "the Arrow stream failed: {}",
       message != nullptr ? message : std::generic_category().message(status));
}

}  // namespace arrow

void export_arrow(Reader reader, ArrowArrayStream* out, ArrowExportOptions options) {
  using Stream = arrow::ExportedStream;
  *out = {.get_schema = [](ArrowArrayStream* self, ArrowSchema* schema) { return Stream::of(self).schema(schema); },
          .get_next = [](ArrowArrayStream* self, ArrowArray* array) { return Stream::of(self).next(array); },
          .get_last_error = [](ArrowArrayStream* self) { return Stream::of(self).last_error(); },
          .release =
              [](ArrowArrayStream* self) {
                delete &Stream::of(self);
                self->release = nullptr;
              },
          .private_data = new Stream(std::move(reader), std::move(options))};
}

Reader import_arrow(ArrowArrayStream* stream, ArrowImportOptions options) {
  return Reader(std::make_unique<arrow::ImportedStream>(stream, std::move(options)));
}

}  // namespace colwire
