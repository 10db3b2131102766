#pragma once

#include <colwire/io.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace colwire::python {

class OneBlock final : public BlockSource {
 public:
  explicit OneBlock(Block block) : block_(std::move(block)) {}
  std::optional<Block> next() override { return std::exchange(block_, std::nullopt); }

 private:
  std::optional<Block> block_;
};

inline Reader reader_of(Block block) { return Reader(std::make_unique<OneBlock>(std::move(block))); }

}  // namespace colwire::python
