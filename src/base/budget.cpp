#include "base/budget.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"

namespace colwire {
namespace {

thread_local Budget* current = nullptr;

// More than any machine has, and small enough that sums and doublings of sizes cannot overflow.
constexpr std::uint64_t addressable_bytes = std::uint64_t{1} << 48;

}  // namespace

Budget::Scope::Scope(Budget& budget) : outer_(std::exchange(current, &budget)) {}
Budget::Scope::~Scope() { current = outer_; }

std::uint64_t Budget::require(std::uint64_t count, std::uint64_t each) {
  const std::uint64_t limit = current != nullptr ? std::min(current->limit_, addressable_bytes) : addressable_bytes;
  const std::uint64_t used = current != nullptr ? current->used_ : 0;
  std::uint64_t bytes = 0;
  if (__builtin_mul_overflow(count, each, &bytes) || bytes > limit - used) {
    const std::string size = each == 1 ? fmt::format("{}", count) : fmt::format("{} x {}", count, each);
    fail_limit(fmt::format("a block that needs {} more bytes", size), "max_block_bytes", limit);
  }
  return bytes;
}

void Budget::charge(std::uint64_t bytes) {
  require(bytes);
  if (current != nullptr) current->used_ += bytes;
}

void Budget::refund(std::uint64_t bytes) noexcept {
  if (current != nullptr) current->used_ -= std::min(bytes, current->used_);
}

}  // namespace colwire
