#include "sequences.hpp"

#include <bit>
#include <cstring>
#include <string_view>

#include "columns/column_data.hpp"
#include "types/make_type.hpp"

namespace colwire::python {

/// What numpy documents as PyArrayInterface, which needs none of its headers. For short arrays it is several times
/// faster than the buffer protocol.
struct Items::ArrayInterface {
  int two;
  int dimensions;
  char kind;
  int item_bytes;
  int flags;
  const Py_intptr_t* shape;
  const Py_intptr_t* strides;
  const char* data;

  const char* at(std::size_t index) const { return data + static_cast<Py_intptr_t>(index) * strides[0]; }

  std::optional<TypeKind> number_kind() const {
    constexpr int in_machine_order = 0x200;
    const auto widened = [this](TypeKind narrowest) {
      return static_cast<TypeKind>(static_cast<int>(narrowest) + std::countr_zero(static_cast<unsigned>(item_bytes)));
    };
    if ((flags & in_machine_order) == 0) return std::nullopt;
    if (kind == 'b') return TypeKind::boolean;
    if (kind == 'i' || kind == 'u') return widened(kind == 'i' ? TypeKind::int8 : TypeKind::uint8);
    if (kind == 'f' && item_bytes == sizeof(float)) return TypeKind::float32;
    if (kind == 'f' && item_bytes == sizeof(double)) return TypeKind::float64;
    return std::nullopt;
  }
};

bool is_numpy_array(nb::handle object) { return std::strcmp(Py_TYPE(object.ptr())->tp_name, "numpy.ndarray") == 0; }

std::optional<Items> Items::of(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyList_Check(raw) || PyTuple_Check(raw)) return Items(nb::borrow(object));
  if (is_numpy_array(object)) {
    static PyObject* const attribute = PyUnicode_InternFromString("__array_struct__");
    nb::object capsule = checked(PyObject_GetAttr(raw, attribute));
    const auto* array = static_cast<const ArrayInterface*>(PyCapsule_GetPointer(capsule.ptr(), nullptr));
    if (array->dimensions == 0) return std::nullopt;
    if (array->dimensions == 1 && (array->kind == 'O' || array->number_kind())) return Items(std::move(capsule), array);
    return Items(nb::tuple(object));
  }
  if (PyUnicode_Check(raw) || (Py_TYPE(raw)->tp_iter == nullptr && PySequence_Check(raw) == 0)) return std::nullopt;
  // Only as a list does a masked array have None for its gaps, and an Arrow array Python's values.
  if (nb::hasattr(object, "filled")) return Items(nb::tuple(object.attr("tolist")()));
  if (nb::hasattr(object, "to_pylist")) return Items(nb::tuple(object.attr("to_pylist")()));
  return Items(nb::tuple(object));
}

std::size_t Items::size() const {
  return array_ != nullptr ? array_->shape[0] : PySequence_Fast_GET_SIZE(owner_.ptr());
}

nb::object Items::operator[](std::size_t index) const {
  if (array_ == nullptr) return nb::borrow(PySequence_Fast_GET_ITEM(owner_.ptr(), index));
  if (array_->kind != 'O') {
    return checked(
        PySequence_GetItem(static_cast<PyObject*>(PyCapsule_GetContext(owner_.ptr())), static_cast<Py_ssize_t>(index)));
  }
  PyObject* item = nullptr;
  std::memcpy(&item, array_->at(index), sizeof(void*));
  return item != nullptr ? nb::borrow(item) : nb::none();
}

std::optional<Column> Items::numbers() const {
  const std::optional<TypeKind> kind = array_ != nullptr ? array_->number_kind() : std::nullopt;
  if (!kind) return std::nullopt;
  const auto width = static_cast<std::size_t>(array_->item_bytes);
  Buffer bytes;
  if (array_->strides[0] == array_->item_bytes) {
    bytes.append({array_->data, size() * width});
  } else {
    for (std::size_t index = 0; index < size(); ++index) bytes.append({array_->at(index), width});
  }
  return make_fixed(types::plain(*kind), std::move(bytes));
}

std::uint64_t deeper(std::uint64_t depth_left) {
  if (depth_left == 0) {
    throw Error(ErrorCode::limit_exceeded, "the nesting of a value exceeds the limit max_depth")
        .with({"to raise it", "max_depth"});
  }
  return depth_left - 1;
}

}  // namespace colwire::python
