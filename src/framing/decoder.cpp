#include <colwire/framing.hpp>

#include <algorithm>
#include <utility>

#include "base/budget.hpp"
#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "framing/bodies.hpp"
#include "framing/lines.hpp"
#include "framing/names.hpp"
#include "simd/base64.hpp"

namespace colwire {
namespace {

using framing::JsonReader;

std::optional<Payload::Kind> payload_kind(std::string_view name) {
  const auto& names = framing::payload_names;
  const auto* found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Payload::Kind>(found - names.begin()));
}

bool is_auxiliary(std::string_view kind) {
  return kind == "progress" || kind == "log" || kind == "profile_events" || kind == "exception";
}

Ending ending_of(const Progress& progress) {
  const auto proves = [&](const framing::Counter& counter) { return counter.final && progress.*counter.member != 0; };
  const bool proven = std::any_of(framing::counters.begin(), framing::counters.end(), proves);
  return proven ? Ending::confirmed : Ending::unconfirmed;
}

}  // namespace

class PacketDecoder::Impl {
 public:
  Impl(Framing framing, const Limits& limits)
      : framing_(framing),
        base64_(framing != Framing::json_each_packet_string),
        limits_(limits),
        lines_(limits.max_frame_bytes) {}

  void take_payloads_as_text() { base64_ = false; }

  void feed(std::string_view bytes) {
    if (!lines_.drained() || !unframed_.empty()) {
      fail(ErrorCode::invalid_argument, "feed was called before next had used up the previous bytes");
    }
    if (framing_ == Framing::none) {
      unframed_ = bytes;
    } else {
      lines_.feed(bytes);
    }
  }

  std::optional<Packet> next() {
    return guarded([this]() -> std::optional<Packet> {
      if (!unframed_.empty()) return Payload{.bytes = std::exchange(unframed_, {})};
      while (const std::optional<std::string_view> line = next_line()) {
        if (std::optional<Packet> packet = read_line(*line)) return packet;
      }
      return std::nullopt;
    });
  }

  Ending finish() {
    return guarded([this] {
      if (!lines_.drained() || !unframed_.empty()) {
        fail(ErrorCode::invalid_argument, "finish was called before next had used up the bytes");
      }
      if (framing_ == Framing::none) return Ending::unconfirmed;
      const bool inside_packet = !read_unfinished_line() || inside_event_;
      if (exception_) throw exception_->to_error();
      if (inside_packet) fail(ErrorCode::truncated, "the stream ends inside a packet");
      if (!ending_) {
        fail_at(lines_.end_offset(), ErrorCode::truncated, "the stream ends {} where the final progress should be",
                saw_packet_ ? "after another packet" : "with no packet");
      }
      return *ending_;
    });
  }

 private:
  template <typename Call>
  auto guarded(Call&& call) -> decltype(call()) {
    return error_.guard([&] {
      try {
        return call();
      } catch (const Error& error) {
        if (error.code() == ErrorCode::server) throw;
        throw error.within({.offset = inside_event_ ? event_offset_ : lines_.line_offset()});
      }
    });
  }

  // Nearly all of a stream is payloads as the server lays them out. Their Base64 is decoded as it arrives, which
  // spares searching and copying it. The packet is then read as any other, less that part.
  std::optional<std::string_view> next_line() {
    const bool is_event = framing_ == Framing::event_stream;
    if (base64_ && (!is_event || (inside_event_ && event_data_.empty() && payload_kind(event_name_)))) {
      lines_.divert(is_event ? "data: " : R"({"packet":"data","data":")", 4, [this](std::string_view text) {
        if (decoded_ahead_ == 0) payload_.clear();
        const std::size_t characters = simd::decode_base64_groups(text, payload_);
        decoded_ahead_ += characters;
        return characters;
      });
    }
    return lines_.next();
  }

  // A JSON packet is whole without its line end, which shells and editors drop. An event is not.
  bool read_unfinished_line() {
    const std::string_view line = lines_.unfinished();
    if (line.empty() || exception_) return true;
    if (framing_ == Framing::event_stream && !line.starts_with("Code: ")) return line.starts_with(':');
    try {
      read_line(line);
      return true;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::corrupt || !line.starts_with('{')) throw;
      return false;
    }
  }

  std::optional<Packet> read_line(std::string_view line) {
    if (lines_.line_offset() == 0) {
      if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
      // A server that does not know the setting answers in plain text.
      if (line.starts_with("Code: ")) throw ServerException::from_message(line).to_error();
      check_first_line(line);
    }
    std::optional<Packet> packet = framing_ == Framing::event_stream ? read_event_line(line) : read_json_line(line);
    if (!inside_event_) decoded_ahead_ = 0;
    if (!packet) return packet;
    if (exception_) throw exception_->to_error();  // Nothing that follows can turn it into a success.
    saw_packet_ = true;
    const auto* progress = std::get_if<Progress>(&*packet);
    ending_ = progress != nullptr ? std::optional(ending_of(*progress)) : std::nullopt;
    if (const auto* exception = std::get_if<ServerException>(&*packet)) exception_ = *exception;
    return packet;
  }

  void check_first_line(std::string_view line) const {
    if (framing_ == Framing::event_stream && line.starts_with('{')) {
      fail(ErrorCode::corrupt, "expected an event, found JSON; try JSONEachPacketBase64 or JSONEachPacketString");
    }
    if (framing_ != Framing::event_stream && line.starts_with("event:")) {
      fail(ErrorCode::corrupt, "expected a JSON packet, found an event; try EventStream");
    }
  }

  // Server-sent events, as the HTML standard parses them. A comment is a field with no name.
  std::optional<Packet> read_event_line(std::string_view line) {
    if (line.empty()) return dispatch_event();
    const std::string_view field = line.substr(0, line.find(':'));
    std::string_view value = line.substr(std::min(line.size(), field.size() + 1));
    if (value.starts_with(' ')) value.remove_prefix(1);
    if (field != "event" && field != "data") return std::nullopt;

    if (!std::exchange(inside_event_, true)) {
      event_offset_ = lines_.line_offset();
      event_name_.clear();
      event_data_.clear();
    }
    if (field == "event") {
      event_name_ = value;
    } else if (decoded_ahead_ + event_data_.size() + value.size() > limits_.max_frame_bytes) {
      fail_limit("a packet", "max_frame_bytes", limits_.max_frame_bytes);
    } else {
      event_data_.append(value);
      event_data_.push('\n');
    }
    return std::nullopt;
  }

  std::optional<Packet> dispatch_event() {
    std::optional<Packet> packet;
    if (inside_event_ && !event_data_.empty()) {
      event_data_.truncate(event_data_.size() - 1);
      if (const std::optional<Payload::Kind> kind = payload_kind(event_name_)) {
        if (base64_ && event_data_.view().find('\n') != std::string_view::npos) {
          event_data_.commit(std::remove(event_data_.data(), event_data_.end(), '\n'));
        }
        packet = read_payload(*kind, event_data_.view());
      } else if (is_auxiliary(event_name_)) {
        if (decoded_ahead_ != 0) fail(ErrorCode::corrupt, "expected JSON in the event {}, found Base64", event_name_);
        const std::string_view json = event_data_.view();
        packet = read_auxiliary(event_name_, event_name_ == "exception" ? member(json, "exception") : json);
      }
    }
    inside_event_ = false;
    return packet;
  }

  std::optional<Packet> read_json_line(std::string_view line) {
    if (line.find_first_not_of(" \t") == std::string_view::npos) return std::nullopt;
    // The kind may come after the body, so the body is found first and read later.
    std::optional<std::string> kind;
    std::vector<std::pair<std::string, std::string_view>> bodies;
    JsonReader json(line, limits_.max_depth);
    json.object([&](std::string_view key) {
      if (key == "packet") {
        kind = json.string();
      } else if (const std::string_view value = json.skip(); key == "data" || is_auxiliary(key)) {
        if (find(bodies, key)) fail(ErrorCode::corrupt, "a packet has the key \"{}\" twice", key);
        bodies.emplace_back(key, value);
      }
    });
    json.expect_end();
    if (!kind) fail(ErrorCode::corrupt, "expected an object with the key \"packet\", found {}", excerpt(line));

    const std::optional<Payload::Kind> payload = payload_kind(*kind);
    if (!payload && !is_auxiliary(*kind)) return std::nullopt;
    const std::string key = payload ? "data" : *kind;
    const std::optional<std::string_view> body = find(bodies, key);
    if (!body) fail(ErrorCode::corrupt, "expected the key \"{}\" in a packet, found {}", key, excerpt(line));
    if (!payload) return read_auxiliary(*kind, *body);
    return read_payload(*payload, JsonReader(*body, limits_.max_depth).string(unescaped_));
  }

  static std::optional<std::string_view> find(const std::vector<std::pair<std::string, std::string_view>>& members,
                                              std::string_view key) {
    for (const auto& [name, value] : members) {
      if (name == key) return value;
    }
    return std::nullopt;
  }

  std::string_view member(std::string_view object, std::string_view wanted) const {
    std::string_view found;
    JsonReader json(object, limits_.max_depth);
    json.object([&](std::string_view key) {
      if (const std::string_view value = json.skip(); key == wanted) found = value;
    });
    json.expect_end();
    return found;
  }

  Payload read_payload(Payload::Kind kind, std::string_view text) {
    if (!base64_) return {kind, text};
    if (decoded_ahead_ == 0) payload_.clear();
    if (const std::optional<std::size_t> wrong = simd::decode_base64(text, payload_)) {
      fail(ErrorCode::corrupt, "expected Base64 at character {} of a payload, found {}{}", decoded_ahead_ + *wrong,
           excerpt(text.substr(*wrong, 16)), framing_ == Framing::event_stream ? "" : "; try JSONEachPacketString");
    }
    return {kind, payload_.view()};
  }

  Packet read_auxiliary(std::string_view kind, std::string_view body) const {
    Budget budget(limits_.max_block_bytes);
    const Budget::Scope scope(budget);
    JsonReader json(body, limits_.max_depth);
    Packet packet;
    if (kind == "progress") packet = framing::read_progress(json);
    if (kind == "log") packet = framing::read_log(json);
    if (kind == "profile_events") packet = framing::read_profile_events(json);
    if (kind == "exception") packet = ServerException::from_message(framing::to_valid_utf8(json.string()));
    json.expect_end();
    return packet;
  }

  Framing framing_;
  bool base64_;
  Limits limits_;
  FinalError error_;

  std::string_view unframed_;
  framing::LineSplitter lines_;
  Buffer unescaped_;
  Buffer payload_;
  std::size_t decoded_ahead_ = 0;  // Characters of the current packet whose bytes are in `payload_` already.

  bool inside_event_ = false;
  std::uint64_t event_offset_ = 0;
  std::string event_name_;
  Buffer event_data_;  // Each line with its LF.

  bool saw_packet_ = false;
  std::optional<Ending> ending_;  // Set while the latest packet is a progress.
  std::optional<ServerException> exception_;
};

PacketDecoder::PacketDecoder(Framing framing, const Limits& limits) : impl_(std::make_unique<Impl>(framing, limits)) {}

PacketDecoder PacketDecoder::for_content_type(std::string_view header, const Limits& limits) {
  PacketDecoder decoder(framing_of_content_type(header), limits);
  if (framing::payload_parameter(header) != "base64") decoder.impl_->take_payloads_as_text();
  return decoder;
}

PacketDecoder::PacketDecoder(PacketDecoder&&) noexcept = default;
PacketDecoder& PacketDecoder::operator=(PacketDecoder&&) noexcept = default;
PacketDecoder::~PacketDecoder() = default;

void PacketDecoder::feed(std::string_view bytes) { impl_->feed(bytes); }
std::optional<Packet> PacketDecoder::next() { return impl_->next(); }
Ending PacketDecoder::finish() { return impl_->finish(); }

}  // namespace colwire
