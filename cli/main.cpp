#include "program.hpp"

int main(int argc, char** argv) { return colwire::cli::run_program(argc, argv); }
