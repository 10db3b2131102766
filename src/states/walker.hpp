#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "states/shape.hpp"

namespace colwire::states {

/// Follows a shape through bytes that arrive in any pieces.
class Walker {
 public:
  enum class Stop { needs_bytes, at_mark, after_mark, at_end };

  Walker(Shape shape, bool stops_at_marks) : shape_(std::move(shape)), stops_at_marks_(stops_at_marks) {}
  Walker(const Walker&) = delete;
  Walker& operator=(const Walker&) = delete;

  /// Removes from `bytes` what it walks over. After `at_end` it starts again.
  Stop walk(std::string_view& bytes);

 private:
  /// A place in one shape, and the part that led into it.
  struct Frame {
    const Part* next;
    const Part* end;
    const Part* parent;
    std::uint64_t rounds_left;
  };

  void enter(const Shape& shape, const Part* parent, std::uint64_t rounds);
  bool starts_another_round(Frame& frame) const;
  bool take(const Part& part, std::string_view& bytes);
  bool read(std::uint64_t size, std::string_view& bytes, std::uint64_t& value);

  Shape shape_;
  bool stops_at_marks_;
  std::vector<Frame> stack_;
  std::uint64_t number_ = 0;
  std::uint64_t to_skip_ = 0;

  // A number that is cut by the end of a piece.
  VarUIntParser varuint_;
  std::uint64_t fixed_ = 0;
  unsigned fixed_bytes_ = 0;
};

}  // namespace colwire::states
