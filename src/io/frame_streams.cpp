#include "io/frame_streams.hpp"

#include <colwire/error.hpp>
#include <colwire/io.hpp>

#include <algorithm>

#include "base/buffer.hpp"
#include "base/workers.hpp"
#include "compress/frame_reader.hpp"
#include "io/stream_codec.hpp"

namespace colwire {
namespace {

class LargeChunks final : public Source {
 public:
  LargeChunks(std::unique_ptr<Source> source, std::size_t bytes)
      : source_(std::move(source)), chunk_(Buffer::uninitialized(bytes)) {}

  std::string_view read() override { return source_->read_into(chunk_.as<char>()); }
  Owner owner() const override { return source_->owner(); }
  Readiness readiness() const override { return source_->readiness(); }
  std::string name() const override { return source_->name(); }

 private:
  std::unique_ptr<Source> source_;
  Buffer chunk_;
};

class FrameSource final : public Source {
 public:
  FrameSource(std::unique_ptr<Source> source, const Limits& limits, unsigned threads,
              std::function<void(const Frame&)> on_frame)
      : source_(in_chunks_for(threads, std::move(source))),
        frames_(limits, 0, threads),
        on_frame_(std::move(on_frame)) {}

  std::string_view read() override {
    try {
      while (true) {
        if (const std::optional<Frame> frame = frames_.next()) {
          if (on_frame_) on_frame_(*frame);
          return frame->data;
        }
        const std::string_view bytes = source_->read();
        if (bytes.empty()) break;
        frames_.feed(bytes, source_->owner());
      }
      frames_.finish();
      return {};
    } catch (const Error& error) {
      throw error.within({.source = name()});
    }
  }

  Owner owner() const override { return frames_.owner(); }
  Readiness readiness() const override { return readiness_through(*source_); }
  std::string name() const override { return source_->name(); }

 private:
  std::unique_ptr<Source> source_;
  FrameReader frames_;
  std::function<void(const Frame&)> on_frame_;
};

class FrameSink final : public Sink {
 public:
  FrameSink(std::unique_ptr<Sink> sink, Compression method, int level, unsigned threads)
      : sink_(std::move(sink)), frames_(*sink_, method, level, threads) {}

  void write(std::string_view bytes) override { frames_.write(bytes); }

  void flush() override {
    frames_.flush();
    sink_->flush();
  }

  void finish() override {
    frames_.finish();
    sink_->finish();
  }

 private:
  std::unique_ptr<Sink> sink_;
  FrameEncoder frames_;
};

}  // namespace

std::unique_ptr<Source> from_frames(std::unique_ptr<Source> source, const Limits& limits, unsigned threads,
                                    std::function<void(const Frame&)> on_frame) {
  return std::make_unique<FrameSource>(std::move(source), limits, threads, std::move(on_frame));
}

std::unique_ptr<Sink> to_frames(std::unique_ptr<Sink> sink, Compression method, int level, unsigned threads) {
  return std::make_unique<FrameSink>(std::move(sink), method, level, threads);
}

std::unique_ptr<Source> in_chunks_for(unsigned threads, std::unique_ptr<Source> source) {
  const std::size_t count = thread_count(threads);
  if (count == 1) return source;
  return std::make_unique<LargeChunks>(std::move(source), std::min<std::size_t>(4 * count, 32) << 20);
}

}  // namespace colwire
