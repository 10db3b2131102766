#include "protocol/tcp/server_packets.hpp"

#include <algorithm>
#include <utility>

namespace colwire::tcp {
namespace {

enum class ServerCode : std::uint64_t {
  hello = 0,
  data = 1,
  exception = 2,
  progress = 3,
  pong = 4,
  end_of_stream = 5,
  profile_info = 6,
  totals = 7,
  extremes = 8,
  log = 10,
  table_columns = 11,
  profile_events = 14,
  timezone_update = 17,
  profile_traces = 19,
};

// ClickHouse has under two thousand settings, and a few rules at most.
constexpr std::uint64_t max_hello_items = 10'000;

ChunkingWish parse_wish(std::string_view text) {
  constexpr std::string_view suffix = "_optional";
  const bool optional = text.ends_with(suffix);
  const std::string_view mode = text.substr(0, text.size() - (optional ? suffix.size() : 0));
  if (mode != "chunked" && mode != "notchunked") {
    fail(ErrorCode::corrupt, "expected a chunking mode in the server's Hello, found {}", excerpt(text));
  }
  return {mode == "chunked", optional};
}

Task<> skip_strings(Input& in, std::uint64_t count) {
  for (; count > 0; --count) {
    const std::uint64_t size = co_await in.varuint();
    co_await in.skip(size);
  }
}

}  // namespace

void ServerPacketDecoder::start_query(bool compressed) {
  if (std::exchange(compressed_, compressed) != compressed) side_blocks_.reset();
  result_blocks_.reset();
}

std::optional<ServerPacket> ServerPacketDecoder::next() {
  return error_.guard([this]() -> Result {
    while (task_ || !in_.available().empty()) {
      if (!task_) task_.emplace(read_packet());
      in_.resume();
      in_.release_chunk();
      if (!task_->done()) break;
      Result packet = task_->result();
      task_.reset();
      if (packet) return packet;
    }
    return std::nullopt;
  });
}

Task<ServerPacketDecoder::Result> ServerPacketDecoder::read_packet() {
  using Kind = BlockPacket::Kind;
  const std::uint64_t number = co_await in_.varuint();
  const auto code = static_cast<ServerCode>(number);
  if (code == ServerCode::exception) co_return co_await read_exception();
  if (revision_ == 0) {
    if (code == ServerCode::hello) co_return co_await read_hello();
    if (number == 'H') fail(ErrorCode::corrupt, "expected ClickHouse's TCP protocol, found HTTP; try http://");
    fail(ErrorCode::corrupt, "expected ClickHouse's Hello, found packet {}; is this its TCP port, and is it TLS?",
         number);
  }

  const bool side_compressed = compressed_ && has(Feature::compressed_side_packets);
  switch (code) {
    case ServerCode::data: co_return co_await read_block(Kind::data, result_blocks_, compressed_);
    case ServerCode::totals: co_return co_await read_block(Kind::totals, result_blocks_, compressed_);
    case ServerCode::extremes: co_return co_await read_block(Kind::extremes, result_blocks_, compressed_);
    case ServerCode::log: co_return co_await read_block(Kind::log, side_blocks_, side_compressed);
    case ServerCode::profile_events: co_return co_await read_block(Kind::profile_events, side_blocks_, side_compressed);
    case ServerCode::profile_traces: co_return co_await read_block(std::nullopt, side_blocks_, side_compressed);
    case ServerCode::table_columns: co_return co_await skip_table_columns();
    case ServerCode::progress: co_return co_await read_progress();
    case ServerCode::profile_info: co_return co_await read_profile_info();
    case ServerCode::timezone_update: co_return co_await read_timezone();
    case ServerCode::pong: co_return Pong{};
    case ServerCode::end_of_stream: co_return EndOfStream{};
    default: fail(ErrorCode::corrupt, "expected a packet for a client, found one of type {}", number);
  }
}

Task<std::string> ServerPacketDecoder::read_text() { return in_.string(limits_.max_type_bytes, "max_type_bytes"); }

Task<ServerPacketDecoder::Result> ServerPacketDecoder::read_hello() {
  Hello hello;
  co_await skip_strings(in_, 1);  // "ClickHouse".
  const std::uint64_t major = co_await in_.varuint();
  const std::uint64_t minor = co_await in_.varuint();
  const std::uint64_t server_revision = co_await in_.varuint();
  hello.version = fmt::format("{}.{}", major, minor);
  server_version_ = hello.version;
  hello.revision = revision_ = std::min(server_revision, newest_revision);
  if (!has(Feature::client_info)) fail(ErrorCode::unsupported, "protocol revision {} is too old", revision_);

  if (has(Feature::parallel_replicas_version)) co_await in_.varuint();
  if (has(Feature::server_timezone)) hello.timezone = co_await read_text();
  if (has(Feature::display_name)) hello.display_name = co_await read_text();
  if (has(Feature::version_patch)) {
    const std::uint64_t patch = co_await in_.varuint();
    hello.version += fmt::format(".{}", patch);
  }
  if (has(Feature::chunking)) {
    const std::string sends = co_await read_text();
    const std::string receives = co_await read_text();
    hello.server_sends = parse_wish(sends);
    hello.server_receives = parse_wish(receives);
  }
  if (has(Feature::password_rules)) {
    const std::uint64_t rules = co_await in_.varuint();
    if (rules > max_hello_items) fail(ErrorCode::corrupt, "the server's Hello claims {} password rules", rules);
    co_await skip_strings(in_, 2 * rules);
  }
  if (has(Feature::nonce)) co_await in_.skip(8);
  for (std::uint64_t count = 0, bytes = 0; has(Feature::server_settings); ++count) {
    const std::string name = co_await read_text();
    if (name.empty()) break;
    co_await in_.varuint();  // Flags.
    const std::string value = co_await read_text();
    bytes += name.size() + value.size();
    if (count > max_hello_items || bytes > limits_.max_type_bytes) {
      fail(ErrorCode::corrupt, "the settings in the server's Hello do not end");
    }
    hello.settings[name] = value;
  }
  if (has(Feature::query_plan_version)) co_await in_.varuint();
  if (has(Feature::cluster_function_version)) co_await in_.varuint();
  co_return std::move(hello);
}

// Old servers may chain the causes after the first. Each message already quotes the next.
Task<ServerPacketDecoder::Result> ServerPacketDecoder::read_exception() {
  std::optional<ServerException> first;
  for (std::uint8_t more = 1; more != 0;) {
    const auto code = co_await in_.fixed<std::int32_t>();
    co_await skip_strings(in_, 1);  // The class.
    const std::string message = co_await read_text();
    co_await skip_strings(in_, 1);  // The stack.
    more = co_await in_.fixed<std::uint8_t>();
    if (!first) first = ServerException{code, fmt::format("Code: {}. {}", code, message)};
  }
  co_return std::move(*first);
}

Task<ServerPacketDecoder::Result> ServerPacketDecoder::read_progress() {
  ProgressIncrement packet;
  Progress& added = packet.added;
  added.read_rows = co_await in_.varuint();
  added.read_bytes = co_await in_.varuint();
  added.total_rows_to_read = co_await in_.varuint();
  if (has(Feature::total_bytes_progress)) added.total_bytes_to_read = co_await in_.varuint();
  if (has(Feature::written_progress)) {
    added.written_rows = co_await in_.varuint();
    added.written_bytes = co_await in_.varuint();
  }
  if (has(Feature::elapsed_progress)) added.elapsed_ns = co_await in_.varuint();
  co_return packet;
}

Task<ServerPacketDecoder::Result> ServerPacketDecoder::read_profile_info() {
  ProfileInfo info;
  info.rows = co_await in_.varuint();
  co_await in_.varuint();  // Blocks.
  info.bytes = co_await in_.varuint();
  const auto limited = co_await in_.fixed<std::uint8_t>();
  const std::uint64_t rows_before_limit = co_await in_.varuint();
  if (limited != 0) info.rows_before_limit = rows_before_limit;
  co_await in_.skip(1);  // No longer used.
  if (has(Feature::rows_before_aggregation)) {
    const auto aggregated = co_await in_.fixed<std::uint8_t>();
    const std::uint64_t rows_before_aggregation = co_await in_.varuint();
    if (aggregated != 0) info.rows_before_aggregation = rows_before_aggregation;
  }
  co_return info;
}

Task<ServerPacketDecoder::Result> ServerPacketDecoder::read_timezone() {
  TimezoneUpdate update;
  update.timezone = co_await read_text();
  co_return std::move(update);
}

// A block does not say how long it is: only its decoder knows where the next packet starts.
Task<ServerPacketDecoder::Result> ServerPacketDecoder::read_block(std::optional<BlockPacket::Kind> kind,
                                                                  std::optional<Decoder>& decoder, bool compressed) {
  co_await skip_strings(in_, 1);  // A table's name, for blocks that go the other way.
  if (!decoder) {
    decoder.emplace(DecodeOptions{
        .revision = revision_, .compressed = compressed, .limits = limits_, .server_version = server_version_});
  }
  std::optional<Block> block;
  while (!block) {
    co_await in_.more();
    decoder->feed(in_.available(), in_.owner());
    block = decoder->next();
    in_.advance(in_.available().size() - (block ? decoder->take_unread().size() : 0));
  }
  if (!kind) co_return std::nullopt;
  BlockPacket packet{*kind, std::move(*block)};
  co_return std::move(packet);
}

// The columns' default expressions, for a client that fills them in itself.
Task<ServerPacketDecoder::Result> ServerPacketDecoder::skip_table_columns() {
  if (!compressed_ || !has(Feature::compressed_side_packets)) {
    co_await skip_strings(in_, 2);
    co_return std::nullopt;
  }
  FrameDecoder frames(limits_);
  Input plain;
  Task<> strings = skip_strings(plain, 2);
  while (!strings.done()) {
    co_await in_.more();
    frames.feed(in_.available());
    const std::optional<Frame> frame = frames.next();
    if (frame) {
      plain.feed(frame->data);
      plain.resume();
    }
    in_.advance(in_.available().size() - (frame ? frames.take_unread().size() : 0));
  }
  strings.result();
  co_return std::nullopt;
}

}  // namespace colwire::tcp
