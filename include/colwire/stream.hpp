#pragma once

#include <span>
#include <string>
#include <string_view>

namespace colwire {

/// Where bytes come from. Implement it to read from anything. One thread at a time.
class Source {
 public:
  virtual ~Source() = default;

  /// The next bytes, valid until the next call. Blocks until there are some; empty at the end.
  virtual std::string_view read() = 0;

  /// As `read`, but the bytes may be put at the start of `room`, which saves the reader a copy. It is not empty.
  virtual std::string_view read_into(std::span<char> /*room*/) { return read(); }

  /// What error messages call this source.
  virtual std::string name() const { return {}; }
};

/// Where bytes go. Implement it to write to anything. One thread at a time.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Takes all of `bytes` or throws. It must not keep the view.
  virtual void write(std::string_view bytes) = 0;

  /// Passes on whatever is held back.
  virtual void flush() {}

  /// Marks the output complete. A sink that is destroyed without it may discard what it took.
  virtual void finish() { flush(); }
};

/// Appends to a string, which must outlive it.
class StringSink final : public Sink {
 public:
  explicit StringSink(std::string& target) : target_(&target) {}
  void write(std::string_view bytes) override { target_->append(bytes); }

 private:
  std::string* target_;
};

}  // namespace colwire
