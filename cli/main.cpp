#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <string_view>

#include "arguments/command_line.hpp"
#include "messages.hpp"

namespace {

/// A page of a mapped file is gone. No output has been given its name, and an INSERT ends with its connection.
extern "C" void end_for_lost_page(int /*signal*/) {
  constexpr std::string_view message = "colwire: an input file was cut while it was read, or its disk has failed\n";
  [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(colwire::cli::bad_data);
}

}  // namespace

int main(int argc, char** argv) {
  namespace cli = colwire::cli;
  std::signal(SIGPIPE, SIG_DFL);  // A reader that has seen enough, as `head` has, ends us quietly.
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is then an error, as a full disk is.
  std::signal(SIGBUS, end_for_lost_page);
  try {
    const int status = cli::run_command_line(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    cli::complain("standard output: cannot write");
    return cli::bad_data;
  } catch (const colwire::Error& error) {
    cli::complain(cli::message_of(error));
    return error.code() == colwire::ErrorCode::invalid_argument ? cli::bad_usage : cli::bad_data;
  } catch (const std::bad_alloc&) {
    cli::complain("out of memory");
    return cli::bad_data;
  } catch (const std::exception& error) {
    cli::complain(error.what());
    return cli::bad_data;
  }
}
