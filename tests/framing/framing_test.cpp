#include <colwire/framing.hpp>

#include <gtest/gtest.h>

#include "framing/json.hpp"
#include "protocol/trailer.hpp"
#include "simd/base64.hpp"
#include "support/bytes.hpp"
#include "support/targets.hpp"

namespace colwire::test {
namespace {

using Kind = Payload::Kind;
constexpr Framing events = Framing::event_stream;
constexpr Framing base64 = Framing::json_each_packet_base64;
constexpr Framing text = Framing::json_each_packet_string;
constexpr std::array framings{events, base64, text};

std::string captured(const std::string& name, Framing framing) {
  return fixture("framing/" + name + "." + std::string(to_string(framing)));
}

struct Decoded {
  std::string payloads;
  std::vector<Packet> packets;  // Without the bytes of payloads.
  Ending ending = Ending::unconfirmed;
};

Decoded decode(PacketDecoder decoder, const Chunks& chunks) {
  Decoded decoded;
  for (const std::string& chunk : chunks) {
    decoder.feed(chunk);
    while (std::optional<Packet> packet = decoder.next()) {
      if (auto* payload = std::get_if<Payload>(&*packet)) decoded.payloads += std::exchange(payload->bytes, {});
      decoded.packets.push_back(*packet);
    }
  }
  decoded.ending = decoder.finish();
  return decoded;
}

Decoded decode(Framing framing, const std::string& stream) { return decode(PacketDecoder(framing), {stream}); }

Error decode_error(Framing framing, const std::string& stream) {
  return error_from([&] { decode(framing, stream); });
}

const std::string json_end = "{\"packet\":\"progress\",\"progress\":{\"result_rows\":\"1\"}}\n";
const std::string event_end = "event: progress\ndata: {\"result_rows\":\"1\"}\n\n";

// Base64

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

// Names

TEST(Framing, IsNamedInAnyCaseAndKnownByItsContentType) {
  EXPECT_EQ(parse_framing("eventSTREAM"), events);
  EXPECT_TRUE(mentions(error_from([] { parse_framing("sse"); }), "JSONEachPacketBase64"));
  for (const Framing framing : framings) EXPECT_EQ(framing_of_content_type(content_type(framing)), framing);
  EXPECT_EQ(framing_of_content_type("Application/X-NDJSON;Payload=\"Base64\" ; charset=utf-8"), base64);
  EXPECT_EQ(framing_of_content_type("application/x-ndjson; charset=UTF-8"), Framing::none);
  EXPECT_EQ(framing_of_content_type("application/octet-stream"), Framing::none);
}

// Decoder

TEST(PacketDecoder, JoinsTheServersPayloadsToItsUnframedOutputInAnyChunking) {
  for (const Framing framing : framings) {
    for (const Chunks& chunks : every_split(captured("totals", framing))) {
      const Decoded decoded = decode(PacketDecoder(framing), chunks);
      ASSERT_EQ(decoded.payloads, captured("totals", Framing::none));
      ASSERT_EQ(decoded.packets.size(), 4U);
      EXPECT_EQ(std::get<Payload>(decoded.packets[1]).kind, Kind::totals);
      EXPECT_EQ(std::get<Payload>(decoded.packets[2]).kind, Kind::extremes);
      EXPECT_EQ(std::get<Progress>(decoded.packets[3]).read_rows, 4U);
      EXPECT_EQ(decoded.ending, Ending::confirmed);
    }
  }
}

TEST(PacketDecoder, ReportsTheServersException) {
  for (const Framing framing : framings) {
    const Error error = decode_error(framing, captured("failed", framing));
    EXPECT_EQ(error.code(), ErrorCode::server);
    EXPECT_EQ(error.server_code(), 395);
    EXPECT_TRUE(mentions(error, "DB::Exception: a\uFFFDb"));
  }
}

TEST(PacketDecoder, LetsNoLaterPacketUndoAnException) {
  EXPECT_EQ(decode_error(text, captured("failed", text) + json_end).server_code(), 395);
}

TEST(PacketDecoder, ReportsThePlainAnswerOfAServerWithoutFraming) {
  for (const Framing framing : framings) {
    EXPECT_EQ(decode_error(framing, "Code: 115. DB::Exception: Unknown setting\n").server_code(), 115);
  }
}

TEST(PacketDecoder, CannotConfirmAnEmptyResult) {
  for (const Framing framing : framings) {
    const Decoded decoded = decode(framing, captured("empty", framing));
    EXPECT_EQ(decoded.payloads, "n\n");
    EXPECT_EQ(decoded.ending, Ending::unconfirmed);
  }
}

TEST(PacketDecoder, FindsEveryCutThatLosesMoreThanTheLastLineEnd) {
  for (const Framing framing : framings) {
    const std::string stream = captured("totals", framing);
    for (std::size_t size = 0; size < stream.size() - (framing == events ? 0 : 1); ++size) {
      ASSERT_EQ(decode_error(framing, stream.substr(0, size)).code(), ErrorCode::truncated) << size;
    }
  }
  EXPECT_EQ(decode(text, json_end.substr(0, json_end.size() - 1)).ending, Ending::confirmed);
}

TEST(PacketDecoder, FollowsTheRulesOfServerSentEvents) {
  const std::string stream =
      "\uFEFFevent:data\r: comment\r\nid: 7\nretry\ndata:YW\r\ndata: Jj\r\r"  // Any line end; data on two lines.
      "event: data\n\n"                                                       // No data: no event.
      "data: ZGVm\n\n"                                                        // No name: a "message".
      "data: ZA==\nevent: totals\n\n" +
      event_end + ": bye";
  for (const Chunks& chunks : every_split(stream)) EXPECT_EQ(decode(PacketDecoder(events), chunks).payloads, "abcd");
}

TEST(PacketDecoder, TakesEventsAsTextUnlessTheContentTypeSaysBase64) {
  const std::string stream =
      "event: data\ndata: a\ndata:  b\ndata\n\n"
      "event: profile_events\ndata: {\"name\":\"A\"}\ndata: {\"name\":\"B\"}\n\n" +
      event_end;
  const Decoded decoded = decode(PacketDecoder::for_content_type("text/event-stream"), {stream});
  EXPECT_EQ(decoded.payloads, "a\n b\n");
  EXPECT_EQ(std::get<ProfileEvents>(decoded.packets[1]), (ProfileEvents{{.name = "A"}, {.name = "B"}}));
}

TEST(PacketDecoder, SkipsUnknownKindsAndKeys) {
  const std::string stream = R"({"packet":"preview","data":"x"}

 {"data":"\u00e9\ud83d\ude00\\", "query":[1,{"a":null}], "packet":"data"}
{"packet":"progress","progress":{"new":[-1.5e3],"result_rows":7}}
)";
  const Decoded decoded = decode(text, stream);
  EXPECT_EQ(decoded.payloads, "é😀\\");
  EXPECT_EQ(std::get<Progress>(decoded.packets.at(1)), Progress{.result_rows = 7});
  EXPECT_EQ(decode(events, "event: preview\ndata: !\n\n" + event_end).packets.size(), 1U);
}

TEST(PacketDecoder, ReadsPayloadsThatOnlyStartAsTheServersDoInAnyChunking) {
  const std::string lines = R"({"packet":"data","data":"YWJjYWJjPz8\/YQ=="}
{"packet":"data","data":"eHl6eHl6","packet":"preview"}
{"data":"MTIz","packet":"data"}
{"packet":"data","data":"NDU2Nw"}
)";
  const std::string messages =
      "event: data\r\ndata: YWJjYW\r\ndata: JjPz8/YQ==\r\n\r\n"
      "event: data\rdata: eHl6eHl6\revent: preview\r\r"
      "data: MTIz\nevent: data\n\n"
      "event: data\n: comment\ndata: NDU2\ndata:Nw\n\n";
  for (const auto& [framing, stream] : {std::pair(base64, lines + json_end), std::pair(events, messages + event_end)}) {
    for (const Chunks& chunks : every_split(stream)) {
      ASSERT_EQ(decode(PacketDecoder(framing), chunks).payloads, "abcabc???a1234567");
    }
  }
}

TEST(PacketDecoder, ReadsAPayloadOfManyChunks) {
  std::string bytes(200'001, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i * i >> 5);
  const std::string stream = "event: data\ndata: " + base64_bit_by_bit(bytes) + "\n\n" + event_end;
  for (const std::size_t size : {1461, 100'003, 300'000}) {
    EXPECT_TRUE(decode(PacketDecoder(events), chunks_of(stream, size)).payloads == bytes) << size;
  }
}

TEST(PacketDecoder, SaysWhereAndWhyAPacketIsCorrupt) {
  const std::vector<std::tuple<Framing, std::string, std::string>> cases{
      {base64, R"({"packet":"data","data":"1\t2"})", "try JSONEachPacketString"},
      {text, R"({"packet":"data"})", "expected the key \"data\""},
      {text, R"({"packet":"data","data":"a","data":"b"})", "twice"},
      {text, R"({"n":1})", "the key \"packet\""},
      {text, R"({"packet":"data","data":"\x"})", "JSON escape"},
      {text, R"({"packet":"data","data":"\ud800"})", "surrogate"},
      {text, R"({"packet":"data","data":"a"}})", "the end of the JSON"},
      {text, R"({"packet":"progress","progress":{"read_rows":"18446744073709551616"}})", "64-bit integer"},
      {events, "event: data\ndata: Y*Jj\n", "character 1"},
      {events, "event: data\ndata: YWJjYWJjY*Jj\n", "character 9"},
      {base64, R"({"packet":"data","data":"YWJjYWJjY*Jj"})", "character 9"},
      {events, "event: data\ndata: YWJj{}\nevent: progress\n", "found Base64"},
      {events, "event: exception\ndata: {}\n", "found nothing"},
  };
  for (const auto& [framing, packet, words] : cases) {
    const std::string& first = framing == events ? event_end : json_end;
    const Error error = decode_error(framing, std::string(first).append(packet).append("\n"));
    EXPECT_EQ(error.code(), ErrorCode::corrupt) << packet;
    EXPECT_EQ(error.offset(), first.size()) << packet;
    EXPECT_TRUE(mentions(error, words)) << error.what();
  }
}

TEST(PacketDecoder, NamesTheFramingThatItWasGivenInstead) {
  EXPECT_TRUE(mentions(decode_error(text, event_end), "try EventStream"));
  EXPECT_TRUE(mentions(decode_error(events, json_end), "try JSONEachPacketBase64"));
}

TEST(PacketDecoder, RefusesPacketsPastTheLimits) {
  const auto refusal = [](Framing framing, const Chunks& chunks) {
    return error_from([&] { decode(PacketDecoder(framing, {.max_frame_bytes = 500, .max_depth = 50}), chunks); });
  };
  EXPECT_TRUE(mentions(refusal(text, Chunks(501, "{")), "max_frame_bytes"));
  EXPECT_TRUE(mentions(refusal(events, Chunks(200, "data: AAAA\n")), "max_frame_bytes"));
  EXPECT_TRUE(mentions(
      refusal(events, {"event: data\n", "data: " + std::string(400, 'A'), "\ndata: " + std::string(400, 'A') + "\n"}),
      "max_frame_bytes"));
  EXPECT_TRUE(mentions(refusal(base64, chunks_of(R"({"packet":"data","data":")" + std::string(500, 'A'), 7)),
                       "max_frame_bytes"));
  EXPECT_TRUE(mentions(refusal(text, {"{\"a\":" + std::string(60, '[') + "\n"}), "max_depth"));
}

// Encoder

TEST(PacketEncoder, WritesTheServersOwnBytes) {
  for (const Framing framing : framings) {
    for (const char* name : {"totals", "failed", "empty", "events"}) {
      const std::string stream = captured(name, framing);
      std::string written;
      StringSink sink(written);
      PacketEncoder encoder(sink, framing);
      PacketDecoder decoder(framing);
      decoder.feed(stream);
      while (const std::optional<Packet> packet = decoder.next()) {
        if (const auto* payload = std::get_if<Payload>(&*packet)) encoder.write(*payload);
        if (const auto* profile = std::get_if<ProfileEvents>(&*packet)) encoder.write(*profile);
        if (const auto* progress = std::get_if<Progress>(&*packet)) encoder.finish(*progress);
        if (const auto* exception = std::get_if<ServerException>(&*packet)) encoder.fail(*exception);
      }
      EXPECT_EQ(written, stream);
    }
  }
}

TEST(PacketEncoder, WritesALogPacketInValidUtf8) {
  LogEntry entry{"2026-01-02 03:04:05.000006", "h", "q\xff\xc0", 7, LogPriority::debug, "s", "a\nb"};
  std::string written;
  StringSink sink(written);
  PacketEncoder(sink, text).write(entry);
  EXPECT_EQ(written, R"({"packet":"log","log":{"event_time":"2026-01-02 03:04:05.000006","host_name":"h",)"
                     "\"query_id\":\"q\uFFFD\","
                     R"("thread_id":"7","priority":"Debug","source":"s","text":"a\nb"}})"
                     "\n");
  entry.query_id = "q\uFFFD";
  EXPECT_EQ(std::get<LogEntry>(decode(text, written + json_end).packets[0]), entry);
}

TEST(ValidUtf8, ReplacesOverlongFormsSurrogatesAndCutSequences) {
  EXPECT_EQ(framing::to_valid_utf8("\xe0\x80\x80-\xed\xa0\x80-\xf4\x90\x80\x80-😀\xe2\x82"),
            "\uFFFD-\uFFFD-\uFFFD-😀\uFFFD");
}

TEST(PacketEncoder, KeepsTheFinalCountersForTheLastPacket) {
  std::string written;
  StringSink sink(written);
  PacketEncoder encoder(sink, events);
  encoder.write(Payload{});
  encoder.write(Progress{.read_rows = 1, .result_rows = 2, .result_bytes = 3, .memory_usage = 4});
  EXPECT_EQ(written, "event: progress\ndata: {\"read_rows\":\"1\"}\n\n");
}

TEST(PacketEncoder, RefusesPacketsOutOfOrder) {
  for (const bool success : {true, false}) {
    std::string written;
    StringSink sink(written);
    PacketEncoder encoder(sink, text);
    encoder.write(Payload{Kind::extremes, "e"});
    EXPECT_THROW(encoder.write(Payload{Kind::totals, "t"}), Error);
    success ? encoder.finish({}) : encoder.fail({1, "no"});
    const std::string whole = written;
    EXPECT_THROW(encoder.write(Payload{Kind::data, "d"}), Error);
    EXPECT_THROW(encoder.fail({1, "no"}), Error);
    EXPECT_THROW(encoder.finish({}), Error);
    EXPECT_EQ(written, whole);
  }
}

TEST(PacketEncoder, WritesOnlyPayloadsWithoutFraming) {
  std::string written;
  StringSink sink(written);
  PacketEncoder encoder(sink, Framing::none);
  encoder.write(Payload{Kind::data, "a"});
  encoder.write(Progress{.read_rows = 1});
  encoder.write(Payload{Kind::totals, "b"});
  encoder.finish({.result_rows = 1});
  EXPECT_EQ(written, "ab");
}

// Fails once, after `room` bytes or else in `finish`, and would then take anything: a retry would show.
struct FailingSink final : Sink {
  void write(std::string_view bytes) override {
    taken += failed ? bytes : bytes.substr(0, room - taken.size());
    if (taken.size() == room) finish();
  }
  void finish() override {
    if (!std::exchange(failed, true)) throw Error(ErrorCode::io, "full");
  }
  std::size_t room = 0;
  std::string taken;
  bool failed = false;
};

TEST(PacketEncoder, AddsNothingAfterAWriteThatFailedAtAnyByte) {
  const auto write_all = [](PacketEncoder& encoder, bool success) {
    encoder.write(Payload{Kind::data, "rows\n"});
    encoder.write(Progress{.read_rows = 1});
    encoder.write(LogEntry{.text = "text"});
    encoder.write(ProfileEvents{{.name = "Query"}});
    success ? encoder.finish({.result_rows = 1}) : encoder.fail({1, "Code: 1. no"});
  };
  for (const Framing framing : framings) {
    for (const bool success : {true, false}) {
      std::string whole;
      StringSink healthy(whole);
      PacketEncoder reference(healthy, framing);
      write_all(reference, success);
      for (std::size_t room = 0; room <= whole.size() + 1; ++room) {
        FailingSink sink;
        sink.room = room;
        PacketEncoder encoder(sink, framing);
        EXPECT_EQ(error_from([&] { write_all(encoder, success); }).code(), ErrorCode::io);
        EXPECT_EQ(error_from([&] { encoder.write(Payload{Kind::data, "rows\n"}); }).code(), ErrorCode::io);
        EXPECT_EQ(error_from([&] { encoder.fail({1, "late"}); }).code(), ErrorCode::io);
        EXPECT_EQ(error_from([&] { encoder.finish({}); }).code(), ErrorCode::io);
        ASSERT_EQ(sink.taken, whole.substr(0, room));
      }
    }
  }
}

// UnframedSource

struct ChunkSource final : Source {
  explicit ChunkSource(std::string_view bytes) : chunks(chunks_of(bytes, 7)) {}
  std::string_view read() override { return next < chunks.size() ? chunks[next++] : std::string_view(); }
  std::string name() const override { return "saved"; }
  Chunks chunks;
  std::size_t next = 0;
};

TEST(UnframedSource, CanLeaveOutTotalsAndExtremes) {
  ChunkSource framed(captured("totals", events));
  UnframedSource source(framed, events, {.data_only = true});
  const std::string plain = captured("totals", Framing::none);
  EXPECT_EQ(source.read(), plain.substr(0, plain.find("\n\n") + 1));
  EXPECT_EQ(source.read(), "");
  EXPECT_EQ(source.ending(), Ending::confirmed);
}

TEST(UnframedSource, ThrowsWhereAFailedStreamEnds) {
  ChunkSource framed(captured("failed", base64));
  UnframedSource source(framed, base64, {});
  EXPECT_EQ(source.read(), "0\n");
  EXPECT_TRUE(mentions(error_from([&] { source.read(); }), "saved: Code: 395."));
}

// The trailer of an unframed body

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
