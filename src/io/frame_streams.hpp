#pragma once

#include <colwire/compression.hpp>

#include <functional>
#include <memory>

// ClickHouse's compression frames around any stream of bytes.

namespace colwire {

using FrameObserver = std::function<void(const Frame&)>;

/// The plain bytes of the frames in `source`. `observe` sees each frame.
std::unique_ptr<Source> from_frames(std::unique_ptr<Source> source, const Limits& limits, unsigned threads = 1,
                                    FrameObserver observe = {});

/// Writes frames to `sink`, which `flush` and `finish` reach too.
std::unique_ptr<Sink> to_frames(std::unique_ptr<Sink> sink, Compression method, int level = 0, unsigned threads = 1);

/// Asks `source` for enough bytes at once to hold frames for all `threads`. It never waits for more than have come.
std::unique_ptr<Source> in_chunks_for(unsigned threads, std::unique_ptr<Source> source);

}  // namespace colwire
