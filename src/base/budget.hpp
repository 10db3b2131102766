#pragma once

#include <cstdint>

namespace colwire {

/// The memory that one block may take. While a `Scope` is open, every `Buffer` that its thread allocates is
/// charged here, so no decoder, codec or expansion can forget to ask.
class Budget {
 public:
  explicit Budget(std::uint64_t limit) : limit_(limit) {}

  class Scope {
   public:
    explicit Scope(Budget& budget);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Budget* outer_;
  };

  /// Starts the next block.
  void reset() { used_ = 0; }
  std::uint64_t used() const { return used_; }

  /// Throws unless `count` items of `each` bytes would still fit. Returns their size, which cannot overflow.
  static std::uint64_t require(std::uint64_t count, std::uint64_t each = 1);

  /// For memory that input causes outside any `Buffer`: nodes, names, tables.
  static void charge(std::uint64_t bytes);
  static void refund(std::uint64_t bytes) noexcept;

 private:
  std::uint64_t limit_;
  std::uint64_t used_ = 0;
};

}  // namespace colwire
