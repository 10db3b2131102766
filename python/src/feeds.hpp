#pragma once

#include <colwire/arrow.hpp>

#include <memory>

#include "insert/feed.hpp"
#include "interpreter.hpp"

// What Python hands over to be written. Use these without the GIL.

namespace colwire::python {

/// The batches that a `colwire._tables.Table` makes, given the columns that it is meant for.
std::unique_ptr<inserting::Feed> table_feed(const Held& table, const Schema& columns, const Limits& limits);

/// The rows of `feed` in `options.structure`, which must have the same columns.
Reader cast_reader(std::unique_ptr<inserting::Feed> feed, ArrowImportOptions options);

/// The struct in one of Arrow's capsules.
template <typename Struct>
Struct* inside(nb::handle capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return static_cast<Struct*>(pointer);
}

}  // namespace colwire::python
