#include "interpreter.hpp"

#include <colwire/options.hpp>

#include <fmt/format.h>
#include <nanobind/stl/optional.h>

namespace colwire::python {
namespace {

/// The keywords that advice may name and that are no option of a format. Any other name is the command's alone.
bool is_own_switch(std::string_view name) {
  return name == "null_as_default" || name == "create" || name == "accept_duplicates" || name == "lossless" ||
         name == "binary_strings";
}

}  // namespace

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

std::string as_keyword(const Advice& advice) {
  using formats::OptionKind;
  if (advice.option == "session") return "put session=1 in the URL";
  const formats::Option* option = formats::find_option(formats::OptionGroup::input, advice.option);
  if (option == nullptr) option = formats::find_option(formats::OptionGroup::limits, advice.option);
  if (option == nullptr && !is_own_switch(advice.option)) return {};

  const OptionKind kind = option != nullptr ? option->kind : OptionKind::boolean;
  const std::string start = "pass " + advice.option + "=";
  if (kind == OptionKind::boolean) return start + (advice.value == "false" ? "False" : "True");
  if (advice.value.empty() || kind == OptionKind::list || kind == OptionKind::pairs) return start + "...";
  return start + (kind == OptionKind::count ? advice.value : fmt::format("{:?}", advice.value));
}

void warn(const Error& warning) {
  const Error spelled = warning.spelled(as_keyword);
  in_python([&] { nb::module_::import_("colwire._types").attr("warn")(text(spelled.what())); });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Raised& raised) {
    raised.restore();
  } catch (const Error& unspelled) {
    const Error error = unspelled.spelled(as_keyword);
    const Location& at = error.location();
    const nb::object delivery = error.delivery() ? nb::cast(static_cast<int>(*error.delivery())) : nb::none();
    const nb::object type = nb::module_::import_("colwire._types").attr("Error");
    const nb::object value = type(text(error.what()), static_cast<int>(error.code()), text(error.reason()),
                                  error.server_code(), text(at.source), at.block, at.line, text(at.column), at.offset,
                                  at.frame_offset, at.row, delivery, error.transient());
    PyErr_SetObject(type.ptr(), value.ptr());
  }
}

}  // namespace colwire::python
