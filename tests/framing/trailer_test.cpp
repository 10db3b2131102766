#include "protocol/trailer.hpp"

#include <gtest/gtest.h>

#include "support/bytes.hpp"

namespace colwire::test {
namespace {

const std::string tag = "dfpmypbcrborjzor";
const std::string trailer =
    "\r\n__exception__\r\n" + tag + "\r\nCode: 395. DB::Exception: no\n29 " + tag + "\r\n__exception__\r\n";

std::pair<std::string, std::optional<ServerException>> filtered(const Chunks& chunks, std::string_view own_tag = tag) {
  TrailerFilter filter(own_tag);
  std::string data;
  for (const std::string& chunk : chunks) data += filter.pass(chunk);
  return {filter.exception() ? data : data.append(filter.held()), filter.exception()};
}

TEST(Trailer, NeverReachesTheDecoderInAnyChunking) {
  for (const Chunks& chunks : every_split("rows\r\n__exc\r\n" + trailer)) {
    const auto [data, exception] = filtered(chunks);
    EXPECT_EQ(data, "rows\r\n__exc\r\n");
    EXPECT_EQ(exception, (ServerException{395, "Code: 395. DB::Exception: no"}));
  }
}

TEST(Trailer, WithAnotherTagIsData) {
  for (const Chunks& chunks : every_split(trailer)) {
    const auto [data, exception] = filtered(chunks, "aaaaaaaaaaaaaaaa");
    EXPECT_EQ(data, trailer);
    EXPECT_EQ(exception, std::nullopt);
  }
}

TEST(Trailer, IsAFailureEvenWhenCut) { EXPECT_EQ(filtered({trailer.substr(0, 50)}).second->code, 395); }

TEST(Trailer, InASavedFileMustBeWholeAndLast) {
  EXPECT_EQ(find_trailer("rows" + trailer)->offset, 4U);
  EXPECT_EQ(find_trailer(trailer + "rows"), std::nullopt);
  EXPECT_EQ(find_trailer(std::string(trailer).replace(trailer.find("29"), 2, "28")), std::nullopt);
}

TEST(Trailer, IsWrittenAsTheServerDoesAndWithinItsSize) {
  EXPECT_EQ(make_trailer(tag, "Code: 395. DB::Exception: no"), trailer);
  const std::string longest = make_trailer(tag, std::string(20'000, 'x'));
  EXPECT_EQ(longest.size(), max_trailer_bytes);
  EXPECT_EQ(filtered({"rows" + longest}).first, "rows");
}

TEST(BareException, IsFoundAfterDataAndAroundAQuotedOne) {
  const std::string message = "Code: 279. DB::NetException: tried: Code: 210. DB::NetException: refused";
  EXPECT_EQ(find_bare_exception("Code: 1. DB::Exception: data\x01" + message + "\n")->exception.message, message);
  EXPECT_EQ(find_bare_exception("rowsCode: 395, e.displayText() = DB::Exception: no")->exception.code, 395);
  EXPECT_EQ(find_bare_exception("Code: 5 is a row"), std::nullopt);
}

}  // namespace
}  // namespace colwire::test
