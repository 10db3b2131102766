#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace colwire {

/// Keeps some bytes valid and unchanged for as long as a copy of it lives. The last may be destroyed on any thread.
using Owner = std::shared_ptr<const void>;

/// Whether a source can be read without waiting for bytes to arrive.
enum class Readiness {
  unknown,
  now,     ///< Once, as a pipe with bytes in it.
  always,  ///< As a file.
};

/// Where bytes come from. Implement it to read from anything. One thread at a time.
class Source {
 public:
  virtual ~Source() = default;

  /// The next bytes, valid until the next call. Blocks until there are some; empty at the end.
  virtual std::string_view read() = 0;

  /// As `read`, but the bytes may be put at the start of `room`, which saves the reader a copy. It is not empty.
  virtual std::string_view read_into(std::span<char> /*room*/) { return read(); }

  /// The owner of the bytes that were last read, if they have one. Columns then use them where they lie.
  virtual Owner owner() const { return nullptr; }

  /// Text is read ahead for other threads only while the source is ready, so that no block waits for later input.
  virtual Readiness readiness() const { return Readiness::unknown; }

  /// What error messages call this source.
  virtual std::string name() const { return {}; }
};

/// Where bytes go. Implement it to write to anything. One thread at a time.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Takes all of `bytes` or throws. It must not keep the view.
  virtual void write(std::string_view bytes) = 0;

  /// As `write` for each in turn. An encoder gives large values this way, from where they lie.
  virtual void write_pieces(std::span<const std::string_view> pieces) {
    for (const std::string_view piece : pieces) write(piece);
  }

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
#pragma GCC visibility pop
