#pragma once

#include <colwire/column.hpp>
#include <colwire/native.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/input.hpp"
#include "base/output.hpp"
#include "native/revision.hpp"
#include "native/wire_type.hpp"

// A column is written in two phases: the state prefixes of its whole type tree, then all of its data. Each family of
// types has a reader and a writer for both, in a file of its own.

namespace colwire::native {

/// What the readers of one stream share.
struct ReadContext {
  Limits limits;
  bool string_offsets;
  TypeReader types;
  ServerVersion server;

  /// Whether anything has been read whose layout depends on `server`.
  bool met_variant = false;

  /// The column being read, as `doc.user.id`. A failure leaves it as it is, for the message.
  std::string path{};

  /// While a reader is made: inside how many pairs of brackets its values would stand in text.
  std::uint64_t depth = 0;

  /// Returns what to pass to `leave`.
  std::size_t enter(std::string_view part) {
    const std::size_t outer = path.size();
    path.append(1, '.').append(part);
    return outer;
  }
  void leave(std::size_t outer) { path.resize(outer); }
};

/// Sets the context's `depth` for the readers that are made while this lives.
class AtDepth {
 public:
  AtDepth(ReadContext& context, std::uint64_t depth)
      : context_(&context), outer_(std::exchange(context.depth, depth)) {}
  AtDepth(const AtDepth&) = delete;
  AtDepth& operator=(const AtDepth&) = delete;
  ~AtDepth() { context_->depth = outer_; }

 private:
  ReadContext* context_;
  std::uint64_t outer_;
};

/// Reads one column of each block: `read_prefix`, then `read_data` or `skip_data`.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;

  virtual Task<> read_prefix(Input& /*in*/) { co_return; }
  virtual Task<Column> read_data(Input& in, std::uint64_t rows) = 0;

  /// Checks only what it needs to find the end.
  virtual Task<> skip_data(Input& in, std::uint64_t rows) { co_await read_data(in, rows); }
};

struct WriteContext {
  bool string_offsets;
  bool binary_types;
  DynamicLayout dynamic_layout;  // Never `by_revision`.
  bool json_as_string;
  std::string_view timezone;
  ServerVersion server;

  /// The first number of V1, for a Dynamic or JSON `type` that lists `count` types or paths and allows `most`.
  std::uint64_t v1_limit(const Type& type, std::uint64_t count, std::uint64_t most, bool has_shared) const;
};

/// Writes the one column that it was made for. Whatever can fail on the column's account fails in the constructor.
/// It lends its bytes to the output, which is to be drained while it lives.
class ColumnWriter {
 public:
  virtual ~ColumnWriter() = default;

  virtual void write_prefix(Output& /*out*/) const {}
  virtual void write_data(Output& out) const = 0;
};

using ReaderPtr = std::unique_ptr<ColumnReader>;
using WriterPtr = std::unique_ptr<ColumnWriter>;

/// For the default serialization. `context` must outlive the result.
ReaderPtr make_reader(const Type& type, ReadContext& context);
WriterPtr make_writer(const Column& column, const WriteContext& context);

}  // namespace colwire::native
