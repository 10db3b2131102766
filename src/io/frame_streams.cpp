#include "io/frame_streams.hpp"

#include <colwire/error.hpp>

namespace colwire {
namespace {

class FrameSource final : public Source {
 public:
  FrameSource(std::unique_ptr<Source> source, const Limits& limits, FrameObserver observe)
      : source_(std::move(source)), frames_(limits), observe_(std::move(observe)) {}

  std::string_view read() override {
    try {
      while (true) {
        if (const std::optional<Frame> frame = frames_.next()) {
          if (observe_) observe_(*frame);
          return frame->data;
        }
        const std::string_view bytes = source_->read();
        if (bytes.empty()) break;
        frames_.feed(bytes);
      }
      frames_.finish();
      return {};
    } catch (const Error& error) {
      throw error.within({.source = name()});
    }
  }

  std::string name() const override { return source_->name(); }

 private:
  std::unique_ptr<Source> source_;
  FrameDecoder frames_;
  FrameObserver observe_;
};

class FrameSink final : public Sink {
 public:
  FrameSink(std::unique_ptr<Sink> sink, Compression method, int level)
      : sink_(std::move(sink)), frames_(*sink_, method, level) {}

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

std::unique_ptr<Source> from_frames(std::unique_ptr<Source> source, const Limits& limits, FrameObserver observe) {
  return std::make_unique<FrameSource>(std::move(source), limits, std::move(observe));
}

std::unique_ptr<Sink> to_frames(std::unique_ptr<Sink> sink, Compression method, int level) {
  return std::make_unique<FrameSink>(std::move(sink), method, level);
}

}  // namespace colwire
