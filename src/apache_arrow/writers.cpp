#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>
#include <parquet/properties.h>

#include "apache_arrow/library.hpp"

namespace colwire::apache {
namespace {

template <typename Outcome>
auto written(Outcome&& outcome) {
  return check(std::forward<Outcome>(outcome), ErrorCode::unsupported);
}

class OutputFile final : public arrow::io::OutputStream {
 public:
  explicit OutputFile(std::shared_ptr<Sink> sink) : sink_(std::move(sink)) {}

  using OutputStream::Write;

  arrow::Status Write(const void* bytes, std::int64_t size) override {
    return without_throwing([&] {
      sink_->write({static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
      place_ += size;
      return arrow::Status();
    });
  }

  arrow::Result<std::int64_t> Tell() const override { return place_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  std::shared_ptr<Sink> sink_;
  std::int64_t place_ = 0;
};

class ParquetWriter final : public BatchWriter {
 public:
  ParquetWriter(std::shared_ptr<OutputFile> file, std::shared_ptr<arrow::Schema> schema, const WriteSettings& settings)
      : schema_(std::move(schema)) {
    parquet::WriterProperties::Builder layout;
    layout.max_row_group_length(INT64_MAX)->enable_page_checksum();
    if (settings.compression == Compression::lz4) layout.compression(arrow::Compression::LZ4);
    if (settings.compression == Compression::zstd) {
      layout.compression(arrow::Compression::ZSTD)->compression_level(settings.zstd_level);
    }
    parquet::ArrowWriterProperties::Builder mapping;
    mapping.store_schema()->set_use_threads(use_threads(settings.threads));
    writer_ = written(without_throwing([&] {
      return parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), file, layout.build(),
                                              mapping.build());
    }));
  }

  void write(ArrowArray* batch) override {
    const auto rows = written(arrow::ImportRecordBatch(batch, schema_));
    if (std::exchange(needs_group_, false)) written(writer_->NewBufferedRowGroup());
    written(without_throwing([&] { return writer_->WriteRecordBatch(*rows); }));
  }

  void end_group() override { needs_group_ = true; }
  void finish() override { written(writer_->Close()); }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  bool needs_group_ = true;
};

class IpcWriter final : public BatchWriter {
 public:
  IpcWriter(const std::shared_ptr<OutputFile>& file, std::shared_ptr<arrow::Schema> schema,
            const WriteSettings& settings)
      : schema_(std::move(schema)) {
    arrow::ipc::IpcWriteOptions options;
    options.use_threads = use_threads(settings.threads);
    if (settings.compression == Compression::lz4) {
      options.codec = written(arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME));
    } else if (settings.compression == Compression::zstd) {
      options.codec = written(arrow::util::Codec::Create(arrow::Compression::ZSTD, settings.zstd_level));
    }
    writer_ = written(settings.container == Container::file ? arrow::ipc::MakeFileWriter(file, schema_, options)
                                                            : arrow::ipc::MakeStreamWriter(file, schema_, options));
  }

  void write(ArrowArray* batch) override {
    written(writer_->WriteRecordBatch(*written(arrow::ImportRecordBatch(batch, schema_))));
  }

  void end_group() override {}
  void finish() override { written(writer_->Close()); }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
};

}  // namespace

std::unique_ptr<BatchWriter> create_writer(std::shared_ptr<Sink> sink, ArrowSchema* schema,
                                           const WriteSettings& settings) {
  auto file = std::make_shared<OutputFile>(std::move(sink));
  auto fields = written(arrow::ImportSchema(schema));
  if (settings.container != Container::parquet) return std::make_unique<IpcWriter>(file, std::move(fields), settings);
  return std::make_unique<ParquetWriter>(std::move(file), std::move(fields), settings);
}

}  // namespace colwire::apache
