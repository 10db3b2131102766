// Queries for an event loop.

#include <colwire/client.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "io/kept_blocks.hpp"
#include "module.hpp"
#include "rows.hpp"

namespace colwire::python {
namespace {

PendingResult start_query(const Client& client, const std::string& sql, QueryOptions options) {
  options.on_wait = nullptr;  // The loop sees to signals, and a query that waits should not wake it.
  const WithoutGil unlocked;
  return client.start(sql, std::move(options));
}

/// None once it is ready. Until then a descriptor, its events and the seconds to wait for them.
nb::object advance(PendingResult& query) {
  const bool is_ready = [&] {
    const WithoutGil unlocked;
    return query.ready();
  }();
  if (is_ready) return nb::none();
  const Wait wait = query.wait();
  return nb::make_tuple(wait.descriptor, wait.events, wait.milliseconds() / 1000.0);
}

std::optional<ZonedBlock> zoned(const PendingResult& query, std::optional<Block> block) {
  return block ? std::optional(ZonedBlock{*std::move(block), session_zone(query.info())}) : std::nullopt;
}

/// @pre There is a block, and all have one schema.
Rows rows_of(const std::vector<ZonedBlock>& zoned_blocks) {
  std::deque<Block> blocks;
  for (const ZonedBlock& one : zoned_blocks) blocks.push_back(one.block);
  return {reader_of(std::move(blocks)), zoned_blocks.at(0).timezone};
}

}  // namespace

void define_pending(nb::module_& module) {
  nb::class_<PendingResult>(module, "Pending")
      .def(nb::new_(&start_query))
      .def("advance", advance)
      .def("progress", [](const PendingResult& query) { return counters_of(query.info().progress); })
      .def("header", [](PendingResult& query) { return zoned(query, Block::empty(query.schema())); })
      .def("next", [](PendingResult& query) { return zoned(query, query.next()); })
      .def("totals", [](PendingResult& query) { return zoned(query, query.totals()); });
  module.def("rows_of", rows_of);
}

}  // namespace colwire::python
