// libFuzzer's way in. It leaves alone the arguments that start with two dashes, so --target=NAME is ours.

#include <cstdio>
#include <cstdlib>
#include <span>

#include "targets.hpp"

namespace {

const colwire::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const std::string_view argument : std::span(*arguments, *count)) {
    for (const colwire::fuzz::Target& target : colwire::fuzz::targets) {
      if (argument == "--target=" + std::string(target.name)) chosen = &target;
    }
  }
  if (chosen != nullptr) return 0;
  std::fputs("expected --target=NAME, with a name from fuzz/targets.hpp\n", stderr);
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->run(colwire::fuzz::Case({data, size}));
  return 0;
}
