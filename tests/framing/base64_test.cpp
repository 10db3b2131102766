#include "simd/base64.hpp"

#include <gtest/gtest.h>

#include "support/targets.hpp"

namespace colwire::test {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

std::string base64_bit_by_bit(std::string_view bytes) {
  std::string encoded;
  for (std::size_t first = 0; first < bytes.size() * 8; first += 6) {
    int sextet = 0;
    for (std::size_t bit = first; bit < first + 6; ++bit) {
      sextet = sextet * 2 + (bit / 8 < bytes.size() ? (bytes[bit / 8] >> (7 - bit % 8)) & 1 : 0);
    }
    encoded += alphabet[sextet];
  }
  return encoded + std::string((4 - encoded.size() % 4) % 4, '=');
}

TEST(Base64, MatchesRfc4648AtEveryLengthOnEveryTarget) {
  ASSERT_EQ(base64_bit_by_bit("fooba"), "Zm9vYmE=");
  on_every_target([] {
    for (std::string bytes; bytes.size() < 600; bytes += static_cast<char>(bytes.size() * 167 + 13)) {
      const std::string expected = base64_bit_by_bit(bytes);
      Buffer encoded;
      Buffer decoded;
      simd::encode_base64(bytes, encoded);
      ASSERT_EQ(encoded.view(), expected);
      ASSERT_EQ(simd::decode_base64(expected, decoded), std::nullopt);
      ASSERT_EQ(simd::decode_base64(expected.substr(0, expected.find('=')), decoded), std::nullopt);
      ASSERT_EQ(decoded.view(), bytes + bytes);
    }
  });
}

TEST(Base64, PointsAtEveryForeignCharacterOnEveryTarget) {
  on_every_target([] {
    for (int byte = 0; byte < 256; ++byte) {
      for (const std::size_t at : {0, 1, 130, 255, 290}) {
        std::string encoded(300, 'Q');
        encoded[at] = static_cast<char>(byte);
        Buffer decoded;
        const bool foreign = alphabet.find(encoded[at]) == std::string_view::npos;
        ASSERT_EQ(simd::decode_base64(encoded, decoded), foreign ? std::optional(at) : std::nullopt) << byte;
      }
    }
    Buffer decoded;
    EXPECT_EQ(simd::decode_base64("QUJDR", decoded), 4U);
    EXPECT_EQ(simd::decode_base64("Q===", decoded), 1U);
  });
}

}  // namespace
}  // namespace colwire::test
