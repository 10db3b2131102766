#include "gateway/spool.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

constexpr std::size_t spool_memory_bytes = std::size_t{256} << 10;

[[noreturn]] void fail_to_spool() {
  refuse(cause::internal, "cannot hold the data in a file in TMPDIR or /tmp: {}",
         std::generic_category().message(errno));
}

// `std::tmpfile` does not look at TMPDIR.
std::FILE* open_temporary_file() {
  std::string path = std::filesystem::temp_directory_path() / "colwire-XXXXXX";
  const int descriptor = ::mkstemp(path.data());
  if (descriptor < 0) fail_to_spool();
  ::unlink(path.c_str());
  std::FILE* const file = ::fdopen(descriptor, "w+");
  if (file != nullptr) return file;
  ::close(descriptor);
  fail_to_spool();
}

}  // namespace

void Spool::write(std::string_view bytes) {
  if (newer_.size() > spool_memory_bytes) spill();
  newer_ += bytes;
  size_ += bytes.size();
}

void Spool::spill() {
  if (!older_) older_.reset(open_temporary_file());
  if (std::fwrite(newer_.data(), newer_.size(), 1, older_.get()) != 1 || std::fflush(older_.get()) != 0) {
    fail_to_spool();
  }
  newer_.clear();
}

std::string_view Spool::read() {
  if (older_) {
    if (!std::exchange(is_rewound_, true)) std::rewind(older_.get());
    piece_.resize(spool_memory_bytes);
    const std::size_t count = std::fread(piece_.data(), 1, piece_.size(), older_.get());
    if (std::ferror(older_.get()) != 0) fail_to_spool();
    if (count != 0) return {piece_.data(), count};
    older_.reset();
  }
  piece_ = std::exchange(newer_, {});
  return piece_;
}

}  // namespace colwire::gateway
