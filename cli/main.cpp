#include <csignal>
#include <exception>
#include <new>

#include "arguments/command_line.hpp"
#include "messages.hpp"

int main(int argc, char** argv) {
  namespace cli = colwire::cli;
  std::signal(SIGPIPE, SIG_DFL);  // A reader that has seen enough, as `head` has, ends us quietly.
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is then an error, as a full disk is.
  try {
    return cli::run_command_line(argc, argv);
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
