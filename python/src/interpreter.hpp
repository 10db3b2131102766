#pragma once

#include <colwire/error.hpp>

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// How the library, which runs without the GIL and on any thread, meets the interpreter.

namespace colwire::python {

namespace nb = nanobind;

/// A Python object that can be copied and dropped without the GIL.
using Held = std::shared_ptr<const nb::object>;
Held hold(nb::object object);

/// Lets go of the GIL, if this thread has it.
class WithoutGil {
 public:
  WithoutGil() {
    if (PyGILState_Check() != 0) release_.emplace();
  }

 private:
  std::optional<nb::gil_scoped_release> release_;
};

/// A Python exception on its way through C++. Unlike nanobind's, it can be raised again, as a stream's errors are.
class Raised : public std::exception {
 public:
  explicit Raised(const nb::python_error& error);

  const char* what() const noexcept override { return message_.c_str(); }
  bool is_interrupt() const { return is_interrupt_; }
  void restore() const;

 private:
  Held exception_;
  std::string message_;
  bool is_interrupt_;
};

/// Runs `call` with the GIL.
template <typename Call>
auto in_python(Call&& call) {
  const nb::gil_scoped_acquire gil;
  try {
    return call();
  } catch (const nb::python_error& error) {
    throw Raised(error);
  }
}

/// Runs the signal handlers, so that Ctrl-C throws.
void check_signals();

/// The same for a busy loop. It waits for the GIL only now and then.
class SignalWatch {
 public:
  void check();

 private:
  std::chrono::steady_clock::time_point due_{};
};

/// Names and messages from ClickHouse need not be UTF-8.
nb::str text(std::string_view bytes);

/// Advice as it is typed in Python: `pass round=True`. For `Error::spelled`.
std::string as_keyword(const Advice& advice);

/// Issues a `colwire.DataWarning`. It needs no GIL, and throws if the program has made warnings errors.
void warn(const Error& warning);

/// Sets the Python error that stands for what was thrown, if that is an `Error` or a `Raised`.
void translate(const std::exception_ptr& thrown, void* /*payload*/);

}  // namespace colwire::python
