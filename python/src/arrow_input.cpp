#include "arrow_input.hpp"

#include "arrow/field.hpp"
#include "arrow/node.hpp"
#include "one_block.hpp"

namespace colwire::python {
namespace {

template <typename Struct>
Struct* inside(nb::handle capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return static_cast<Struct*>(pointer);
}

}  // namespace

ArrowInput::ArrowInput(const nb::object& data) {
  if (nb::hasattr(data, "__arrow_c_stream__")) {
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

std::vector<std::string> ArrowInput::names() const {
  arrow::Owned<ArrowSchema> asked;
  if (stream_ != nullptr && stream_->get_schema(stream_, &asked) != 0) {
    open({});  // It fails in the same way, and says why.
  }
  const ArrowSchema& schema = stream_ != nullptr ? asked : *schema_;
  std::vector<std::string> names;
  for (const ArrowSchema* field : std::span(schema.children, schema.n_children)) {
    names.emplace_back(arrow::name_of(*field));
  }
  return names;
}

Reader ArrowInput::open(ArrowImportOptions options) const {
  if (stream_ != nullptr) return import_arrow(stream_, std::move(options));
  return reader_of(import_arrow(*schema_, *array_, options));
}

}  // namespace colwire::python
