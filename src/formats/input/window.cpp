#include "formats/input/window.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.hpp"
#include "formats/input/encoding.hpp"
#include "simd/checks.hpp"

namespace colwire::formats {
namespace {

constexpr std::size_t step_bytes = std::size_t{256} << 10;

std::string_view tail_of(std::string_view bytes) {
  return bytes.substr(bytes.size() - std::min(bytes.size(), max_trailer_bytes));
}

RowSyntax row_syntax(Family family) {
  switch (family) {
    case Family::row_binary: return RowSyntax::binary;
    case Family::tsv: return RowSyntax::escaped_lines;
    case Family::values: return RowSyntax::tuples;
    case Family::json_compact_each_row: return RowSyntax::json_arrays;
    case Family::json:
    case Family::json_compact:
    case Family::json_each_row: return RowSyntax::json_objects;
    default: return RowSyntax::lines;
  }
}

}  // namespace

Error with_advice_for_rows(const Error& error) {
  return error.with({"if the query succeeded and this message is its last value", "errors_as_data"});
}

Window::Window(std::unique_ptr<Source> source, const InputOptions& options)
    : source_(std::move(source)),
      limits_(options.limits),
      syntax_(row_syntax(options.format->family)),
      errors_as_data_(options.errors_as_data) {}

void Window::fill(std::size_t size) {
  read_more(size);
  check_utf8(buffer_.data() + last_);
}

void Window::read_more(std::size_t size) {
  if (ended_ || bytes().size() >= size) return;
  drop_passed_bytes();
  read_until(size + max_trailer_bytes);
  last_ = buffer_.size() - (ended_ ? 0 : max_trailer_bytes);
  if (const std::optional<Trailer> trailer = ended_ ? find_saved_trailer(bytes(), syntax_) : std::nullopt)
    hide(*trailer);
}

void Window::hide(const Trailer& trailer) {
  if (trailer.may_be_data && errors_as_data_) return;
  last_ = first_ + trailer.offset;
  const Error error = trailer.exception.to_error();
  failure_ = trailer.may_be_data ? with_advice_for_rows(error) : error;
}

bool Window::may_be_unfinished_message(std::string_view rest) const {
  if (ended_ || rest.size() >= std::min<std::uint64_t>(max_message_bytes, limits_.max_line_bytes)) return false;
  return may_start_older_trailer(buffer_.view().substr(rest.data() - buffer_.data()));
}

bool Window::stops_at_message() {
  if (errors_as_data_ || has_trailer()) return false;
  if (!ended_) return may_be_unfinished_message(bytes());
  if (bytes().size() > max_message_bytes || !ends_like_message(bytes())) return false;
  const std::optional<ServerException> exception = older_trailer_at(bytes());
  if (exception) hide({.exception = *exception, .may_be_data = true});
  return exception.has_value();
}

void Window::restart_at(std::uint64_t offset, std::uint64_t line) {
  dropped_bytes_ = offset;
  dropped_lines_ = line - 1;
  buffer_.clear();
  first_ = last_ = unchecked_ = 0;
  unread_ = {};
  ended_ = false;
  failure_.reset();
}

void Window::expect_utf8(std::function<void(const Error&)> warn) {
  warn_of_encoding_ = std::move(warn);
  unchecked_ = first_;
  check_utf8(buffer_.data() + last_);
}

void Window::check_utf8(const char* before) {
  const std::size_t end = std::min<std::size_t>(before - buffer_.data(), last_);
  if (!warn_of_encoding_ || unchecked_ >= end) return;
  constexpr std::size_t rest_of_a_character = 3;  // After the last of `bytes()`, those that are held back have it.
  unchecked_ += valid_utf8_size(buffer_.view().substr(unchecked_, end - unchecked_ + rest_of_a_character));
  if (unchecked_ >= end) return;
  const std::string_view found = buffer_.view().substr(unchecked_, 16);
  const std::string reason =
      fmt::format("the text is not UTF-8 at {}, and its bytes are kept as they are", excerpt(found));
  const Error warning(ErrorCode::corrupt, reason, {.source = name(), .line = line_of(found.data())});
  std::exchange(warn_of_encoding_,
                nullptr)(warning.with({"to convert it from a character set such as windows-1252", "encoding"}));
}

bool Window::extend() {
  check_utf8(buffer_.data() + last_);
  throw_failure();
  if (ended_) return false;
  check_row_size(bytes().size());
  read_more(std::max(2 * bytes().size(), step_bytes));  // Doubling keeps the repeated scans of a long row linear.
  return true;
}

void Window::throw_failure() const {
  has_thrown_failure_ = failure_.has_value();
  if (failure_) throw Error(*failure_);
}

void Window::expect_end() const {
  throw_failure();
  if (bytes().empty()) return;
  if (!line_end_) fail(ErrorCode::truncated, "the input ends inside a row; it is cut short, or has another structure");
  fail(ErrorCode::truncated, "the input ends inside the row {}; it is cut short, or a quote or bracket is not closed",
       excerpt(bytes()));
}

void Window::drop_passed_bytes() {
  if (first_ == 0) return;
  if (line_end_) dropped_lines_ += simd::count_equal(buffer_.as<std::uint8_t>().first(first_), *line_end_);
  dropped_bytes_ += first_;
  std::memmove(buffer_.data(), buffer_.data() + first_, buffer_.size() - first_);
  buffer_.truncate(buffer_.size() - first_);
  unchecked_ -= std::min(unchecked_, first_);
  first_ = 0;
}

void Window::read_until(std::size_t size) {
  while (!ended_ && buffer_.size() < size) {
    const std::size_t wanted = std::min(size - buffer_.size(), step_bytes);
    const std::span<char> room(buffer_.room(wanted), wanted);
    try {
      if (unread_.empty()) unread_ = source_->read_into(room);
    } catch (const Error& error) {
      failure_ = error;
    }
    ended_ = unread_.empty();
    const std::string_view taken = unread_.substr(0, wanted);
    taken.data() == room.data() ? buffer_.commit(taken.data() + taken.size()) : buffer_.append(taken);
    unread_.remove_prefix(taken.size());
  }
}

void Window::consume_trailer() {
  first_ = last_ = buffer_.size();
  failure_.reset();
}

void Window::fail_row_size() const { fail_limit("a row", "max_line_bytes", limits_.max_line_bytes); }

std::uint64_t Window::line_of(const char* at) const {
  return dropped_lines_ + simd::count_equal(buffer_.as<std::uint8_t>().first(at - buffer_.data()), *line_end_) + 1;
}

Error Window::error_at(const char* at, const Error& error) const {
  if (has_thrown_failure_ || error.code() == ErrorCode::invalid_argument) return error.within({.source = name()});
  const std::string_view tail = tail_of(buffer_.view());
  const bool may_end_in_cut_message = is_last() && !errors_as_data_ && !ends_like_message(tail);
  if (const std::optional<Trailer> bare = may_end_in_cut_message ? find_bare_exception(tail) : std::nullopt) {
    const bool starts_line = bare->offset == 0 || tail[bare->offset - 1] == '\n';
    if (starts_line && at >= tail.data() + bare->offset) return bare->exception.to_error().within({.source = name()});
  }
  if (!line_end_) return error.within({.source = name(), .offset = offset_of(at)});
  return error.within({.source = name(), .line = line_of(at)});
}

}  // namespace colwire::formats
