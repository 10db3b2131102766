#pragma once

#include <colwire/io.hpp>

#include <deque>
#include <memory>
#include <optional>
#include <utility>

namespace colwire {

/// Blocks that are in memory. Each is let go once it has been read.
inline Reader reader_of(std::deque<Block> blocks) {
  struct Kept final : BlockSource {
    explicit Kept(std::deque<Block> all) : left(std::move(all)) {}

    std::optional<Block> next() override {
      if (left.empty()) return std::nullopt;
      Block block = std::move(left.front());
      left.pop_front();
      return block;
    }

    std::deque<Block> left;
  };
  return Reader(std::make_unique<Kept>(std::move(blocks)));
}

inline Reader reader_of(Block block) { return reader_of(std::deque{std::move(block)}); }

}  // namespace colwire
