#include "native/diagnosis.hpp"

#include <algorithm>

#include "base/cursor.hpp"
#include "compress/frame_header.hpp"
#include "compress/stream_magic.hpp"
#include "native/revision.hpp"
#include "protocol/trailer.hpp"

namespace colwire::native {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view usual_block_info = "\x01\x00\x02\xff\xff\xff\xff"sv;

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\r' && c != '\n'; });
}

/// Whether the first column's type starts with a length and a capital, as a name does. Nothing if it cannot be found.
std::optional<bool> first_type_is_a_name(std::string_view block) {
  try {
    Cursor in(block);
    if (in.varuint() == 0) return std::nullopt;
    in.varuint();
    in.string();
    const std::uint64_t length = in.varuint();
    const std::string_view type = in.rest().substr(0, std::min<std::uint64_t>(length, 4));
    return type.size() == 4 && type[0] >= 'A' && type[0] <= 'Z' && is_text(type);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool could_be_trailer(std::string_view bytes) {
  return trailer_marker.starts_with(bytes.substr(0, trailer_marker.size())) || may_start_older_trailer(bytes);
}

}  // namespace

Error with_likely_cause(const Error& error, std::string_view start, const DecodeOptions& options) {
  const auto because = [&error](const std::string& cause) {
    return rewrapped(error, error.code(), error.reason() + "; " + cause, error.location());
  };
  const Revision revision(options.revision);
  const bool has_info = start.starts_with(usual_block_info);
  const bool has_field_3 = has_info && start.substr(usual_block_info.size()).starts_with("\x03\x00"sv);
  const std::string_view block = start.substr(std::min(start.size(), has_field_3 ? 10UL : has_info ? 8UL : 0UL));
  const std::optional<bool> named = first_type_is_a_name(block);

  if (has_info && !revision.has_peer()) {
    return because(fmt::format("found a BlockInfo, so this was written at a raised revision, {} {}",
                               has_field_3 ? "at least" : "below", since(Feature::out_of_order_buckets)))
        .with({"to say which", "revision"});
  }
  if (named == true && options.binary_types) {
    return because("the types are written as names").with({"to read them", "binary_types", "false"});
  }
  if (named == true && !has_info && revision.has_peer()) {
    return because("found no BlockInfo").with({"to read it", "revision", "0"});
  }
  if (named == true) return error;
  if (start.starts_with("PAR1")) return because("this looks like Parquet").with({"to read it", "format", "Parquet"});
  if (start.starts_with("ARROW1") || start.starts_with("\xff\xff\xff\xff")) {
    return because("this looks like Arrow").with({"to read it", "format", "ArrowStream"});
  }
  if (!has_info && !options.compressed && peek_frame_header(start)) {
    return because("found a compression frame where a block should start").with({"to read it", "compressed"});
  }
  if (stream_codec_at(start)) {
    return because("this looks like a gzip, zstd or lz4 file; name it .gz, .zst or .lz4, or decompress it first");
  }
  if (start.starts_with("event: ") || start.starts_with("{\"packet\":")) {
    return because("this looks like a framed HTTP response").with({"to read it", "framing"});
  }
  if (start.starts_with("Code: ")) return because("this looks like ClickHouse's error message " + excerpt(start));
  const bool is_utf16 = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
  if (is_utf16 || (start.size() > 2 && is_text(start)))
    return because("this looks like text").with({"to name its format", "format"});
  if (named == false && !options.binary_types) {
    return error.with({"if the types are in the binary encoding", "binary_types"});
  }
  return error;
}

void TrailerWatch::start_block(std::string_view bytes) {
  watching_ = could_be_trailer(bytes);
  bytes_.clear();
  add(bytes);
}

void TrailerWatch::add(std::string_view bytes) {
  if (!watching_) return;
  const std::size_t most =
      may_start_older_trailer(bytes_.empty() ? bytes : bytes_) ? max_message_bytes : max_trailer_bytes;
  bytes_ += bytes.substr(0, most + 1 - bytes_.size());
  watching_ = bytes_.size() <= most && could_be_trailer(bytes_);
}

std::optional<Error> TrailerWatch::server_error(bool at_end) const {
  if (!watching_) return std::nullopt;
  if (may_start_older_trailer(bytes_)) {  // It has no closing marker, so only the stream's end is its end.
    const std::optional<ServerException> exception = at_end ? older_trailer_at(bytes_) : std::nullopt;
    return exception ? std::optional(exception->to_error()) : std::nullopt;
  }
  if (const std::optional<Trailer> whole = find_trailer(bytes_)) return whole->exception.to_error();
  const std::size_t tag_end = bytes_.find("\r\n", trailer_marker.size());
  if (!at_end || tag_end == std::string::npos) return std::nullopt;
  TrailerFilter cut(std::string_view(bytes_).substr(trailer_marker.size(), tag_end - trailer_marker.size()));
  cut.pass(bytes_);
  const std::optional<ServerException> exception = cut.exception();
  return exception ? std::optional(exception->to_error()) : std::nullopt;
}

}  // namespace colwire::native
