#include "streams.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "base/descriptor.hpp"
#include "checksum.hpp"
#include "driver.hpp"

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

std::unique_ptr<Source> lasting_source(std::string_view bytes) {
  return memory_source(bytes, std::make_shared<char>());
}

std::string read_file(const std::filesystem::path& path) {
  std::string text;
  const std::unique_ptr<Source> source = mapped_file_source(path);
  for (std::string_view bytes; !(bytes = source->read()).empty();) text += bytes;
  return text;
}

void run_program(std::vector<std::string> command) {
  const Descriptor nowhere(::open("/dev/null", O_RDWR | O_CLOEXEC));
  int status = 0;
  ::waitpid(spawn(command, nowhere.get(), nowhere.get()), &status, 0);
  if (status != 0) throw std::runtime_error(fmt::format("this has failed: {}", fmt::join(command, " ")));
}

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
