#pragma once

#include <colwire/stream.hpp>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

namespace colwire::gateway {

/// Bytes that are put aside and later read once: a few in memory, and the others in a temporary file with no name.
class Spool final : public Source {
 public:
  /// @pre Nothing has been read.
  void write(std::string_view bytes);

  /// Of all that was written.
  std::uint64_t size() const { return size_; }

  std::string_view read() override;

 private:
  void spill();

  std::uint64_t size_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> older_{nullptr, std::fclose};
  std::string newer_;
  std::string piece_;  // What `read` gave last.
  bool is_rewound_ = false;
};

}  // namespace colwire::gateway
