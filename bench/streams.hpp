#pragma once

#include <colwire/io.hpp>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The ends that every pass of colwire's is put between.

namespace colwire::bench {

/// Copies all that it gets into one reused MiB, so an encoder cannot gain by merely pointing at its columns.
class CopyingSink final : public Sink {
 public:
  void write(std::string_view bytes) override;

 private:
  std::vector<char> ring_ = std::vector<char>(std::size_t{1} << 20);
  std::size_t used_ = 0;
};

/// Bytes that outlive all their blocks, which may therefore borrow them.
std::unique_ptr<Source> lasting_source(std::string_view bytes);

std::string read_file(const std::filesystem::path& path);

/// Runs a program with its output and messages in /dev/null, and throws unless it succeeds.
void run_program(std::vector<std::string> command);

/// The checksum of all blocks.
std::uint64_t consume(Reader reader);

/// Decodes all blocks, and touches none.
void drain(Reader reader);

std::vector<Block> keep(Reader reader);

void encode(std::span<const Block> blocks, Sink& sink, const EncodeOptions& options = {});
std::string encoded(std::span<const Block> blocks, const EncodeOptions& options = {});

}  // namespace colwire::bench
