// The detached kind: a size, then compression frames that hold the column's prefix and data.

#include <colwire/compression.hpp>

#include "native/kinds.hpp"

namespace colwire::native {
namespace {

class DetachedReader final : public ColumnReader {
 public:
  DetachedReader(ReaderPtr inner, const Limits& limits) : inner_(std::move(inner)), limits_(limits) {}

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    const std::uint64_t size = co_await in.varuint();
    const std::uint64_t start = in.offset();
    Buffer blob;
    co_await in.read(blob, size);
    try {
      co_return unpack(blob.view(), rows);
    } catch (const Error& error) {
      // The blob is whole, so running out of it is no cut in the stream.
      const ErrorCode code = error.code() == ErrorCode::truncated ? ErrorCode::corrupt : error.code();
      throw rewrapped(error, code, "inside a detached column: " + error.reason(), {.offset = start});
    }
  }

  Task<> skip_data(Input& in, std::uint64_t /*rows*/) override {
    const std::uint64_t size = co_await in.varuint();
    co_await in.skip(size);
  }

 private:
  Column unpack(std::string_view blob, std::uint64_t rows) {
    FrameDecoder frames(limits_);
    frames.feed(blob);
    Input plain;
    Task<Column> task = read_inner(plain, rows);
    while (const std::optional<Frame> frame = frames.next()) {
      plain.feed(frame->data);
      plain.resume();
      if (plain.available().empty()) continue;
      task.result();  // Throws if that is why it stopped.
      fail(ErrorCode::corrupt, "bytes are left after its last value");
    }
    frames.finish();
    return complete(std::move(task), "its values");
  }

  Task<Column> read_inner(Input& plain, std::uint64_t rows) {
    co_await inner_->read_prefix(plain);
    co_return co_await inner_->read_data(plain, rows);
  }

  ReaderPtr inner_;
  Limits limits_;
};

class DetachedWriter final : public ColumnWriter {
 public:
  explicit DetachedWriter(const ColumnWriter& inner) {
    StringSink sink(blob_);
    FrameEncoder frames(sink, Compression::lz4);
    Output out(frames);
    inner.write_prefix(out);
    inner.write_data(out);
    out.drain();
    frames.finish();
  }

  void write_data(Output& out) const override { out.string(blob_); }

 private:
  std::string blob_;
};

}  // namespace

ReaderPtr detached_reader(ReaderPtr inner, const Limits& limits) {
  return std::make_unique<DetachedReader>(std::move(inner), limits);
}

WriterPtr detached_writer(const ColumnWriter& inner) { return std::make_unique<DetachedWriter>(inner); }

}  // namespace colwire::native
