#include <colwire/framing.hpp>

#include <gtest/gtest.h>

#include "framing/json.hpp"
#include "support/bytes.hpp"
#include "support/chunk_source.hpp"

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

TEST(UnframedSource, CanLeaveOutTotalsAndExtremes) {
  ChunkSource framed(chunks_of(captured("totals", events), 7));
  UnframedSource source(framed, events, {.data_only = true});
  const std::string plain = captured("totals", Framing::none);
  EXPECT_EQ(source.read(), plain.substr(0, plain.find("\n\n") + 1));
  EXPECT_EQ(source.read(), "");
  EXPECT_EQ(source.ending(), Ending::confirmed);
}

TEST(UnframedSource, ThrowsWhereAFailedStreamEnds) {
  ChunkSource framed(chunks_of(captured("failed", base64), 7));
  UnframedSource source(framed, base64, {});
  EXPECT_EQ(source.read(), "0\n");
  EXPECT_TRUE(mentions(error_from([&] { source.read(); }), "saved: Code: 395."));
}

}  // namespace
}  // namespace colwire::test
