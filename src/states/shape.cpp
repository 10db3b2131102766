#include "states/shape.hpp"

#include <utility>

namespace colwire::states {

using Op = Part::Op;

void append(Shape& shape, const Shape& more) {
  for (const Part& part : more) {
    if (part.op == Op::skip && !shape.empty() && shape.back().op == Op::skip) {
      shape.back().size += part.size;
    } else {
      shape.push_back(part);
    }
  }
}

Shape sequence(std::initializer_list<Shape> shapes) {
  Shape all;
  for (const Shape& shape : shapes) append(all, shape);
  return all;
}

Shape bytes(std::uint64_t size) { return size == 0 ? Shape{} : Shape{{Op::skip, size}}; }
Shape string() { return {{Op::skip_string}}; }
Shape varuint() { return {{Op::read}}; }
Shape number(std::uint64_t size) { return {{Op::read, size}}; }
Shape smaller_number(std::uint64_t size) { return {{Op::read_smaller, size}}; }

Shape repeated(Shape item) {
  if (item.empty()) return {};
  if (item.size() == 1 && item[0].op == Op::skip) return {{Op::skip_items, item[0].size}};
  return {{Op::repeat, 0, std::move(item)}};
}

Shape repeated(std::uint64_t times, Shape item) {
  if (times == 0 || item.empty()) return {};
  return {{Op::repeat_fixed, times, std::move(item)}};
}

Shape repeated_until(std::uint64_t last_number, Shape item) {
  return {{Op::repeat_until, last_number, std::move(item)}};
}

Shape choice(std::vector<Case> cases) { return {{Op::choose, 0, {}, std::move(cases)}}; }
Shape marked(Shape shape) { return {{Op::mark, 0, std::move(shape)}}; }
Shape list(Shape item) { return sequence({varuint(), repeated(std::move(item))}); }
Shape optional(Shape shape) { return sequence({number(1), choice({{0, 0, {}}, {1, 1, std::move(shape)}})}); }

}  // namespace colwire::states
