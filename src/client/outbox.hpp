#pragma once

#include <colwire/stream.hpp>

#include <functional>
#include <utility>

#include "base/buffer.hpp"

namespace colwire::client {

/// A sink that never waits. Bytes go to the connection from where they lie, and only what that has no room for is kept.
class Outbox final : public Sink {
 public:
  /// `offer` returns how many of the bytes the connection has taken.
  explicit Outbox(std::function<std::size_t(std::string_view)> offer) : offer_(std::move(offer)) {}

  void write(std::string_view bytes) override {
    send();
    if (empty()) bytes.remove_prefix(give(bytes));
    kept_.append(bytes);
  }

  bool empty() const { return kept_.empty(); }

  /// Gives the connection what it will take. True if that was anything.
  bool send() {
    const std::size_t taken = give(kept_.view().substr(sent_));
    sent_ += taken;
    if (sent_ == kept_.size()) clear();
    return taken != 0;
  }

  void clear() {
    kept_ = {};
    sent_ = 0;
  }

 private:
  std::size_t give(std::string_view bytes) const {
    std::size_t given = 0;
    for (std::size_t taken = 1; taken != 0 && given < bytes.size(); given += taken) taken = offer_(bytes.substr(given));
    return given;
  }

  std::function<std::size_t(std::string_view)> offer_;
  Buffer kept_;
  std::size_t sent_ = 0;
};

}  // namespace colwire::client
