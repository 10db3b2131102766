#include "streams.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "checksum.hpp"

namespace colwire::bench {

void CopyingSink::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), ring_.size() - used_);
    std::memcpy(ring_.data() + used_, bytes.data(), size);
    asm volatile("" : : "r"(ring_.data()) : "memory");  // Nothing reads the copy, yet it must be made.
    used_ = (used_ + size) % ring_.size();
    bytes.remove_prefix(size);
  }
}

MappedFile::MappedFile(const std::filesystem::path& path) : size_(std::filesystem::file_size(path)) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  start_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
  if (start_ == MAP_FAILED) throw std::system_error(errno, std::generic_category(), path);
  ::close(file);
}

MappedFile::~MappedFile() { ::munmap(start_, size_); }

std::string read_file(const std::filesystem::path& path) { return std::string(MappedFile(path).bytes()); }

std::uint64_t consume(Reader reader) {
  std::uint64_t sum = 0;
  while (const std::optional<Block> block = reader.next()) sum += checksum(*block);
  return sum;
}

void drain(Reader reader) {
  while (reader.next()) {
  }
}

std::vector<Block> keep(Reader reader) {
  std::vector<Block> blocks;
  while (std::optional<Block> block = reader.next()) blocks.push_back(std::move(*block));
  return blocks;
}

void encode(std::span<const Block> blocks, Sink& sink, const EncodeOptions& options) {
  Encoder encoder(options);
  for (const Block& block : blocks) encoder.encode(block, sink);
}

std::string encoded(std::span<const Block> blocks, const EncodeOptions& options) {
  std::string bytes;
  StringSink sink(bytes);
  encode(blocks, sink, options);
  return bytes;
}

}  // namespace colwire::bench
