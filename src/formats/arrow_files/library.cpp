#include "formats/arrow_files/library.hpp"

#include <dlfcn.h>

#include <atomic>

#include "base/fail.hpp"

namespace colwire::formats {
namespace {

std::atomic<ArrowLibrary*> chosen_library = nullptr;

ArrowLibrary* load_library() {
  void* const loaded = ::dlopen(COLWIRE_PARQUET_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  void* const entry = loaded != nullptr ? ::dlsym(loaded, "colwire_arrow_library") : nullptr;
  if (entry == nullptr) {
    fail(
        ErrorCode::unsupported,
        "Parquet, Arrow and object stores need colwire's parquet component ({}); install the package "
        "colwire-parquet, or build with `make` or -DCOLWIRE_BUILD_PARQUET=ON, and link a program with colwire::parquet",
        ::dlerror());
  }
  return reinterpret_cast<decltype(&colwire_arrow_library)>(entry)();
}

}  // namespace

ArrowLibrary& arrow_library() {
  if (chosen_library == nullptr) chosen_library = load_library();
  return *chosen_library;
}

void use_arrow_library(ArrowLibrary& library) { chosen_library = &library; }

}  // namespace colwire::formats
