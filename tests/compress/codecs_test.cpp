#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "base/budget.hpp"
#include "compress/frames.hpp"

namespace colwire::test {
namespace {

/// Every captured column file that can be decoded.
std::vector<std::string> capture_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(COLWIRE_TEST_DATA "/captured")) {
    const std::string stem = entry.path().stem();
    if (entry.path().extension() == ".frames" && stem != "codec_zxc_string") names.push_back(stem.substr(6));
  }
  std::sort(names.begin(), names.end());
  return names;
}

/// The first frame of a capture, taken apart so that a test can tamper with it.
struct Parts {
  explicit Parts(const Capture& capture) : Parts(capture.frames.data()) {}
  explicit Parts(const char* bytes)
      : method(bytes[16]),
        size(load<std::uint32_t>(bytes + 21)),
        body(bytes + 25, load<std::uint32_t>(bytes + 17) - 9) {}

  int method;
  std::size_t size;
  std::string body;
};

class CapturedColumn : public testing::TestWithParam<std::string> {
 protected:
  // A decoder that believes a false size runs into this, and fails with another code than the tests expect.
  Budget budget_{std::uint64_t{5} << 20};
  Budget::Scope scope_{budget_};
};

TEST_P(CapturedColumn, DecodesToItsPlainBytesInAnyChunking) {
  const Capture capture(GetParam());
  for (const std::size_t size : {std::size_t{1}, std::size_t{26}, std::size_t{1000}, capture.frames.size()}) {
    EXPECT_TRUE(decompress(chunks_of(capture.frames, size)) == capture.plain) << "in chunks of " << size;
  }
}

TEST_P(CapturedColumn, IsCorruptWithAShorterOrLongerBody) {
  const Parts parts{Capture(GetParam())};
  const std::size_t size = parts.body.size();
  for (std::size_t cut = 0; cut < size; cut += cut < 24 || size - cut <= 24 ? 1 : (size - cut) / 2) {
    EXPECT_EQ(decompress_error(frame(parts.method, parts.size, parts.body.substr(0, cut))).code(), ErrorCode::corrupt);
  }
  EXPECT_EQ(decompress_error(frame(parts.method, parts.size, parts.body + '\1')).code(), ErrorCode::corrupt);
}

TEST_P(CapturedColumn, IsCorruptWithAFalseSizeAndTakesNoMemoryForIt) {
  const Parts parts{Capture(GetParam())};
  if (GetParam() == "t64_constant_u32") {  // Its body holds no count, so every size is true.
    EXPECT_EQ(decompress({frame(parts.method, 4000, parts.body)}), Capture(GetParam()).plain.substr(0, 4000));
    EXPECT_EQ(decompress_error(frame(parts.method, 1 << 30, parts.body)).code(), ErrorCode::limit_exceeded);
    return;
  }
  for (const std::size_t size : {parts.size / 2, parts.size * 2, std::size_t{1} << 30}) {
    const Error error = decompress_error(frame(parts.method, size, parts.body));
    EXPECT_EQ(error.code(), ErrorCode::corrupt) << error.what();
  }
}

// Most of what this proves, it proves under the sanitizers.
TEST_P(CapturedColumn, GivesTheClaimedSizeOrAnErrorWhenMutated) {
  const Parts parts{Capture(GetParam())};
  std::minstd_rand random(GTEST_FLAG_GET(random_seed) + 1);
  for (int round = 0; round < 100; ++round) {
    std::string body = parts.body;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t reach = random() % 2 == 0 ? std::min<std::size_t>(body.size(), 32) : body.size();
      char& byte = body[random() % reach];
      byte = static_cast<char>(random() % 2 == 0 ? random() : byte ^ 1 << random() % 8);
    }
    const std::size_t size = round % 4 == 0 ? 1 + random() % (parts.size + 16) : parts.size;
    try {
      EXPECT_EQ(decompress({frame(parts.method, size, body)}).size(), size);
    } catch (const Error& error) {
      EXPECT_NE(error.code(), ErrorCode::truncated) << error.what();
      EXPECT_EQ(error.offset(), 0U);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Codecs, CapturedColumn, testing::ValuesIn(capture_names()),
                         [](const auto& test) { return test.param; });

TEST(Codecs, RefusesByNameWhatItCannotDecode) {
  const std::pair<std::string, std::string> cases[] = {
      {frame(0x96, 1, "x"), "AES_128_GCM_SIV"},
      {frame(0x97, 1, "x"), "AES_256_GCM_SIV"},
      {frame(0x99, 1, "x"), "DeflateQpl"},
      {frame(0x9b, 1, "x"), "ZSTD_QPL"},
      {frame(0x9d, 1, "x"), "SZ3"},
      {Capture("zxc_string").frames, "ZXC"},
      {frame(0x91, 1, hex("01 9d") + layer(0x9d, 1, "x")), "SZ3"},
      {frame(0x9c, 4, hex("02 04 00 04")), "ALP frame: expected version"},
  };
  for (const auto& [bytes, name] : cases) {
    const Error error = decompress_error(bytes);
    EXPECT_EQ(error.code(), ErrorCode::unsupported) << error.what();
    EXPECT_TRUE(mentions(error, name)) << error.what();
  }
}

TEST(Codecs, SaysWhatIsWrongWithABody) {
  const std::string alp = hex("01 08 00 04");
  const std::string alp_rd = hex("11 04 00 04");
  const std::pair<std::string, std::string> cases[] = {
      {frame(0x02, 2, "x"), "NONE frame: expected 2 decompressed bytes, found 1"},
      {frame(0x92, 3, hex("03 00 01 02 03")), "found a width of 3"},
      {frame(0x92, 3, hex("00 00 01 02 03")), "width of a value, found 0"},
      {frame(0x9a, 64, hex("40 00")), "found a width of 64"},
      {frame(0x94, 3, hex("01 00") + u32(2) + hex("01 01")), "expected 3 values, found 2"},
      {frame(0x94, 1 << 30, hex("01 00") + u32(1 << 30) + hex("01 01")), "2 bytes cannot hold"},
      {frame(0x95, 2, hex("01 00") + u32(2) + hex("07 80")), "found 0 bits after 0"},
      {frame(0x95, 2, hex("01 00") + u32(2) + hex("07 f9 00")), "inside 8 bits, found 2 bits after 7"},
      {frame(0x93, 1, hex("05") + u64s({0, 0})), "integer type, found 5"},
      {frame(0x93, 1, hex("01") + u64s({0, 256})), "at most 8 bits, found one of 9"},
      {frame(0x98, 8, hex("04 1d 44")), "level from 1 to 28, found 29"},
      {frame(0x98, 8, hex("02 0c 44")), "found a width of 2"},
      {frame(0x98, 8, hex("04 0c 54")), "at most 4 zero bytes, found 5"},
      {frame(0x9c, 8, alp + hex("13 00 00 00 00") + u64s({0})), "exponent of at most 18, found 19"},
      {frame(0x9c, 8, alp + hex("00 00 00 00 41") + u64s({0})), "at most 64 bits a value, found 65"},
      {frame(0x9c, 8, alp + hex("00 00 01 00 00") + u64s({0}) + hex("01 00") + u64s({0})), "index below 1, found 1"},
      {frame(0x9c, 4, alp_rd + hex("10 09")), "found 9 of 16"},
      {frame(0x9c, 4, alp_rd + hex("01 01 02 00")), "entry of 1 bits, found 2"},
      {frame(0x9c, 4, alp_rd + hex("10 03") + u64s({0}) + std::string(18 * 128, '\xff')), "index below 3, found 3"},
      {frame(0x91, 1, hex("00") + "x"), "at least one codec"},
      {frame(0x91, 1, hex("01 82") + layer(0x02, 1, "x")), "method byte 0x82, found 0x02"},
      {frame(0x91, 1, hex("01 41") + layer(0x41, 1, "x")), "unknown method byte 0x41"},
  };
  for (const auto& [bytes, reason] : cases) {
    const Error error = decompress_error(bytes);
    EXPECT_EQ(error.code(), ErrorCode::corrupt) << error.what();
    EXPECT_TRUE(mentions(error, reason)) << error.what();
  }
}

TEST(Multiple, HoldsItsInnerLayersToTheFrameLimit) {
  const std::string bytes = frame(0x91, 1, hex("02 02 93") + layer(0x93, 2000, hex("01") + u64s({2, 2})));
  EXPECT_TRUE(mentions(decompress_error(bytes, {.max_frame_bytes = 1000}), "max_frame_bytes"));
}

TEST(Multiple, NestsOnlySoFar) {
  std::string nested = layer(0x02, 1, "x");
  const auto wrap = [&nested] { nested = layer(0x91, 1, std::string{'\1', nested[0]} + nested); };
  for (int depth = 0; depth < 255; ++depth) wrap();
  EXPECT_EQ(decompress({sealed(nested)}), "x");
  wrap();
  EXPECT_EQ(decompress_error(sealed(nested)).reason(), "Multiple frame: expected at most 256 layers of codecs");
}

TEST(Fpc, TakesMemoryForTheValuesAndNotForTheLevel) {
  Budget budget(std::uint64_t{1} << 20);
  const Budget::Scope scope(budget);
  EXPECT_EQ(decompress({frame(0x98, 16, hex("08 1c 07") + u64s({0x4045000000000000}))}), u64s({0x4045000000000000, 0}));
}

}  // namespace
}  // namespace colwire::test
