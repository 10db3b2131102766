#pragma once

#include <colwire/stream.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace colwire::python {

/// Keeps what a first reader takes from a source, so that a second can start again, even from a pipe.
class Recording {
 public:
  explicit Recording(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  /// The source for the first reader, and after `rewind` for the second.
  static std::unique_ptr<Source> source_of(std::shared_ptr<Recording> recording) {
    struct Shared final : Source {
      explicit Shared(std::shared_ptr<Recording> shared) : recording(std::move(shared)) {}
      std::string_view read() override { return recording->read(); }
      std::string_view read_into(std::span<char> room) override {
        return recording->is_passing_on() ? recording->read_source(room) : read();
      }
      Readiness readiness() const override { return recording->source_->readiness(); }
      std::string name() const override { return recording->source_->name(); }

      std::shared_ptr<Recording> recording;
    };
    return std::make_unique<Shared>(std::move(recording));
  }

  /// Leaves the rest to the first reader, and frees what was kept.
  void stop() {
    stage_ = Stage::passing;
    std::string().swap(earlier_);
    latest_ = {};
  }

  /// @pre The first reader is gone, and `stop` was not called.
  void rewind() { stage_ = Stage::rewound; }

 private:
  enum class Stage { recording, rewound, passing };

  bool is_passing_on() const { return stage_ == Stage::passing && earlier_.empty() && latest_.empty(); }

  std::string_view read() {
    if (stage_ == Stage::rewound) {
      stage_ = Stage::passing;
      if (!earlier_.empty()) return earlier_;
    }
    if (stage_ == Stage::recording) {
      earlier_ += std::exchange(latest_, {});
      return latest_ = read_source();
    }
    std::string().swap(earlier_);
    return latest_.empty() ? read_source() : std::exchange(latest_, {});
  }

  /// A terminal would wait for more if it were read past its end.
  std::string_view read_source(std::span<char> room = {}) {
    const std::string_view bytes = ended_         ? std::string_view()
                                   : room.empty() ? source_->read()
                                                  : source_->read_into(room);
    ended_ = bytes.empty();
    return bytes;
  }

  std::unique_ptr<Source> source_;
  Stage stage_ = Stage::recording;
  bool ended_ = false;
  std::string earlier_;
  std::string_view latest_;  // Not copied until the next read: it may be all of a large `bytes`.
};

}  // namespace colwire::python
