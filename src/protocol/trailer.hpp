#pragma once

#include <colwire/events.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// How a failure shows in an HTTP body without framing. Once status 200 has gone out, the server appends
//
//   \r\n__exception__\r\n<tag>\r\n<message>\n<length> <tag>\r\n__exception__\r\n
//
// with the tag that it announced in X-ClickHouse-Exception-Tag. Older servers append
//
//   <message>\n                       24.8 and before
//   __exception__\r\n<message>\n      25.8
//   {"exception": "<message>"}\n      both, in JSONEachRow
//   ["<message>"]\n                   both, in JSONCompactEachRow

namespace colwire {

inline constexpr std::string_view trailer_marker = "\r\n__exception__\r\n";

/// The server cuts the message so that the trailer fits.
inline constexpr std::size_t max_trailer_bytes = std::size_t{16} << 10;

/// An older server does not cut it. This is as much as is read ahead for one.
inline constexpr std::size_t max_message_bytes = std::size_t{1} << 20;

struct Trailer {
  std::size_t offset = 0;  ///< Where it starts in the bytes that were searched.
  ServerException exception;
  bool may_be_data = false;  ///< It has no marker, and a good last row could have the same bytes.
};

/// What a body's format says of where an older server's message can start, and of how a value differs from one.
enum class RowSyntax { binary, escaped_lines, lines, tuples, json_arrays, json_objects };

/// The whole, consistent trailer that `tail` ends with. A saved file has no header, so an empty `tag` matches any.
std::optional<Trailer> find_trailer(std::string_view tail, std::string_view tag = {});

/// The trailer of any server that a saved body ends with. `rows` is its end, from the start of a row on. In binary
/// formats no later row can be told by its bytes, so ask again at each row that `may_start_older_trailer`.
std::optional<Trailer> find_saved_trailer(std::string_view rows, RowSyntax syntax);

/// A quick test before `may_start_older_trailer`.
constexpr bool is_first_of_older_trailer(char c) { return c == '_' || c == 'C' || c == 's' || c == 'P'; }

/// Whether `bytes` start as an older server's message or its marker does, or are too few to tell.
bool may_start_older_trailer(std::string_view bytes);

/// The exception, if `bytes` start with an older server's message or its marker. The message may be cut short.
std::optional<ServerException> older_trailer_at(std::string_view bytes);

/// Whether `text` ends as a server's whole message does.
bool ends_like_message(std::string_view text);

/// The bare message that `tail` ends with. Data can look the same: ask only about a body that is known to be bad.
std::optional<Trailer> find_bare_exception(std::string_view tail);

/// What a server appends to report `message`.
std::string make_trailer(std::string_view tag, std::string_view message);

/// Keeps a body's trailer away from its decoder, which could take those bytes for the rest of a cut block.
class TrailerFilter {
 public:
  /// With an empty `tag`, everything is data.
  explicit TrailerFilter(std::string_view tag);

  /// The bytes that are now known to be data. Valid until the next call, and no longer than `chunk` is.
  std::string_view pass(std::string_view chunk);

  /// At the end of the body: the exception, even if its trailer was cut, or else nothing.
  std::optional<ServerException> exception() const;

  /// At the end of a body with no exception: the last bytes of data, held because a trailer starts the same way.
  std::string_view held() const { return held_; }

 private:
  std::size_t first_suspect(std::string_view bytes) const;

  std::string tag_;
  std::string opening_;
  std::string held_;
  std::string joined_;
};

}  // namespace colwire
