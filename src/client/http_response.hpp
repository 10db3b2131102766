#pragma once

#include <colwire/compression.hpp>
#include <colwire/framing.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "client/http_blocks.hpp"
#include "client/http_channel.hpp"
#include "client/job.hpp"
#include "protocol/trailer.hpp"

namespace colwire::client {

/// What the output format wrote, out of a response in any of its shapes. It ends only if the query succeeded.
///
///     body -> compression frames, if asked for -> packets, or else all but a trailer
class HttpResponse {
 public:
  /// For the request that `channel` has started. `compressed` says that it has `compress=1`.
  HttpResponse(HttpChannel& channel, Job& job, Watch& watch, const Deadline& patience, bool compressed,
               const Limits& limits);

  /// Nothing at the end.
  Task<std::optional<Block>> next_block(HttpBlocks& blocks);

  /// While the request is still being sent: takes in what has arrived. Output is an error.
  Task<> expect_nothing_yet();

  /// To the end.
  Task<> expect_nothing();

  /// At the end of output that nobody has parsed. A server without trailers may have put its message there.
  void check_for_bare_exception() const {
    if (!packets_ && !tagged_) throw_bare_exception();
  }

  bool framed() const { return packets_.has_value(); }

  /// The rows may still have been cut where a framed stream ends without its final counters.
  bool unconfirmed() const { return ending_ == Ending::unconfirmed; }

 private:
  /// The next output, which is none only at the end.
  Task<std::string_view> read();

  /// The same, but also none if it has not arrived.
  std::string_view read_arrived();

  /// For output that made no sense. Throws the server's message if that is what it was, or else `nonsense`.
  Task<> blame(Error nonsense);

  std::string_view read_body();
  std::string_view read_plain();
  std::string_view read_packets();
  std::string_view read_unframed();
  bool read_headers();
  void check_transfer();
  void keep_tail(std::string_view bytes);
  void throw_bare_exception() const;
  [[noreturn]] void fail_by_status() const;

  HttpChannel* channel_;
  Job* job_;
  Watch* watch_;
  Deadline patience_;
  Limits limits_;
  bool compressed_;

  bool started_ = false;
  bool failed_ = false;  // By the status or a header.
  bool tagged_ = false;  // A failure from here on would come as a trailer.
  bool ended_ = false;
  bool fed_end_ = false;
  std::string first_bytes_;
  std::string_view unread_;
  std::optional<FrameDecoder> frames_;
  std::optional<PacketDecoder> packets_;
  std::optional<Ending> ending_;
  std::optional<TrailerFilter> trailer_;
  std::string tail_;  // The last plain bytes, where a bare message could be.
  bool tail_is_whole_ = true;
};

}  // namespace colwire::client
