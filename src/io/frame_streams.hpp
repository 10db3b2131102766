#pragma once

#include <colwire/stream.hpp>

#include <memory>

namespace colwire {

/// Asks `source` for enough bytes at once to hold frames for all `threads`. It never waits for more than have come.
std::unique_ptr<Source> in_chunks_for(unsigned threads, std::unique_ptr<Source> source);

}  // namespace colwire
