#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>
#include <parquet/size_statistics.h>

#include <functional>
#include <map>
#include <mutex>

#include "apache_arrow/library.hpp"

namespace colwire::apache {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

template <typename Outcome>
auto intact(Outcome&& outcome) {
  return check(std::forward<Outcome>(outcome), ErrorCode::corrupt);
}

/// Refuses a buffer of a size that a file merely claims.
class BoundedPool final : public arrow::ProxyMemoryPool {
 public:
  /// Batches may outlive everything else, so a pool is never destroyed.
  static BoundedPool* of(std::uint64_t most_bytes) {
    static std::mutex mutex;
    static auto& pools = *new std::map<std::uint64_t, BoundedPool>;
    const std::scoped_lock lock(mutex);
    return &pools.try_emplace(most_bytes, most_bytes).first->second;
  }

  explicit BoundedPool(std::uint64_t most_bytes)
      : ProxyMemoryPool(arrow::default_memory_pool()), most_bytes_(most_bytes) {}

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    ARROW_RETURN_NOT_OK(admit(size));
    return ProxyMemoryPool::Allocate(size, alignment, out);
  }

  arrow::Status Reallocate(std::int64_t old_size, std::int64_t size, std::int64_t alignment,
                           std::uint8_t** bytes) override {
    ARROW_RETURN_NOT_OK(admit(size));
    return ProxyMemoryPool::Reallocate(old_size, size, alignment, bytes);
  }

 private:
  arrow::Status admit(std::int64_t size) const {
    if (static_cast<std::uint64_t>(size) <= most_bytes_) return {};
    return arrow::Status::OutOfMemory("a buffer of ", size, " bytes exceeds the limit max_block_bytes = ", most_bytes_);
  }

  std::uint64_t most_bytes_;
};

class InputFile final : public arrow::io::RandomAccessFile {
 public:
  InputFile(std::shared_ptr<FileBytes> bytes, arrow::MemoryPool* pool) : bytes_(std::move(bytes)), pool_(pool) {}

  using RandomAccessFile::ReadAt;

  arrow::Result<std::int64_t> ReadAt(std::int64_t offset, std::int64_t size, void* out) override {
    if (offset < 0 || size < 0) return arrow::Status::Invalid("a place or a length in the file is negative");
    return without_throwing([&]() -> arrow::Result<std::int64_t> {
      return bytes_->read(offset, {static_cast<char*>(out), static_cast<std::size_t>(size)});
    });
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t offset, std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr buffer, arrow::AllocateResizableBuffer(size, pool_));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t filled, ReadAt(offset, size, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(filled));
    return buffer;
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const std::int64_t filled, ReadAt(place_, size, out));
    place_ += filled;
    return filled;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, ReadAt(place_, size));
    place_ += buffer->size();
    return buffer;
  }

  arrow::Status Seek(std::int64_t place) override {
    place_ = place;
    return {};
  }

  arrow::Result<std::int64_t> Tell() const override { return place_; }
  arrow::Result<std::int64_t> GetSize() override { return bytes_->size(); }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  std::shared_ptr<FileBytes> bytes_;
  arrow::MemoryPool* pool_;
  std::int64_t place_ = 0;
};

/// The C interface does not tell how long a buffer is, so that must be checked here. colwire checks the contents.
class CheckedBatches final : public arrow::RecordBatchReader {
 public:
  using Next = std::function<arrow::Result<Batch>()>;

  CheckedBatches(std::shared_ptr<FileBytes> bytes, std::shared_ptr<arrow::Schema> schema, Next next,
                 bool checks_contents)
      : bytes_(std::move(bytes)),
        schema_(std::move(schema)),
        next_(std::move(next)),
        checks_contents_(checks_contents) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(Batch* batch) override try {
    *batch = intact(without_throwing(next_));
    if (*batch) intact(checks_contents_ ? (*batch)->ValidateFull() : (*batch)->Validate());
    return {};
  } catch (const ArrowFailure& failure) {
    bytes_->note(std::current_exception());
    return arrow::Status::IOError(failure.what());
  }

 private:
  std::shared_ptr<FileBytes> bytes_;
  std::shared_ptr<arrow::Schema> schema_;
  Next next_;
  bool checks_contents_;
};

class AnyReader : public BatchReader {
 protected:
  AnyReader(std::shared_ptr<FileBytes> bytes, const ReadSettings& settings)
      : bytes_(std::move(bytes)),
        pool_(BoundedPool::of(settings.most_bytes)),
        file_(std::make_shared<InputFile>(bytes_, pool_)),
        uses_threads_(use_threads(settings.threads)) {}

  void give(std::shared_ptr<arrow::Schema> schema, CheckedBatches::Next next, ArrowArrayStream* out) const {
    const auto batches =
        std::make_shared<CheckedBatches>(bytes_, std::move(schema), std::move(next), selection_.checks_contents);
    intact(arrow::ExportRecordBatchReader(batches, out));
  }

  arrow::ipc::IpcReadOptions ipc_options() const {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = pool_;
    options.use_threads = uses_threads_;
    return options;
  }

  std::shared_ptr<FileBytes> bytes_;
  arrow::MemoryPool* pool_;
  std::shared_ptr<InputFile> file_;
  bool uses_threads_;
  Selection selection_;
};

std::uint64_t unencoded_bytes(const parquet::RowGroupMetaData& group) {
  std::uint64_t strings = 0;
  for (int leaf = 0; leaf < group.num_columns(); ++leaf) {
    const auto sizes = group.ColumnChunk(leaf)->size_statistics();
    if (sizes) strings += static_cast<std::uint64_t>(sizes->unencoded_byte_array_data_bytes.value_or(0));
  }
  return std::max(strings, static_cast<std::uint64_t>(group.total_byte_size()));
}

class ParquetReader final : public AnyReader {
 public:
  ParquetReader(std::shared_ptr<FileBytes> bytes, const ReadSettings& settings)
      : AnyReader(std::move(bytes), settings),
        properties_(pool_),
        int96_unit_(settings.int96_as_microseconds ? arrow::TimeUnit::MICRO : arrow::TimeUnit::NANO) {
    properties_.enable_buffered_stream();
    properties_.set_buffer_size(static_cast<std::int64_t>(std::min(settings.buffer_bytes, settings.most_bytes / 2)));
    properties_.set_page_checksum_verification(true);
    open({}, nullptr);
  }

  void schema(ArrowSchema* out) override {
    std::shared_ptr<arrow::Schema> schema;
    intact(reader_->GetSchema(&schema));
    intact(arrow::ExportSchema(*schema, out));
  }

  std::vector<RowGroup> row_groups() override {
    std::vector<RowGroup> groups;
    intact(without_throwing([&] {
      for (int i = 0; i < reader_->num_row_groups(); ++i) {
        const auto group = reader_->parquet_reader()->metadata()->RowGroup(i);
        groups.push_back({std::uint64_t(group->num_rows()), unencoded_bytes(*group)});
      }
      return arrow::Status();
    }));
    return groups;
  }

  std::vector<int> int96_leaves() override {
    const parquet::SchemaDescriptor& schema = *reader_->parquet_reader()->metadata()->schema();
    std::vector<int> leaves;
    for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
      if (schema.Column(leaf)->physical_type() == parquet::Type::INT96) leaves.push_back(leaf);
    }
    return leaves;
  }

  void select(const Selection& selection) override {
    selection_ = selection;
    open(selection.dictionaries, reader_->parquet_reader()->metadata());
  }

  void read(int group, std::size_t batch_rows, ArrowArrayStream* out) override {
    reader_->set_batch_size(static_cast<std::int64_t>(batch_rows));
    const std::vector<int> groups(group < 0 ? 0 : 1, group);
    const std::shared_ptr batches =
        intact(without_throwing([&] { return reader_->GetRecordBatchReader(groups, selection_.leaves); }));
    give(
        batches->schema(), [batches] { return batches->Next(); }, out);
  }

 private:
  void open(const std::vector<int>& dictionaries, std::shared_ptr<parquet::FileMetaData> metadata) {
    parquet::ArrowReaderProperties mapping(uses_threads_);
    mapping.set_pre_buffer(false);  // It would hold a whole row group.
    mapping.set_arrow_extensions_enabled(true);
    mapping.set_coerce_int96_timestamp_unit(int96_unit_);
    for (const int leaf : dictionaries) mapping.set_read_dictionary(leaf, true);
    parquet::arrow::FileReaderBuilder builder;
    intact(builder.Open(file_, properties_, std::move(metadata)));
    reader_ = intact(without_throwing([&] { return builder.memory_pool(pool_)->properties(mapping)->Build(); }));
  }

  parquet::ReaderProperties properties_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  arrow::TimeUnit::type int96_unit_;
};

class IpcFileReader final : public AnyReader {
 public:
  IpcFileReader(std::shared_ptr<FileBytes> bytes, const ReadSettings& settings)
      : AnyReader(std::move(bytes), settings) {
    open({});
  }

  void schema(ArrowSchema* out) override { intact(arrow::ExportSchema(*reader_->schema(), out)); }
  std::vector<RowGroup> row_groups() override { return {}; }
  void select(const Selection& selection) override {
    selection_ = selection;
    open(selection.fields);
  }

  void read(int /*group*/, std::size_t /*batch_rows*/, ArrowArrayStream* out) override {
    const auto next = [reader = reader_, index = 0]() mutable {
      return index < reader->num_record_batches() ? reader->ReadRecordBatch(index++) : Batch();
    };
    give(reader_->schema(), next, out);
  }

 private:
  void open(std::vector<int> fields) {
    arrow::ipc::IpcReadOptions options = ipc_options();
    options.included_fields = std::move(fields);
    reader_ = intact(arrow::ipc::RecordBatchFileReader::Open(file_, options));
  }

  std::shared_ptr<arrow::ipc::RecordBatchFileReader> reader_;
};

class IpcStreamReader final : public AnyReader {
 public:
  IpcStreamReader(std::shared_ptr<FileBytes> bytes, const ReadSettings& settings)
      : AnyReader(std::move(bytes), settings),
        reader_(intact(arrow::ipc::RecordBatchStreamReader::Open(file_, ipc_options()))) {}

  void schema(ArrowSchema* out) override { intact(arrow::ExportSchema(*reader_->schema(), out)); }
  std::vector<RowGroup> row_groups() override { return {}; }
  void select(const Selection& selection) override { selection_ = selection; }

  void read(int /*group*/, std::size_t /*batch_rows*/, ArrowArrayStream* out) override {
    arrow::FieldVector chosen;
    for (const int field : selection_.fields) chosen.push_back(reader_->schema()->field(field));
    const auto next = [reader = reader_, fields = selection_.fields]() -> arrow::Result<Batch> {
      ARROW_ASSIGN_OR_RAISE(const Batch batch, reader->Next());
      return batch ? batch->SelectColumns(fields) : batch;
    };
    give(arrow::schema(std::move(chosen), reader_->schema()->metadata()), next, out);
  }

 private:
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> reader_;
};

}  // namespace

std::unique_ptr<BatchReader> open_reader(std::shared_ptr<FileBytes> bytes, const ReadSettings& settings) {
  if (settings.container == Container::parquet) return std::make_unique<ParquetReader>(std::move(bytes), settings);
  if (settings.container == Container::file) return std::make_unique<IpcFileReader>(std::move(bytes), settings);
  return std::make_unique<IpcStreamReader>(std::move(bytes), settings);
}

}  // namespace colwire::apache
