#include "states/walker.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"

namespace colwire::states {
namespace {

using Op = Part::Op;

const Shape& chosen(const std::vector<Case>& cases, std::uint64_t number) {
  std::string expected;
  for (const Case& one : cases) {
    if (number >= one.first && number <= one.last) return one.shape;
  }
  for (const Case& one : cases) {
    if (&one != cases.data()) expected += &one == &cases.back() ? " or " : ", ";
    expected += one.first == one.last ? std::to_string(one.first) : fmt::format("{} to {}", one.first, one.last);
  }
  fail(ErrorCode::corrupt, "expected {} in an aggregate state, found {}", expected, number);
}

}  // namespace

Walker::Stop Walker::walk(std::string_view& bytes) {
  if (stack_.empty()) enter(shape_, nullptr, 1);
  for (;;) {
    const std::uint64_t skipped = std::min<std::uint64_t>(to_skip_, bytes.size());
    bytes.remove_prefix(skipped);
    to_skip_ -= skipped;
    if (to_skip_ != 0) return Stop::needs_bytes;

    Frame& frame = stack_.back();
    if (frame.next != frame.end) {
      const Part& part = *frame.next++;
      if (!take(part, bytes)) {
        stack_.back().next = &part;
        return Stop::needs_bytes;
      }
      if (stops_at_marks_ && part.op == Op::mark) return Stop::at_mark;
    } else if (starts_another_round(frame)) {
      frame.next = frame.parent->body.data();
    } else {
      const Part* parent = frame.parent;
      stack_.pop_back();
      if (parent == nullptr) return Stop::at_end;
      if (stops_at_marks_ && parent->op == Op::mark) return Stop::after_mark;
    }
  }
}

void Walker::enter(const Shape& shape, const Part* parent, std::uint64_t rounds) {
  if (rounds != 0) stack_.push_back({shape.data(), shape.data() + shape.size(), parent, rounds});
}

bool Walker::starts_another_round(Frame& frame) const {
  if (frame.parent != nullptr && frame.parent->op == Op::repeat_until) return number_ != frame.parent->size;
  return --frame.rounds_left != 0;
}

/// False if the bytes end inside a number.
bool Walker::take(const Part& part, std::string_view& bytes) {
  switch (part.op) {
    case Op::skip: to_skip_ = part.size; break;
    case Op::skip_items:
      if (__builtin_mul_overflow(number_, part.size, &to_skip_)) {
        fail(ErrorCode::corrupt, "an aggregate state cannot hold {} items of {} bytes", number_, part.size);
      }
      break;
    case Op::skip_string: return read(0, bytes, to_skip_);
    case Op::read: return read(part.size, bytes, number_);
    case Op::read_smaller: {
      std::uint64_t other = 0;
      if (!read(part.size, bytes, other)) return false;
      number_ = std::min(number_, other);
      break;
    }
    case Op::repeat: enter(part.body, &part, number_); break;
    case Op::repeat_fixed: enter(part.body, &part, part.size); break;
    case Op::repeat_until:
    case Op::mark: enter(part.body, &part, 1); break;
    case Op::choose: enter(chosen(part.cases, number_), &part, 1); break;
  }
  return true;
}

/// Sets `value` only once the number is whole.
bool Walker::read(std::uint64_t size, std::string_view& bytes, std::uint64_t& value) {
  while (!bytes.empty()) {
    const char byte = bytes.front();
    bytes.remove_prefix(1);
    if (size == 0) {
      if (!varuint_.push(byte)) continue;
      value = std::exchange(varuint_, {}).value();
    } else {
      fixed_ |= std::uint64_t{static_cast<std::uint8_t>(byte)} << (8 * fixed_bytes_);
      if (++fixed_bytes_ < size) continue;
      value = std::exchange(fixed_, 0);
      fixed_bytes_ = 0;
    }
    return true;
  }
  return false;
}

}  // namespace colwire::states
