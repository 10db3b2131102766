#pragma once

#include <colwire/arrow.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/buffer.hpp"

namespace colwire::arrow {

/// An Arrow array and its type in one tree, so that a single mapping gives both of the C structs.
struct Node {
  std::string format;
  std::size_t rows = 0;
  std::size_t nulls = 0;
  bool nullable = false;
  std::vector<std::shared_ptr<const void>> buffers{};  // The first is the validity bitmap, or null.
  std::vector<Node> children{};
  std::vector<Node> dictionary{};  // One or none.
  std::string name{};
  std::string metadata{};  // In the C interface's encoding.
};

inline std::shared_ptr<const void> lend(const SharedBuffer& buffer) { return {buffer, buffer->data()}; }
inline std::shared_ptr<const void> lend(Buffer buffer) {
  return lend(std::make_shared<const Buffer>(std::move(buffer)));
}

void fill(const Node& node, ArrowSchema* out);
void fill(const Node& node, ArrowArray* out);

/// One of Arrow's C structs, which is released with this unless someone has moved it out.
template <typename Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { reset(); }

  void reset() {
    if (this->release != nullptr) this->release(this);
  }
};

}  // namespace colwire::arrow
