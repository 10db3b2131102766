#include "adbc/streams.hpp"

#include <cerrno>
#include <utility>

#include "adbc/status.hpp"

namespace colwire::adbc {
namespace {

int errno_of(AdbcStatusCode status) {
  switch (status) {
    case ADBC_STATUS_OK: return 0;
    case ADBC_STATUS_CANCELLED: return ECANCELED;
    case ADBC_STATUS_TIMEOUT: return ETIMEDOUT;
    case ADBC_STATUS_NOT_IMPLEMENTED: return ENOTSUP;
    case ADBC_STATUS_INVALID_ARGUMENT:
    case ADBC_STATUS_INVALID_DATA: return EINVAL;
    default: return EIO;
  }
}

struct OwnedError : AdbcError {
  OwnedError() : AdbcError{} {}
  OwnedError(const OwnedError&) = delete;
  OwnedError& operator=(const OwnedError&) = delete;
  ~OwnedError() {
    if (release != nullptr) release(this);
  }
};

/// Its first error is final.
class Stream {
 public:
  virtual ~Stream() = default;

  static Stream& of(ArrowArrayStream* stream) { return *static_cast<Stream*>(stream->private_data); }

  static void export_to(ArrowArrayStream* out, std::unique_ptr<Stream> stream) {
    *out = {.get_schema = [](ArrowArrayStream* self,
                             ArrowSchema* schema) { return of(self).attempt([&] { of(self).schema(schema); }); },
            .get_next = [](ArrowArrayStream* self,
                           ArrowArray* batch) { return of(self).attempt([&] { of(self).next(&(*batch = {})); }); },
            .get_last_error = [](ArrowArrayStream* self) -> const char* { return of(self).last_.message; },
            .release = release,
            .private_data = stream.release()};
  }

  static void release(ArrowArrayStream* self) {
    delete &of(self);
    self->release = nullptr;
  }

  /// It is made anew each time, since Python's driver manager releases it.
  const AdbcError* error(AdbcStatusCode* status) {
    if (thrown_) report(thrown_, &lent_);
    if (status != nullptr) *status = status_;
    return &lent_;
  }

 private:
  virtual void schema(ArrowSchema* out) = 0;
  virtual void next(ArrowArray* out) = 0;

  template <typename Step>
  int attempt(Step&& step) {
    try {
      if (!thrown_) step();
    } catch (const std::exception&) {
      thrown_ = std::current_exception();
      status_ = report(thrown_, &last_);
    }
    return errno_of(status_);
  }

  std::exception_ptr thrown_;
  AdbcStatusCode status_ = ADBC_STATUS_OK;
  OwnedError last_;
  OwnedError lent_;
};

class RowStream final : public Stream {
 public:
  RowStream(std::shared_ptr<Operation> operation, Schema schema, ArrowExportOptions mapping)
      : operation_(std::move(operation)), schema_(std::move(schema)), mapping_(std::move(mapping)) {}

 private:
  void schema(ArrowSchema* out) override { export_arrow(schema_, out, mapping_); }

  void next(ArrowArray* out) override {
    if (!operation_) return;
    try {
      if (const std::optional<Block> block = operation_->next()) return export_arrow(*block, out, mapping_);
    } catch (const std::exception&) {
      operation_.reset();  // Or a value that Arrow cannot hold would leave the query running.
      throw;
    }
    operation_.reset();
  }

  std::shared_ptr<Operation> operation_;  // Until the end, after which there is nothing to cancel.
  Schema schema_;
  ArrowExportOptions mapping_;
};

class NodeStream final : public Stream {
 public:
  explicit NodeStream(arrow::Node batch) : batch_(std::move(batch)) {}

 private:
  void schema(ArrowSchema* out) override { arrow::fill(batch_, out); }
  void next(ArrowArray* out) override {
    if (!std::exchange(has_ended_, true)) arrow::fill(batch_, out);
  }

  arrow::Node batch_;
  bool has_ended_ = false;
};

class BoundStream final : public Stream {
 public:
  BoundStream(ArrowSchema* schema, ArrowArray* batch) {
    static_cast<ArrowSchema&>(schema_) = std::exchange(*schema, {});
    static_cast<ArrowArray&>(batch_) = std::exchange(*batch, {});
  }

 private:
  void schema(ArrowSchema* out) override { *out = std::exchange<ArrowSchema>(schema_, {}); }
  void next(ArrowArray* out) override { *out = std::exchange<ArrowArray>(batch_, {}); }

  arrow::Owned<ArrowSchema> schema_;
  arrow::Owned<ArrowArray> batch_;
};

}  // namespace

void export_rows(std::shared_ptr<Operation> operation, const Schema& schema, const ArrowExportOptions& mapping,
                 ArrowArrayStream* out) {
  Stream::export_to(out, std::make_unique<RowStream>(std::move(operation), schema, mapping));
}

void export_batch(arrow::Node batch, ArrowArrayStream* out) {
  Stream::export_to(out, std::make_unique<NodeStream>(std::move(batch)));
}

void export_batch(ArrowSchema* schema, ArrowArray* batch, ArrowArrayStream* out) {
  Stream::export_to(out, std::make_unique<BoundStream>(schema, batch));
}

const AdbcError* error_of_stream(ArrowArrayStream* stream, AdbcStatusCode* status) {
  return stream != nullptr && stream->release == Stream::release ? Stream::of(stream).error(status) : nullptr;
}

}  // namespace colwire::adbc
