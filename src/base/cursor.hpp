#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.hpp"
#include "base/fail.hpp"

namespace colwire {

/// Reads wire primitives from bytes that are all in memory. Running out of them is `ErrorCode::truncated`.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

  std::string_view bytes(std::uint64_t size) {
    if (size > rest_.size()) fail(ErrorCode::truncated, "expected {} more bytes, found {}", size, rest_.size());
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename T>
  T fixed() {
    return load<T>(bytes(sizeof(T)).data());
  }

  std::uint64_t varuint() {
    VarUIntParser parser;
    while (!parser.push(fixed<char>())) {
    }
    return parser.value();
  }

  /// A VarUInt length, then the bytes.
  std::string_view string() { return bytes(varuint()); }

 private:
  std::string_view rest_;
};

}  // namespace colwire
