#include "apache_arrow/library.hpp"

#include <arrow/util/thread_pool.h>

namespace colwire::apache {
namespace {

class Library final : public ArrowLibrary {
 public:
  std::unique_ptr<BatchReader> open(std::shared_ptr<FileBytes> bytes, const ReadSettings& settings) override {
    return open_reader(std::move(bytes), settings);
  }

  std::unique_ptr<BatchWriter> create(std::shared_ptr<Sink> sink, ArrowSchema* schema,
                                      const WriteSettings& settings) override {
    return create_writer(std::move(sink), schema, settings);
  }

  std::unique_ptr<ObjectStore> store(const std::string& url) override { return open_store(url); }
};

}  // namespace

bool use_threads(unsigned threads) {
  if (threads > 1) check(arrow::SetCpuThreadPoolCapacity(static_cast<int>(threads)), ErrorCode::io);
  return threads > 1;
}

void check(const arrow::Status& status, ErrorCode usual) {
  if (status.ok()) return;
  const bool is_too_large = status.IsOutOfMemory() || status.IsCapacityError();
  const ErrorCode otherwise = status.IsNotImplemented() ? ErrorCode::unsupported : usual;
  throw ArrowFailure(is_too_large ? ErrorCode::limit_exceeded : otherwise, status.message());
}

}  // namespace colwire::apache

colwire::formats::ArrowLibrary* colwire_arrow_library() {
  static colwire::apache::Library library;
  return &library;
}
