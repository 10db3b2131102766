#pragma once

#include <colwire/arrow.hpp>

#include <memory>

#include "insert/feed.hpp"
#include "interpreter.hpp"

namespace colwire::python {

/// Rows to write: a `colwire._tables.Table`, or what an object gives through Arrow's PyCapsule interface.
class ArrowInput {
 public:
  explicit ArrowInput(const nb::object& given);

  /// Call one of these, once and without the GIL. What it returns must not outlive this.
  Reader open(ArrowImportOptions options) const;
  std::unique_ptr<inserting::Feed> feed(const Schema& columns, const Limits& limits) const;

 private:
  Held table_;
  Held capsules_;
  ArrowArrayStream* stream_ = nullptr;
  const ArrowSchema* schema_ = nullptr;
  const ArrowArray* array_ = nullptr;
};

}  // namespace colwire::python
