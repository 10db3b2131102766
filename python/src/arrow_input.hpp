#pragma once

#include <colwire/arrow.hpp>

#include <string>
#include <vector>

#include "interpreter.hpp"

namespace colwire::python {

/// What a Python object gives through Arrow's PyCapsule interface: a stream, or else one batch.
class ArrowInput {
 public:
  explicit ArrowInput(const nb::object& data);

  /// The names of the columns.
  std::vector<std::string> names() const;

  /// Call it once, without the GIL.
  Reader open(ArrowImportOptions options) const;

 private:
  Held capsules_;
  ArrowArrayStream* stream_ = nullptr;
  const ArrowSchema* schema_ = nullptr;
  const ArrowArray* array_ = nullptr;
};

}  // namespace colwire::python
