#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

// A small language for the layout of a state. Whoever walks a shape remembers one thing: the last number read.

namespace colwire::states {

struct Part;

/// Parts in the order of the wire. Unless it is empty, a shape takes at least one byte, so no count can make a walk
/// go on without input.
using Shape = std::vector<Part>;

/// What follows a number from `first` to `last`.
struct Case {
  std::uint64_t first;
  std::uint64_t last;
  Shape shape;
};

struct Part {
  enum class Op : std::uint8_t {
    skip,          ///< `size` bytes.
    skip_items,    ///< `size` bytes, as often as the number says.
    skip_string,   ///< A VarUInt length and its bytes. The number stays.
    read,          ///< A new number: `size` bytes, or a VarUInt if `size` is 0.
    read_smaller,  ///< The same, but the old number stays if it is smaller.
    repeat,        ///< `body`, as often as the number says.
    repeat_fixed,  ///< `body`, `size` times.
    repeat_until,  ///< `body` again and again, until the number it leaves is `size`.
    choose,        ///< The one of `cases` that holds the number. Any other number is corrupt.
    mark,          ///< `body`, which is the part of a state that depends on its version.
  };

  Op op;
  std::uint64_t size = 0;
  Shape body{};
  std::vector<Case> cases{};
};

Shape sequence(std::initializer_list<Shape> shapes);
void append(Shape& shape, const Shape& more);

Shape bytes(std::uint64_t size);
Shape string();
Shape varuint();
Shape number(std::uint64_t size);
Shape smaller_number(std::uint64_t size);

/// `item`, as often as the last number says. @pre Something before it in the shape reads a number.
Shape repeated(Shape item);
Shape repeated(std::uint64_t times, Shape item);
Shape repeated_until(std::uint64_t last_number, Shape item);
Shape choice(std::vector<Case> cases);
Shape marked(Shape shape);

/// A VarUInt count and as many items.
Shape list(Shape item);

/// A byte that is 0, or else 1 and followed by `shape`.
Shape optional(Shape shape);

}  // namespace colwire::states
