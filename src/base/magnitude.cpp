#include "base/magnitude.hpp"

#include <algorithm>
#include <cstring>

#include "base/ascii.hpp"
#include "base/bytes.hpp"

namespace colwire {
namespace {

using Limbs = std::array<std::uint64_t, 4>;
using DoubleLimb = __uint128_t;

void negate(Limbs& limbs) {
  bool carry = true;
  for (std::uint64_t& limb : limbs) {
    limb = ~limb + (carry ? 1 : 0);
    carry = carry && limb == 0;
  }
}

}  // namespace

Magnitude Magnitude::from_bytes(std::string_view bytes, bool is_signed) {
  Magnitude result;
  result.negative = is_signed && static_cast<std::int8_t>(bytes.back()) < 0;
  if (result.negative) result.limbs.fill(~std::uint64_t{0});
  std::memcpy(result.limbs.data(), bytes.data(), bytes.size());
  if (result.negative) negate(result.limbs);
  return result;
}

std::optional<Magnitude> Magnitude::parse(std::string_view text, unsigned scale) {
  Magnitude result{.negative = text.starts_with('-')};
  if (result.negative) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if (whole.empty() || fraction.find_first_not_of('0', scale) != std::string_view::npos) return std::nullopt;
  const auto push = [&result](char digit) { return is_digit(digit) && result.multiply_add(10, digit - '0'); };
  if (!std::ranges::all_of(whole, push)) return std::nullopt;
  for (std::size_t i = 0; i < scale; ++i) {
    if (!push(i < fraction.size() ? fraction[i] : '0')) return std::nullopt;
  }
  return result;
}

bool Magnitude::to_bytes(char* out, std::size_t width, bool is_signed) const {
  Limbs complement = limbs;
  if (negative) negate(complement);
  const std::string_view bytes = bytes_of(complement.data(), complement.size()).substr(0, width);
  if (!is_zero() && from_bytes(bytes, is_signed) != *this) return false;
  std::memcpy(out, bytes.data(), width);
  return true;
}

bool Magnitude::multiply_add(std::uint64_t factor, std::uint64_t addend) {
  for (std::uint64_t& limb : limbs) {
    const DoubleLimb product = DoubleLimb{limb} * factor + addend;
    limb = static_cast<std::uint64_t>(product);
    addend = static_cast<std::uint64_t>(product >> 64);
  }
  return addend == 0;
}

std::uint64_t Magnitude::divide(std::uint64_t divisor) {
  std::uint64_t remainder = 0;
  for (auto limb = limbs.rbegin(); limb != limbs.rend(); ++limb) {
    const DoubleLimb dividend = DoubleLimb{remainder} << 64 | *limb;
    if (dividend == 0) continue;
    *limb = static_cast<std::uint64_t>(dividend / divisor);
    remainder = static_cast<std::uint64_t>(dividend) - *limb * divisor;
  }
  return remainder;
}

std::string_view Magnitude::digits(DigitBuffer& buffer) const {
  constexpr std::size_t group_digits = 16;
  constexpr std::uint64_t group_base = 10'000'000'000'000'000;
  Magnitude rest = *this;
  std::size_t start = buffer.size();
  do {
    std::uint64_t group = rest.divide(group_base);
    for (std::size_t i = 0; i < group_digits; ++i, group /= 10) buffer[--start] = static_cast<char>('0' + group % 10);
  } while (!rest.is_zero());
  const std::string_view padded(buffer.data() + start, buffer.size() - start);
  return padded.substr(std::min(padded.find_first_not_of('0'), padded.size() - 1));
}

std::string Magnitude::to_string() const {
  DigitBuffer buffer;
  return std::string(negative ? "-" : "").append(digits(buffer));
}

template <std::size_t Bits, bool Signed>
std::string to_string(const WideInt<Bits, Signed>& value) {
  return Magnitude::from_bytes(bytes_of(&value, 1), Signed).to_string();
}

template std::string to_string(const Int128&);
template std::string to_string(const UInt128&);
template std::string to_string(const Int256&);
template std::string to_string(const UInt256&);

}  // namespace colwire
