#include <gtest/gtest.h>

#include "base/budget.hpp"
#include "base/cursor.hpp"
#include "base/input.hpp"
#include "base/magnitude.hpp"
#include "support/bytes.hpp"

namespace colwire::test {
namespace {

TEST(VarUInt, MatchesTheSpecExampleBothWays) {
  Buffer written;
  written.append_varuint(300);
  EXPECT_EQ(written.view(), hex("ac 02"));
  EXPECT_EQ(Cursor(hex("ac 02")).varuint(), 300U);
}

TEST(VarUInt, TakesAllOf64BitsAndNoMore) {
  EXPECT_EQ(Cursor(hex("ff ff ff ff ff ff ff ff ff 01")).varuint(), ~std::uint64_t{0});
  EXPECT_EQ(error_from([] { Cursor(hex("ff ff ff ff ff ff ff ff ff 02")).varuint(); }).code(), ErrorCode::corrupt);
  EXPECT_EQ(error_from([] { Cursor(hex("ff")).varuint(); }).code(), ErrorCode::truncated);
}

TEST(Input, ResumesAStringAtAnyByte) {
  const std::string text(200, 'x');
  for (const Chunks& chunks : every_split(str(text))) {
    Input in;
    Task<std::string> task = in.string(1000, "max_string_bytes");
    for (const std::string& chunk : chunks) {
      ASSERT_FALSE(task.done());
      in.feed(chunk);
      in.resume();
    }
    ASSERT_TRUE(task.done());
    EXPECT_EQ(task.result(), text);
    EXPECT_EQ(in.offset(), 202U);
  }
}

TEST(Input, TakesMemoryAsBytesArriveNotAsCountsClaim) {
  Input in;
  Buffer buffer;
  in.feed("12345678");
  const Task<> task = in.read(buffer, 100'000'000, 8);
  EXPECT_FALSE(task.done());
  EXPECT_LE(buffer.capacity(), 1U << 20);
}

TEST(Budget, ChargesLiveBuffersAndNamesTheLimit) {
  Budget budget(4096);
  const Budget::Scope scope(budget);
  for (int i = 0; i < 3; ++i) Buffer::filled(4096, 0);
  const Buffer held = Buffer::filled(4096, 0);
  const Error error = error_from([] { Buffer::filled(1, 0); });
  EXPECT_EQ(error.code(), ErrorCode::limit_exceeded);
  EXPECT_TRUE(mentions(error, "max_block_bytes = 4096")) << error.what();
}

TEST(Budget, RefusesASizeThatOverflows) {
  EXPECT_EQ(error_from([] { Buffer::uninitialized(1ULL << 61, 8); }).code(), ErrorCode::limit_exceeded);
}

TEST(Error, SaysWhereFromTheOutsideIn) {
  const Error inner(ErrorCode::corrupt, "expected 17, found 12", {.offset = 81920});
  EXPECT_STREQ(inner.within({.source = "events.native", .block = 3, .column = "tags", .offset = 1}).what(),
               "events.native: block 3, column \"tags\", byte 81920: expected 17, found 12");
}

TEST(Error, ShowsUntrustedBytesHarmlessly) { EXPECT_EQ(excerpt("é\x1b[2J\n\xff"), R"("é\x1b[2J\n\xff")"); }

TEST(Magnitude, PrintsTheExtremesOfWideIntegers) {
  EXPECT_EQ(to_string(UInt256(-1)), "115792089237316195423570985008687907853269984665640564039457584007913129639935");
  Int128 lowest;
  lowest.limbs[1] = 1ULL << 63;
  EXPECT_EQ(to_string(lowest), "-170141183460469231731687303715884105728");
  EXPECT_EQ(to_string(Int256(0)), "0");
}

TEST(Magnitude, KnowsTheRangeOfEachWidth) {
  char byte = 0;
  EXPECT_TRUE((Magnitude{{128}, true}).to_bytes(&byte, 1, true));
  EXPECT_EQ(byte, '\x80');
  EXPECT_FALSE((Magnitude{{128}, false}).to_bytes(&byte, 1, true));
  EXPECT_FALSE((Magnitude{{129}, true}).to_bytes(&byte, 1, true));
  EXPECT_FALSE((Magnitude{{1}, true}).to_bytes(&byte, 1, false));
  EXPECT_FALSE((Magnitude{{256}, false}).to_bytes(&byte, 1, false));
}

}  // namespace
}  // namespace colwire::test
