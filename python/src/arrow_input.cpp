#include "arrow_input.hpp"

#include "feeds.hpp"
#include "insert/arrow_feed.hpp"
#include "io/kept_blocks.hpp"

namespace colwire::python {

ArrowInput::ArrowInput(const nb::object& given) {
  const Inside inside_library;
  const nb::module_ tables = nb::module_::import_("colwire._tables");
  const nb::object data = tables.attr("with_polars_objects")(given);
  if (nb::isinstance(data, tables.attr("Table"))) {
    table_ = hold(data);
  } else if (nb::hasattr(data, "__arrow_c_stream__")) {
    capsules_ = hold(data.attr("__arrow_c_stream__")());
    stream_ = inside<ArrowArrayStream>(*capsules_, "arrow_array_stream");
  } else if (nb::hasattr(data, "__arrow_c_array__")) {
    capsules_ = hold(data.attr("__arrow_c_array__")());
    schema_ = inside<ArrowSchema>((*capsules_)[0], "arrow_schema");
    array_ = inside<ArrowArray>((*capsules_)[1], "arrow_array");
  } else {
    const std::string found = nb::inst_name(data).c_str();
    throw nb::type_error(("expected a table or dataframe that speaks Arrow, found " + found).c_str());
  }
}

std::unique_ptr<inserting::Feed> ArrowInput::feed(const Schema& columns, const Limits& limits) const {
  if (table_) return table_feed(table_, columns, limits);
  return stream_ != nullptr ? inserting::arrow_feed(stream_, limits) : inserting::arrow_feed(*schema_, *array_, limits);
}

Reader ArrowInput::open(ArrowImportOptions options) const {
  if (table_) {
    if (!options.structure) {
      throw Error(ErrorCode::type_mismatch, "a column of Python's objects has no type of its own")
          .with({"to give it one", "structure"});
    }
    std::unique_ptr<inserting::Feed> rows = feed(*options.structure, options.limits);
    return cast_reader(std::move(rows), std::move(options));
  }
  if (stream_ != nullptr) return import_arrow(stream_, std::move(options));
  return reader_of(import_arrow(*schema_, *array_, options));
}

}  // namespace colwire::python
