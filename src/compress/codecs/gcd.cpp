#include <array>

#include "compress/codecs/values.hpp"

// The values' greatest common divisor, then each value divided by it.

namespace colwire::codecs {
namespace {

template <std::size_t Size>
using Limbs = std::array<std::uint64_t, Size>;

template <typename T>
T wrapping_product(T left, T right) {
  return static_cast<T>(std::uint64_t{left} * right);
}

template <std::size_t Size>
Limbs<Size> wrapping_product(Limbs<Size> left, Limbs<Size> right) {
  Limbs<Size> product{};
  for (std::size_t i = 0; i < Size; ++i) {
    __uint128_t carry = 0;
    for (std::size_t j = 0; i + j < Size; ++j, carry >>= 64) {
      carry += __uint128_t{left[i]} * right[j] + product[i + j];
      product[i + j] = static_cast<std::uint64_t>(carry);
    }
  }
  return product;
}

template <typename T>
void multiply(Cursor& body, std::size_t count, Buffer& out) {
  const T divisor = body.fixed<T>();
  const std::string_view quotients = body.bytes(count * sizeof(T));
  if (divisor == T{0} || divisor == T{1}) return out.append(quotients);
  char* to = out.extend(quotients.size());
  for (std::size_t at = 0; at < quotients.size(); at += sizeof(T)) {
    to = store(to, wrapping_product(load<T>(quotients.data() + at), divisor));
  }
}

}  // namespace

void decode_gcd(Cursor& body, std::size_t size, Buffer& out) {
  const Values values = read_head(body, size, out);
  switch (values.width) {
    case 1: return multiply<std::uint8_t>(body, values.count, out);
    case 2: return multiply<std::uint16_t>(body, values.count, out);
    case 4: return multiply<std::uint32_t>(body, values.count, out);
    case 8: return multiply<std::uint64_t>(body, values.count, out);
    case 16: return multiply<Limbs<2>>(body, values.count, out);
    case 32: return multiply<Limbs<4>>(body, values.count, out);
    default:
      fail(ErrorCode::corrupt, "expected values of 1, 2, 4, 8, 16 or 32 bytes, found a width of {}", values.width);
  }
}

}  // namespace colwire::codecs
