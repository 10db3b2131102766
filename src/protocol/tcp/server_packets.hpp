#pragma once

#include <colwire/events.hpp>
#include <colwire/native.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "base/final_error.hpp"
#include "base/input.hpp"
#include "protocol/tcp/features.hpp"

// What a server sends.

namespace colwire::tcp {

/// A server's wish for one direction.
struct ChunkingWish {
  bool chunked = false;
  bool optional = false;

  bool settle(bool client_prefers_chunks) const { return optional ? client_prefers_chunks : chunked; }
};

struct Hello {
  std::string version;         ///< `26.7.2`.
  std::uint64_t revision = 0;  ///< The connection's: the lower of the server's and ours.
  std::string timezone = "UTC";
  std::string display_name;
  ChunkingWish server_sends;
  ChunkingWish server_receives;
  std::map<std::string, std::string> settings;  ///< Those that the user's profile changes.
};

struct BlockPacket {
  enum class Kind { data, totals, extremes, log, profile_events };

  Kind kind;
  Block block;
};

/// What has been added since the previous one.
struct ProgressIncrement {
  Progress added;
};

struct ProfileInfo {
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::optional<std::uint64_t> rows_before_limit;
  std::optional<std::uint64_t> rows_before_aggregation;
};

struct TimezoneUpdate {
  std::string timezone;
};

struct Pong {};
struct EndOfStream {};

using ServerPacket = std::variant<Hello, BlockPacket, ProgressIncrement, ProfileInfo, TimezoneUpdate, ServerException,
                                  Pong, EndOfStream>;

/// Turns what a server sends, from its Hello on and without chunk sizes, into packets. It does no I/O.
class ServerPacketDecoder {
 public:
  explicit ServerPacketDecoder(const Limits& limits) : limits_(limits) {}

  /// Says how the answer to the next query will come. @pre The Hello has been read.
  void start_query(bool compressed);

  /// Lends `bytes` until `next` returns nothing, which it must have done since the last `feed`.
  void feed(std::string_view bytes, Owner owner = nullptr) { in_.feed(bytes, std::move(owner)); }

  /// The next packet that a client has a use for, or nothing if it needs more bytes.
  std::optional<ServerPacket> next();

 private:
  using Result = std::optional<ServerPacket>;

  bool has(Feature feature) const { return tcp::has(revision_, feature); }

  Task<Result> read_packet();
  Task<Result> read_hello();
  Task<Result> read_exception();
  Task<Result> read_progress();
  Task<Result> read_profile_info();
  Task<Result> read_timezone();
  Task<Result> read_block(std::optional<BlockPacket::Kind> kind, std::optional<Decoder>& decoder, bool compressed);
  Task<Result> skip_table_columns();
  Task<std::string> read_text();

  Limits limits_;
  std::uint64_t revision_ = 0;
  std::string server_version_;
  bool compressed_ = false;
  std::optional<Decoder> result_blocks_;  // Of one query, since an error counts its blocks and bytes.
  std::optional<Decoder> side_blocks_;    // Kept: for a small query, parsing their types again is much of the work.
  Input in_;
  std::optional<Task<Result>> task_;
  FinalError error_;
};

}  // namespace colwire::tcp
