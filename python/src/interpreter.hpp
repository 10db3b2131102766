#pragma once

#include <colwire/error.hpp>

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

// How the library, which runs without the GIL and on any thread, meets the interpreter.

namespace colwire::python {

namespace nb = nanobind;

/// A Python object that can be copied and dropped without the GIL.
using Held = std::shared_ptr<const nb::object>;
Held hold(nb::object object);

/// Marks a thread as inside the library. Keep one around all that may ask for the GIL, as any Python code may.
///
/// An interpreter that is exiting ends a daemon thread that asks for the GIL by unwinding its stack, which C++ does not
/// survive. And one that does not ask would go on while the process destroys its statics. So the exit waits a moment
/// for each thread that is inside to make or destroy one of these, which then never returns. A thread that
/// another library started goes on instead, and gets an error where it would take the GIL.
class Inside {
 public:
  Inside();
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside();
};

/// Call it once, with the GIL.
void watch_for_exit();

/// For a function of the user's, which may take longer than the exit waits. `argument` may be null.
nb::object call_function(nb::handle function, nb::handle argument = {});

/// Lets go of the GIL, if this thread has it.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  Inside inside_;
  PyThreadState* saved_;
};

/// Takes the GIL, if this thread lacks it.
class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil();

 private:
  Inside inside_;
  PyGILState_STATE state_;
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
  const WithGil gil;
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
