#include "interpreter.hpp"

#include <nanobind/stl/optional.h>

namespace colwire::python {

Held hold(nb::object object) {
  return {new nb::object(std::move(object)), [](const nb::object* held) {
            if (!nb::is_alive()) return;
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

Raised::Raised(const nb::python_error& error)
    : exception_(hold(nb::borrow(error.value()))),
      message_(nb::repr(error.value()).c_str()),
      is_interrupt_(error.matches(PyExc_KeyboardInterrupt)) {}

void Raised::restore() const { PyErr_SetObject(exception_->type().ptr(), exception_->ptr()); }

void check_signals() {
  in_python([] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
}

void SignalWatch::check() {
  const auto now = std::chrono::steady_clock::now();
  if (now < due_) return;
  due_ = now + std::chrono::milliseconds(50);
  check_signals();
}

nb::str text(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Raised& raised) {
    raised.restore();
  } catch (const Error& error) {
    const Location& at = error.location();
    const nb::object type = nb::module_::import_("colwire._types").attr("Error");
    const nb::object value =
        type(text(error.what()), static_cast<int>(error.code()), text(error.reason()), error.server_code(),
             text(at.source), at.block, at.line, text(at.column), at.offset, at.frame_offset);
    PyErr_SetObject(type.ptr(), value.ptr());
  }
}

}  // namespace colwire::python
