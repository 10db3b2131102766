// States as ClickHouse 26.9 writes them, but for version 1 of uniq, which is the specification's.
// tests/e2e/test_states.py compares every function with a server.

#include <gtest/gtest.h>

#include "states/scanner.hpp"
#include "states/versions.hpp"
#include "support/bytes.hpp"

namespace colwire::test {
namespace {

Type state_of(const std::string& call) { return Type::parse("AggregateFunction(" + call + ")"); }

std::string converted(const std::string& state, const Type& from, const Type& to) {
  Buffer out;
  states::VersionConverter(from, to).convert(state, out);
  return std::string(out.view());
}

struct Versions {
  std::string call;
  std::string zero;
  std::string one;
};

const std::string sampled = u64s({1, 1}) + hex("05 00 00 00 2c cb c2 34");

const std::vector<Versions> versions{
    {"sumMap, Array(UInt8), Array(Int8), Array(Float32), Array(Decimal(9, 1))", hex("01 01 fe 00 00 c0 3f f1 ff ff ff"),
     hex("01 01") + u64s({~1ULL, 0x3ff8ULL << 48, ~14ULL, ~0ULL})},
    {"sumMap, Array(String), Array(Nullable(UInt8))", hex("01 01 6b 00 07"), hex("01 01 6b 00") + u64s({7})},
    {"sumMap, Array(UInt8), Array(BFloat16)", hex("01 01 c0 3f"), hex("01 01") + u64s({0x3ff8ULL << 48})},
    {"maxMap, Array(UInt8), Array(Date)", hex("01 01 02 00"), hex("01 01 02 00")},
    {"groupBitmapOrIf, AggregateFunction(groupBitmap, UInt8), UInt8", hex("00 00"), hex("30 00 00")},
    {"quantileDeterministic, UInt8, UInt8", sampled, sampled + '\0'},
    {"uniq, UInt8", hex("00 01 2c cb c2 34"), hex("02 00 01 2c cb c2 34")},
    {"uniqForEach, Array(UInt8)", u64s({2}) + hex("00 00 00 00"), u64s({2}) + hex("02 00 00 02 00 00")},
    // -ForEach keeps the version from these two.
    {"sumMapForEach, Array(Array(UInt8)), Array(Array(UInt8))", u64s({1}) + hex("01 01") + u64s({2}),
     u64s({1}) + hex("01 01") + u64s({2})},
    {"quantileDeterministicForEach, Array(UInt8), Array(UInt8)", u64s({1}) + sampled, u64s({1}) + sampled},
};

TEST(States, AreConvertedBetweenVersions) {
  for (const auto& [call, zero, one] : versions) {
    EXPECT_EQ(converted(zero, state_of(call), state_of("1, " + call)), one) << call;
    EXPECT_EQ(converted(one, state_of("1, " + call), state_of(call)), zero) << call;
  }
}

TEST(States, EndInTheSamePlaceInAnyChunking) {
  for (const Versions& version : versions) {
    states::Scanner scanner(state_of("1, " + version.call));
    for (const Chunks& chunks : every_split(version.one + version.one)) {
      std::vector<std::size_t> ends;
      std::size_t offset = 0;
      for (std::string_view rest : chunks) {
        while (!rest.empty()) {
          const states::Scanner::Step step = scanner.scan(rest);
          rest.remove_prefix(step.consumed);
          offset += step.consumed;
          if (step.done) ends.push_back(offset);
        }
      }
      EXPECT_EQ(ends, (std::vector{version.one.size(), 2 * version.one.size()})) << version.call;
    }
  }
}

TEST(States, UniqLosesItsWideSampleInVersionZero) {
  const std::string state = hex("01 00 01 2c cb c2 34 00 01") + u64s({5});
  EXPECT_EQ(converted(state, state_of("1, uniq, UInt8"), state_of("uniq, UInt8")), hex("00 01 2c cb c2 34"));
}

TEST(States, ASumTooLargeForVersionZeroIsRefused) {
  const std::string call = "sumMap, Array(UInt8), Array(Int8)";
  const Error error =
      error_from([&] { converted(hex("01 01") + u64s({128}), state_of("1, " + call), state_of(call)); });
  EXPECT_TRUE(mentions(error, "does not fit in Int8")) << error.what();
}

TEST(States, FollowTheRevisionOnlyWhereServersDo) {
  const auto family = [](const std::string& call) { return states::versioned_family(state_of(call)); };
  EXPECT_EQ(family("sumMapIf, Array(UInt8), Array(UInt8), UInt8"), states::Versioned::sum_map);
  EXPECT_EQ(family("uniqOrNull, UInt8"), states::Versioned::uniq);
  EXPECT_EQ(family("sumMapOrNull, Array(UInt8), Array(UInt8)"), std::nullopt);
  EXPECT_EQ(family("sumMap, Map(UInt8, UInt8)"), std::nullopt);
  EXPECT_EQ(family("uniqExact, UInt8"), std::nullopt);
}

TEST(States, BadOnesAreCorrupt) {
  const std::vector<std::pair<std::string, std::string>> bad{
      {"1, uniq, UInt8", hex("03")},
      {"1, uniq, UInt8", hex("04")},
      {"max, UInt8", hex("02")},
      {"max, String", hex("fe ff ff ff")},
      {"groupArray, UInt64", varuint(1ULL << 62)},
  };
  for (const auto& state : bad) {
    EXPECT_EQ(error_from([&] { states::Scanner(state_of(state.first)).scan(state.second); }).code(),
              ErrorCode::corrupt);
  }
}

TEST(States, UnknownOnesAreNeverGuessed) {
  for (const char* call :
       {"sparkbar(5), UInt8, UInt8", "2, uniq, UInt8", "1, sum, UInt8", "sum", "sum, String", "max, JSON", "If"}) {
    const Error error = error_from([&] { const states::Scanner scanner(state_of(call)); });
    EXPECT_EQ(error.code(), ErrorCode::unsupported) << call;
    EXPECT_TRUE(mentions(error, "finalizeAggregation")) << call;
  }
}

}  // namespace
}  // namespace colwire::test
