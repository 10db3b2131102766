#pragma once

#include <colwire/native.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/tcp/chunks.hpp"
#include "protocol/tcp/client_packets.hpp"
#include "protocol/tcp/server_packets.hpp"

namespace colwire::tcp {

/// The client's side of one connection, without I/O: what it says goes to a sink, and what it hears is fed to it.
/// After a call has thrown, it is `broken`.
class Conversation {
 public:
  enum class State {
    greeting,
    idle,
    asking,  ///< A query has been started, and more of its text is to be sent.
    answering,
    inserting,     ///< The server has told its columns, and waits for rows.
    refused_rows,  ///< It has reported an error, and drops rows until their end.
    committing,
    broken,
  };

  struct Options {
    Compression compression = Compression::none;
    bool prefers_chunks = false;
    std::string quota_key{};
    Limits limits{};
  };

  using Tables = std::map<std::string, std::vector<Block>>;

  /// Says Hello. `wire` must outlive the conversation.
  Conversation(const Login& login, Options options, Sink& wire);

  State state() const { return state_; }

  /// The server's. @pre It has come.
  const Hello& hello() const { return hello_; }

  /// @pre Each of these three needs `idle`.
  void ping();
  void start(Query query, const Tables& tables = {});
  void ping_and_start(Query query, const Tables& tables = {});

  /// The next of a query's `more_sql_bytes`. Such a query has no tables. @pre `asking`, and no more than are left.
  void send_text(std::string_view text);

  /// Whether a ping has had no answer yet. A server answers one before it reads on.
  bool awaits_pong() const { return awaits_pong_; }

  /// @pre `inserting`, or for the second `refused_rows`.
  void send_rows(const Block& block);
  void end_rows();

  /// @pre `answering`. Old servers take a Cancel for the end of an INSERT's rows, and commit them.
  void cancel();

  /// Lends `bytes` until `next` returns nothing, which it must have done since the last `feed`.
  void feed(std::string_view bytes, Owner owner = nullptr);

  /// The next packet, or nothing if it needs more bytes. One that comes out of turn is an error.
  std::optional<ServerPacket> next();

 private:
  template <typename Write>
  void say(State then, Write write);
  template <typename Append>
  void add_packet(Append append);
  void add_block(std::string_view table, const Block& block);
  void add_end_of_blocks();
  void add_query(Query query, const Tables& tables);
  void agree(const Hello& hello);
  State after(const ServerPacket& packet, State before);

  Options options_;
  State state_ = State::greeting;
  Hello hello_;
  bool awaits_pong_ = false;
  std::uint64_t missing_text_ = 0;
  std::string after_text_;  // The rest of the query's packet.
  bool is_insert_ = false;

  PacketSink packets_;
  Encoder encoder_;
  std::string empty_block_;  // Every query needs one, and a compressor is slow to start.

  std::string_view unread_;  // Fed, and not yet given to the decoder.
  Owner owner_;
  std::optional<ChunkDecoder> chunks_;
  ServerPacketDecoder decoder_;
};

}  // namespace colwire::tcp
