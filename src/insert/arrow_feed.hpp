#pragma once

#include <colwire/arrow.hpp>

#include <memory>

#include "insert/feed.hpp"

namespace colwire::inserting {

/// It takes `stream` over.
std::unique_ptr<Feed> arrow_feed(ArrowArrayStream* stream, const Limits& limits);

/// One batch, which it only borrows.
std::unique_ptr<Feed> arrow_feed(const ArrowSchema& schema, const ArrowArray& array, const Limits& limits);

}  // namespace colwire::inserting
