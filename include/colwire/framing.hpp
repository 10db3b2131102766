#pragma once

#include <colwire/events.hpp>
#include <colwire/limits.hpp>
#include <colwire/stream.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

// ClickHouse's `framing_output_format`: a result, its progress, its log and its failure in one HTTP body.

#pragma GCC visibility push(default)
namespace colwire {

/// The values of that setting.
enum class Framing { none, event_stream, json_each_packet_base64, json_each_packet_string };

/// From ClickHouse's name in any letter case. Throws, listing the names, if it is none of them.
Framing parse_framing(std::string_view name);
std::string_view to_string(Framing framing);

/// The Content-Type of a response in this framing. Empty for `none`, where the output format decides.
std::string_view content_type(Framing framing);

/// The framing that a Content-Type announces; `none` for any other type.
Framing framing_of_content_type(std::string_view header);

/// A piece of what the output format wrote. The pieces need not end where rows or blocks do.
struct Payload {
  enum class Kind { data, totals, extremes };

  Kind kind = Kind::data;
  std::string_view bytes{};

  friend bool operator==(const Payload&, const Payload&) = default;
};

/// Later releases may add alternatives.
using Packet = std::variant<Payload, Progress, LogEntry, ProfileEvents, ServerException>;

/// What the end of a stream that shows no failure proves.
enum class Ending {
  confirmed,    ///< The last packet has the final counters, which only a successful query gets.
  unconfirmed,  ///< An empty result, or a stream cut right after a progress packet. Only the transport can tell.
};

/// Turns a framed stream, cut anywhere, into packets. It does no I/O. One thread at a time.
class PacketDecoder {
 public:
  /// A packet may take `limits.max_frame_bytes`.
  explicit PacketDecoder(Framing framing, const Limits& limits = {});

  /// For a response with this header. It takes event payloads as text unless the header says `payload=base64`.
  static PacketDecoder for_content_type(std::string_view header, const Limits& limits = {});

  PacketDecoder(PacketDecoder&&) noexcept;
  PacketDecoder& operator=(PacketDecoder&&) noexcept;
  ~PacketDecoder();

  /// Lends `bytes` until `next` returns nothing, which it must have done since the last `feed`.
  void feed(std::string_view bytes);

  /// A temporary would be gone before `next` reads it.
  template <std::same_as<std::string> Temporary>
  void feed(Temporary&& bytes) = delete;

  /// The next whole packet of a known kind, or nothing if it needs more bytes. A payload is valid until the next call.
  std::optional<Packet> next();

  /// Throws `ErrorCode::server` if the stream held an exception, and `ErrorCode::truncated` if it was cut.
  Ending finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Writes packets to a sink, and fails closed: once a write has failed or the stream has ended, every call throws
/// and writes nothing. With `Framing::none` it writes the payloads alone. One thread at a time.
class PacketEncoder {
 public:
  /// `target` must outlive the encoder.
  PacketEncoder(Sink& target, Framing framing);
  PacketEncoder(PacketEncoder&&) noexcept;
  PacketEncoder& operator=(PacketEncoder&&) noexcept;
  ~PacketEncoder();

  /// An empty payload makes no packet. Totals cannot follow extremes.
  void write(const Payload& payload);

  /// For a packet too large to hold: its payload in pieces, which are passed on as they come. Any call but another
  /// piece of the same kind ends it. `write(Payload)` adds a last piece first, which may be empty.
  void write_piece(const Payload& piece);

  /// These three flush the target. `write(Progress)` leaves out the final counters.
  void write(const Progress& progress);
  void write(const LogEntry& entry);
  void write(const ProfileEvents& events);

  /// Ends the stream as a success, and finishes the target.
  void finish(const Progress& final_progress);

  /// Ends the stream as a failure, and finishes the target. `Framing::none` cannot say so, and only flushes.
  void fail(const ServerException& exception);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// The payloads of a framed source. Where the stream holds an exception or is cut, `read` throws instead of ending.
class UnframedSource final : public Source {
 public:
  /// The callback runs on the thread that is reading.
  struct Options {
    bool data_only = false;                          ///< Leave out totals and extremes.
    std::function<void(const Packet&)> on_packet{};  ///< Sees every packet, before its payload is returned.
    Limits limits{};
  };

  /// `framed` must outlive this source.
  UnframedSource(Source& framed, Framing framing, Options options);
  UnframedSource(Source& framed, Framing framing) : UnframedSource(framed, framing, Options()) {}

  std::string_view read() override;
  std::string name() const override { return framed_->name(); }

  /// Known once `read` has returned nothing. A reader that found rows must take `unconfirmed` as a cut stream.
  std::optional<Ending> ending() const { return ending_; }

 private:
  Source* framed_;
  Options options_;
  PacketDecoder decoder_;
  std::optional<Ending> ending_;
};

/// `text` as a string of JSON, with U+FFFD in place of what is not UTF-8.
std::string json_string(std::string_view text);

}  // namespace colwire
#pragma GCC visibility pop
