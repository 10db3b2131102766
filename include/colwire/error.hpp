#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#pragma GCC visibility push(default)
namespace colwire {

/// What kind of thing went wrong. Later releases may add codes.
enum class ErrorCode {
  invalid_argument,  ///< The call or its options are wrong, whatever the data.
  type_mismatch,     ///< A value, view or block does not fit the type it meets.
  corrupt,           ///< The input breaks the rules of its format.
  truncated,         ///< The input ends in the middle of something.
  unsupported,       ///< The input may be valid, but colwire cannot handle it.
  limit_exceeded,    ///< One of the `Limits` was reached, or memory for a column ran out.
  io,                ///< A file or a connection failed.
  timeout,           ///< The peer stayed silent for too long.
  cancelled,         ///< The caller asked to stop.
  server,            ///< ClickHouse reported an exception; see `Error::server_code`.
};

/// Where an error was found. Whatever is not known is empty.
struct Location {
  std::string source{};                         ///< A file name or a server.
  std::optional<std::uint64_t> block{};         ///< Counted from 1.
  std::optional<std::uint64_t> line{};          ///< Counted from 1, in text formats.
  std::string column{};                         ///< With the path into tuples and JSON: `doc.user.id`.
  std::optional<std::uint64_t> offset{};        ///< In bytes; of the decompressed data if `frame_offset` is set.
  std::optional<std::uint64_t> frame_offset{};  ///< Where the compression frame that holds `offset` starts.
  std::optional<std::uint64_t> row{};           ///< Counted from 1, for a value that does not fit its type.
};

/// An option that would help. It is kept apart from the reason, so that each front end can spell it in its own way:
/// `--round` for the command, and `round=True` for Python.
struct Advice {
  std::string purpose;  ///< Such as "to cut it".
  std::string option;   ///< Its name, such as "round".
  std::string value{};  ///< What to set it to, if that is known. For a switch, empty is on and "false" is off.
};

/// What has become of a statement whose query or insert failed.
enum class Delivery {
  unsent,       ///< The server has not run it, and has none of its rows.
  refused,      ///< The server answered with an error. An INSERT of several blocks may have stored the first ones.
  unconfirmed,  ///< The server may have run it, in part or whole.
};

namespace detail {

/// What a front end must tell apart within one `ErrorCode`.
enum class Cause {
  other,
  missing_file,
  missing_column,  ///< One that was asked of a Parquet or Arrow file.
  no_conversion,   ///< No value of the one type fits the other.
};

}  // namespace detail

/// The one exception that colwire throws, apart from `std::bad_alloc`. An error in a stream is final: further calls
/// throw it again. Immutable, and safe to share between threads.
class Error : public std::exception {
 public:
  /// For your own sources and sinks too: the library adds what it knows of the location.
  Error(ErrorCode code, std::string reason, Location location = {}, int server_code = 0);

  /// The location and the reason: `a.native: block 3, column "tags", byte 81920: expected ...`.
  const char* what() const noexcept override;

  /// Branch on the code: the words of a reason may change between releases.
  ErrorCode code() const noexcept;
  const std::string& reason() const noexcept;
  const Location& location() const noexcept;
  std::optional<std::uint64_t> offset() const noexcept { return location().offset; }

  /// ClickHouse's own error code if `code()` is `server`, or else 0.
  int server_code() const noexcept;

  /// Nothing unless the error ended a client's query or insert.
  std::optional<Delivery> delivery() const noexcept;

  /// Whether that query or insert may succeed if it is tried again. Whether trying is safe depends on `delivery`.
  bool transient() const noexcept;

  /// For the library's own use: this error, with those two.
  Error with(Delivery delivery, bool transient) const;

  /// For the library's own use.
  detail::Cause cause() const noexcept;
  Error with(detail::Cause cause) const;

  /// The ways out that `what` ends with.
  std::span<const Advice> advice() const noexcept;

  /// This error, with one more way out.
  Error with(Advice advice) const;

  /// For the library's own use: this error with its advice made part of the reason, in a front end's own words. `spell`
  /// gives what follows the purpose, such as "pass --round", or nothing to leave that advice out.
  Error spelled(const std::function<std::string(const Advice&)>& spell) const;

  /// This error, with the empty parts of its location taken from `outer`.
  Error within(const Location& outer) const;

 private:
  struct Details;
  explicit Error(Details details);

  std::shared_ptr<const Details> details_;  // Shared, so that copying an exception cannot throw.
};

}  // namespace colwire
#pragma GCC visibility pop
