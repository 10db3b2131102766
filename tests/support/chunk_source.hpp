#pragma once

#include <colwire/stream.hpp>

#include <utility>

#include "support/bytes.hpp"

namespace colwire::test {

class ChunkSource final : public Source {
 public:
  explicit ChunkSource(Chunks chunks) : chunks_(std::move(chunks)) {}

  std::string_view read() override { return next_ < chunks_.size() ? chunks_[next_++] : std::string_view(); }
  std::string name() const override { return "saved"; }

 private:
  Chunks chunks_;
  std::size_t next_ = 0;
};

}  // namespace colwire::test
