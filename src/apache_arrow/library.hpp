#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <exception>
#include <memory>
#include <string>
#include <utility>

#include "formats/arrow_files/library.hpp"

// colwire's `ArrowLibrary`, by Apache Arrow's C++ libraries.

namespace colwire::apache {

using namespace formats;

std::unique_ptr<BatchReader> open_reader(std::shared_ptr<FileBytes> bytes, const ReadSettings& settings);
std::unique_ptr<BatchWriter> create_writer(std::shared_ptr<Sink> sink, ArrowSchema* schema,
                                           const WriteSettings& settings);
std::unique_ptr<ObjectStore> open_store(const std::string& url);

/// Sizes Arrow's pool of threads, and returns whether to use it.
bool use_threads(unsigned threads);

/// Throws an `ArrowFailure` unless all is well. `usual` is its code if the status tells no other.
void check(const arrow::Status& status, ErrorCode usual);

template <typename Value>
Value check(arrow::Result<Value> result, ErrorCode usual) {
  check(result.status(), usual);
  return std::move(result).ValueUnsafe();
}

/// For our code when Arrow calls it, and for Parquet's, which throws.
template <typename Call>
auto without_throwing(Call&& call) -> decltype(call()) try {
  return call();
} catch (const std::bad_alloc&) {
  return arrow::Status::OutOfMemory("out of memory");
} catch (const std::exception& thrown) {
  return arrow::Status::IOError(thrown.what());
}

}  // namespace colwire::apache
