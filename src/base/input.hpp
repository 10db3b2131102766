#pragma once

#include <algorithm>
#include <array>
#include <coroutine>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/task.hpp"

namespace colwire {

/// A byte stream that arrives in chunks, as a `Task` sees it. It holds no bytes of its own: a task consumes the
/// whole chunk before it waits, and goes on from that very byte when it is resumed.
class Input {
 public:
  /// `offset` is where in the stream the first chunk starts.
  explicit Input(std::uint64_t offset = 0) : end_offset_(offset) {}

  // For the owner of the task.

  /// Lends `chunk` until it is consumed, and with an owner for as long as columns use it.
  /// @pre `available()` is empty.
  void feed(std::string_view chunk, Owner owner = nullptr) {
    chunk_ = chunk;
    owner_ = std::move(owner);
    end_offset_ += chunk.size();
  }

  /// Lets go of the last chunk's memory, if that is consumed.
  void release_chunk() {
    if (!chunk_.empty()) return;
    owner_.reset();
    room_memory_.reset();
  }

  /// Runs the waiting task, if there is one and it has bytes to read.
  void resume() {
    if (waiter_ && !chunk_.empty()) std::exchange(waiter_, nullptr).resume();
  }

  /// Where the waiting task would copy the next bytes to, if it knows. Those fed from there stay in place.
  /// The task needs enough bytes to fill `room`, and may end before it has filled `wide_room`.
  std::span<char> room() const { return room_.first(std::min<std::uint64_t>(room_.size(), needed_)); }
  std::span<char> wide_room() const { return room_; }

  /// Hands back what was fed and not consumed.
  std::string_view take_unread() {
    end_offset_ -= chunk_.size();
    owner_.reset();
    return std::exchange(chunk_, {});
  }

  // For the task.

  /// What can be read without waiting. There is no padding after it.
  std::string_view available() const { return chunk_; }
  void advance(std::size_t bytes) { chunk_.remove_prefix(bytes); }

  /// Of the available bytes, or null.
  const Owner& owner() const { return owner_; }

  /// Consumes up to `most` of the available bytes.
  std::string_view take(std::uint64_t most) {
    const std::string_view taken = chunk_.substr(0, most);
    advance(taken.size());
    return taken;
  }

  /// How much of a `claimed` size to allocate before its bytes have come. It spares ordinary columns any regrowth.
  std::uint64_t worth_reserving(std::uint64_t claimed) const {
    return std::min(claimed, std::max<std::uint64_t>(std::uint64_t{1} << 20, chunk_.size()));
  }

  /// The offset of the next byte in the stream.
  std::uint64_t offset() const { return end_offset_ - chunk_.size(); }

  /// `co_await in.more()` returns once `available()` is not empty. Until then it offers `room`, of which the first
  /// `needed` bytes are sure to be read.
  auto more(std::span<char> room = {}, std::uint64_t needed = UINT64_MAX) {
    struct Awaiter {
      bool await_ready() const { return !input->chunk_.empty(); }
      void await_suspend(std::coroutine_handle<> task) const {
        input->waiter_ = task;
        input->room_ = room;
        input->needed_ = needed;
      }
      void await_resume() const { input->room_ = {}; }
      Input* input;
      std::span<char> room;
      std::uint64_t needed;
    };
    return Awaiter{this, room, needed};
  }

  /// For when the available bytes lie in the spare room of `memory`, which they then keep alive.
  void keep_room_of(SharedBuffer memory) { room_memory_ = std::move(memory); }

  template <typename T>
  Task<T> fixed() {
    std::array<char, sizeof(T)> bytes{};
    for (char& byte : bytes) {
      co_await more();
      byte = take(1).front();
    }
    co_return load<T>(bytes.data());
  }

  Task<std::uint64_t> varuint();

  /// A VarUInt length, then the bytes. `limit_name` is the member of `Limits` that `limit` came from.
  Task<std::string> string(std::uint64_t limit, std::string_view limit_name);

  /// Appends `count` values of `each` bytes. The buffer grows as bytes arrive, not as the count claims.
  Task<> read(Buffer& into, std::uint64_t count, std::uint64_t each = 1);

  /// As `read`, but the bytes stay where they lie if they can. For values that are never used as addresses.
  Task<SharedBuffer> borrow(std::uint64_t count, std::uint64_t each = 1);

  Task<> skip(std::uint64_t count, std::uint64_t each = 1);

 private:
  std::string_view chunk_;
  Owner owner_;
  std::span<char> room_;
  std::uint64_t needed_ = 0;
  SharedBuffer room_memory_;
  std::uint64_t end_offset_;
  std::coroutine_handle<> waiter_;
};

/// The result of a task whose `Input` was given all the bytes there are. `what` names the thing it reads.
template <typename T>
T complete(Task<T> task, std::string_view what) {
  if (!task.done()) fail(ErrorCode::truncated, "the bytes end inside {}", what);
  return task.result();
}

}  // namespace colwire
