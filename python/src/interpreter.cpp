#include "interpreter.hpp"

#include <colwire/options.hpp>

#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace colwire::python {
namespace {

/// The keywords that advice may name and that are no option of a format. Any other name is the command's alone.
bool is_own_switch(std::string_view name) {
  return name == "null_as_default" || name == "create" || name == "accept_duplicates" || name == "lossless" ||
         name == "binary_strings";
}

std::atomic<std::thread::id> exiting_thread;  // Nobody's until the exit.
std::atomic<int> threads_inside = 0;
thread_local int depth_inside = 0;
thread_local bool is_foreign = false;  // Another library started it, and may wait for it at the exit.

bool is_finalizing() {
#if PY_VERSION_HEX >= 0x030d0000
  return Py_IsFinalizing() != 0;
#else
  return _Py_IsFinalizing() != 0;
#endif
}

/// Whether another thread has begun the exit.
bool is_left_behind() {
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

/// Once the interpreter is gone, Python would say that every thread has.
bool has_gil() { return !(is_left_behind() && is_finalizing()) && PyGILState_Check() != 0; }

void stop_if_exiting() {
  if (!is_left_behind() || is_foreign) return;
  if (has_gil()) PyEval_SaveThread();
  --threads_inside;
  while (true) ::pause();
}

/// Most threads look in after a block, or after 50 ms of waiting.
void begin_exit() {
  exiting_thread = std::this_thread::get_id();
  const nb::gil_scoped_release unlocked;
  for (int waited = 0; threads_inside != 0 && waited < 1000; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Stops a thread that the exit did not wait for, before its unwinding reaches any other destructor. It is a call of
/// its own, since a compiler may skip the destructors in a function that cannot throw.
template <typename Call>
[[gnu::noinline]] auto stopping_here(Call call) {
  struct Stop {
    ~Stop() {
      while (is_left_behind() && is_finalizing()) ::pause();
    }
  } stop;
  return call();
}

}  // namespace

Inside::Inside() {
  if (depth_inside++ == 0) {
    ++threads_inside;
    is_foreign = PyGILState_GetThisThreadState() == nullptr;
  }
  stop_if_exiting();
}

Inside::~Inside() {
  stop_if_exiting();
  if (--depth_inside == 0) --threads_inside;
}

void watch_for_exit() {
  // Other functions of `atexit` may need the threads. It drops their arguments once all of them have run.
  static bool has_run = false;
  const nb::capsule argument(&has_run, [](void* /*pointer*/) noexcept {
    if (has_run) begin_exit();
  });
  nb::module_::import_("atexit").attr("register")(nb::cpp_function([](nb::handle) { has_run = true; }), argument);
  ::pthread_atfork(nullptr, nullptr, [] { threads_inside = depth_inside != 0 ? 1 : 0; });
}

nb::object call_function(nb::handle function, nb::handle argument) {
  PyObject* const result =
      stopping_here([&] { return PyObject_CallFunctionObjArgs(function.ptr(), argument.ptr(), nullptr); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

WithoutGil::WithoutGil() : saved_(has_gil() ? PyEval_SaveThread() : nullptr) {}

WithoutGil::~WithoutGil() {
  if (saved_ != nullptr) stopping_here([this] { PyEval_RestoreThread(saved_); });
}

WithGil::WithGil() {
  if (is_left_behind()) throw Error(ErrorCode::cancelled, "the interpreter is exiting");
  state_ = stopping_here(PyGILState_Ensure);
}

WithGil::~WithGil() {
  stopping_here([] {});  // It may have lost the GIL, and be unwinding.
  PyGILState_Release(state_);
}

Held hold(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const nb::handle last = std::unique_ptr<nb::object>(held)->release();
            if (is_finalizing()) return;
            try {
              const WithGil gil;
              stopping_here([last] { Py_DECREF(last.ptr()); });
            } catch (const Error&) {  // The exit has begun, and takes the object with it.
            }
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
    if (PyErr_CheckSignals() != 0) return;  // Ctrl-C comes first. It may be what made a system call fail.
    const Error error = unspelled.spelled(as_keyword);
    const Location& at = error.location();
    const nb::object delivery = error.delivery() ? nb::cast(static_cast<int>(*error.delivery())) : nb::none();
    const nb::object type = nb::module_::import_("colwire._types").attr("Error");
    const nb::object value =
        type(text(error.what()), static_cast<int>(error.code()), text(error.reason()), error.server_code(),
             text(at.source), at.block, at.line, text(at.column), at.offset, at.frame_offset, at.row, delivery,
             error.transient(), static_cast<int>(error.cause()));
    PyErr_SetObject(type.ptr(), value.ptr());
  }
}

}  // namespace colwire::python
