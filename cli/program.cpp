#include "program.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <string_view>

#include "arguments/command_line.hpp"
#include "messages.hpp"

namespace colwire::cli {
namespace {

/// A page of a mapped file is gone. No output has been given its name, and an INSERT ends with its connection.
extern "C" void end_for_lost_page(int /*signal*/) {
  constexpr std::string_view message = "colwire: an input file was cut while it was read, or its disk has failed\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(bad_data);
}

}  // namespace

int run_program(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_DFL);  // A reader that has seen enough, as `head` has, ends us quietly.
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is then an error, as a full disk is.
  std::signal(SIGBUS, end_for_lost_page);
  try {
    const int status = run_command_line(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    complain("standard output: cannot write");
    return bad_data;
  } catch (const Error& error) {
    complain(message_of(error));
    return error.code() == ErrorCode::invalid_argument ? bad_usage : bad_data;
  } catch (const std::bad_alloc&) {
    complain("out of memory");
    return bad_data;
  } catch (const std::exception& error) {
    complain(error.what());
    return bad_data;
  }
}

}  // namespace colwire::cli
