#pragma once

namespace colwire::cli {

/// The whole of `main`: it takes over the process's signals, reports any error, and returns the exit status.
int run_program(int argc, char** argv);

}  // namespace colwire::cli
