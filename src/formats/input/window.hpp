#pragma once

#include <colwire/error.hpp>
#include <colwire/formats.hpp>
#include <colwire/limits.hpp>
#include <colwire/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "protocol/trailer.hpp"

namespace colwire::formats {

/// `error`, for a message that may also be a good last row.
Error with_advice_for_rows(const Error& error);

/// The next bytes of a source, in one piece. A server's exception trailer never shows among them: it is thrown, as a
/// failure of the source is, when bytes after the last good one are asked for.
class Window {
 public:
  /// @pre `options.format` is set.
  Window(std::unique_ptr<Source> source, const InputOptions& options);

  /// Padded, and valid until the next `fill` or `extend`.
  std::string_view bytes() const { return {buffer_.data() + first_, last_ - first_}; }

  /// Whether no more bytes will come, and whether that is because the source ended well.
  bool has_ended() const { return ended_; }
  bool is_last() const { return ended_ && !failure_; }

  /// @pre `rest` is the end of `bytes()`.
  void keep(std::string_view rest) { first_ = last_ - rest.size(); }

  /// Where in the source a byte of these stands.
  std::uint64_t offset_of(const char* at) const { return dropped_bytes_ + (at - buffer_.data()); }

  /// Drops all bytes, for a source that has been moved to `offset`, which is in the line with that number.
  void restart_at(std::uint64_t offset, std::uint64_t line);

  /// Makes `bytes` at least `size` long, unless the source ends first.
  void fill(std::size_t size);

  /// For a row that `bytes` hold only the start of. False at the end.
  bool extend();

  /// Throws unless the source ended well and no bytes are left. @pre `has_ended()`.
  void expect_end() const;

  /// Refuses a row that is past `max_line_bytes`.
  void check_row_size(std::size_t size) const {
    if (size > limits_.max_line_bytes) fail_row_size();
  }

  /// Binary data can end in the bytes of a trailer. These give `bytes` with them, and declare them to have been data.
  bool has_trailer() const { return ended_ && last_ != buffer_.size(); }
  std::string_view bytes_with_trailer() const { return buffer_.view().substr(first_); }
  void consume_trailer();

  /// Whether `rest`, which is the end of `bytes()` after a row, starts like an older server's message, and it takes
  /// more bytes to tell if the source ends with it. Such a message can be longer than what is held back.
  bool awaits_message(std::string_view rest) const {
    if (rest.starts_with('\n')) rest.remove_prefix(1);  // A row of JSON ends before its line does.
    return !rest.empty() && is_first_of_older_trailer(rest.front()) && may_be_unfinished_message(rest);
  }

  /// For a binary format, where a row or the header starts: an older server's message cannot be found from its end.
  /// True if `bytes` are that message, or if it takes more of them to tell. Then `extend` throws it, or reads on.
  bool stops_at_message();

  std::string name() const { return source_->name(); }

  /// Lines are counted by `line_end` from now on. @pre Nothing has been passed yet.
  void count_lines(char line_end) { line_end_ = line_end; }
  std::uint64_t line_of(const char* at) const;

  /// Tells `warn` of the first bytes, from `bytes()` on, that are not UTF-8. @pre Lines are counted.
  void expect_utf8(std::function<void(const Error&)> warn);
  bool expects_utf8() const { return warn_of_encoding_ != nullptr; }

  /// Gives that warning if it is for a byte `before` this one. What `extend` adds is checked only as the reader gets
  /// there, since how far the window reaches beyond that depends on the threads.
  void check_utf8(const char* before);

  /// `error` with the name of the source and the line of `at`, which points into these bytes; or the message that
  /// an older server left there, if that is what could not be read.
  Error error_at(const char* at, const Error& error) const;

 private:
  bool may_be_unfinished_message(std::string_view rest) const;
  void hide(const Trailer& trailer);
  void throw_failure() const;
  void drop_passed_bytes();
  void read_more(std::size_t size);
  void read_until(std::size_t size);
  [[noreturn]] void fail_row_size() const;

  std::unique_ptr<Source> source_;
  Limits limits_;
  RowSyntax syntax_;
  bool errors_as_data_;
  std::string_view unread_;  // Of the source's last chunk, which may be all of a large file.
  Buffer buffer_;
  std::size_t first_ = 0;
  std::size_t last_ = 0;
  bool ended_ = false;
  std::optional<Error> failure_;
  mutable bool has_thrown_failure_ = false;  // It is the source's error, and so has no line.
  std::optional<char> line_end_;
  std::uint64_t dropped_bytes_ = 0;
  std::uint64_t dropped_lines_ = 0;
  std::function<void(const Error&)> warn_of_encoding_;  // Null once it has been called.
  std::size_t unchecked_ = 0;                           // Where the bytes start that are not known to be UTF-8.
};

}  // namespace colwire::formats
