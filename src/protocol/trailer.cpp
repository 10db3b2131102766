#include "protocol/trailer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/ascii.hpp"
#include "base/buffer.hpp"
#include "parse/scanner.hpp"

namespace colwire {
namespace {

constexpr auto npos = std::string_view::npos;

std::string opening_for(std::string_view tag) { return fmt::format("{}{}\r\n", trailer_marker, tag); }

constexpr std::string_view older_marker = trailer_marker.substr(2);
constexpr std::string_view code_label = "Code: ";

/// What stands before the code of an exception that is not ClickHouse's own.
constexpr std::array<std::string_view, 2> foreign_labels{"std::exception. ", "Poco::Exception. "};

/// Enough to tell whether a message starts.
constexpr std::size_t head_bytes = 96;

/// "Code: 60. DB::Exception: " today, "Code: 60, e.displayText() = DB::Exception: " before 21.9.
bool starts_message(std::string_view text) {
  const std::string_view head = text.substr(0, std::min(head_bytes, text.substr(0, head_bytes).find_first_of("\t\n")));
  for (const std::string_view label : foreign_labels) {
    if (head.starts_with(label)) return head.substr(label.size()).starts_with(code_label);
  }
  if (!head.starts_with(code_label)) return false;
  const std::size_t after_code = head.find_first_not_of("0123456789", code_label.size());
  return after_code != npos && after_code != code_label.size() &&
         (head[after_code] == '.' || head[after_code] == ',') && head.find("Exception") != npos;
}

ServerException exception_of(std::string_view message) {
  ServerException exception = ServerException::from_message(message);
  exception.code = ServerException::from_message(message.substr(message.find(code_label), head_bytes)).code;
  return exception;
}

/// "(version 24.8.4.1)" or "(version 24.8.4.1 (official build))". 18.16 names no version.
bool ends_message(std::string_view text) {
  if (!text.ends_with(')')) return text.ends_with("e.what() = DB::Exception");
  constexpr std::string_view label = " (version ";
  const std::string_view end = text.substr(text.size() - std::min(text.size(), head_bytes));
  const std::size_t at = end.rfind(label);
  if (at == npos) return false;
  const std::string_view version = end.substr(at + label.size());
  return is_digit(version.front()) && version.find_first_of("\t\n") == npos &&
         std::ranges::count(version, ')') == std::ranges::count(version, '(') + 1;
}

/// TSV has a backslash before every quote in a value, and a message is written as it is.
bool has_only_escaped_quotes(std::string_view line) {
  bool has_quote = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\'') return false;
    if (line[at] == '\\') has_quote |= line.substr(++at).starts_with('\'');
  }
  return has_quote;
}

/// Whether a message with no marker can be a server's own after `before`.
bool can_follow(std::string_view before, std::string_view message, RowSyntax syntax) {
  if (syntax == RowSyntax::escaped_lines && has_only_escaped_quotes(message.substr(0, message.find('\n'))))
    return false;
  if (before.empty()) return true;
  if (syntax == RowSyntax::binary) return false;
  if (before.ends_with('\n') || (syntax == RowSyntax::tuples && before.ends_with(')'))) return true;
  // In a JSON document, a row's line ends only when the next one starts.
  if (syntax == RowSyntax::json_objects && (before.ends_with('}') || before.ends_with(']'))) return true;
  // Only a value that cannot be printed, such as an Enum's with no label, fails in the middle of a row.
  const std::size_t stage = message.rfind(": While executing ");
  return !before.ends_with(' ') && stage != npos && message.substr(stage, head_bytes).find("OutputFormat.") != npos;
}

// From the end backwards. Whole messages are passed over in pairs of an end and a start: the last one may quote those
// of other servers, and the rows before it may hold some.
std::optional<Trailer> find_message(std::string_view rows, RowSyntax syntax) {
  if (!ends_like_message(rows)) return std::nullopt;
  const std::size_t first = rows.size() - std::min(rows.size(), max_message_bytes);
  const bool has_lines = syntax == RowSyntax::escaped_lines || syntax == RowSyntax::lines;
  std::size_t open_ends = 0;
  for (std::size_t at = rows.size(); at-- > first;) {
    const std::string_view before = rows.substr(0, at);
    const std::string_view message = rows.substr(at);
    if (rows[at] == '\n' || rows[at] == '\r' || rows[at] == '\t') {
      open_ends += ends_message(before) ? 1 : 0;
    } else if (!is_first_of_older_trailer(rows[at]) || !starts_message(message)) {
      continue;
    } else if (open_ends > 1) {
      --open_ends;
    } else if (before.ends_with(older_marker)) {
      return Trailer{at - older_marker.size(), exception_of(message)};
    } else if (can_follow(before, message, syntax)) {
      return Trailer{at, exception_of(message), has_lines || syntax == RowSyntax::binary};
    } else if (has_lines && (before.ends_with('\n') || before.ends_with('\t') || before.ends_with(','))) {
      break;  // It is a field. Anywhere else it may be quoted within an outer message.
    }
  }
  return std::nullopt;
}

/// The last row, if it is a message between `opening` and `closing`. A JSON string has no line end.
std::optional<Trailer> find_json_row(std::string_view rows, std::string_view opening, std::string_view closing) {
  while (!rows.empty() && is_space(rows.back())) rows.remove_suffix(1);
  if (!rows.ends_with(closing)) return std::nullopt;
  rows.remove_suffix(closing.size());
  const std::size_t line = rows.rfind('\n') + 1;
  const std::size_t opening_above = opening.rfind('\n') + 1;
  if (line < opening_above || !rows.substr(line - opening_above).starts_with(opening)) return std::nullopt;

  const std::size_t start = line - opening_above;
  Buffer padded;
  padded.append(rows.substr(start + opening.size()));
  if (!padded.view().starts_with('"') || !starts_message(padded.view().substr(1))) return std::nullopt;
  try {
    parse::Scanner in(padded.view(), parse::Form::json, 1);
    parse::Token token;
    if (!in.value(token) || !in.at_end()) return std::nullopt;
    Buffer scratch;
    const std::string_view message = token.unescaped(scratch);
    // An array has no key to tell it by.
    if (opening == "[" && !ends_message(message)) return std::nullopt;
    return Trailer{start, exception_of(message), true};
  } catch (const Error&) {
    return std::nullopt;  // The reader reports it, with its line.
  }
}

// The server's own rows have no space after a key, and are indented with spaces if at all.
std::optional<Trailer> find_json_object(std::string_view rows) {
  for (const std::string_view opening : {"{\"exception\": ", "{\n\t\"exception\": "}) {
    for (const std::string_view closing : {"}", "\n}", "}\n]", "\n}\n]"}) {
      if (std::optional<Trailer> row = find_json_row(rows, opening, closing)) return row;
    }
  }
  return std::nullopt;
}

}  // namespace

bool ends_like_message(std::string_view text) {
  return text.ends_with('\n') && ends_message(text.substr(0, text.size() - 1));
}

std::optional<Trailer> find_saved_trailer(std::string_view rows, RowSyntax syntax) {
  if (std::optional<Trailer> tagged = find_trailer(rows)) return tagged;
  if (std::optional<Trailer> message = find_message(rows, syntax)) return message;
  if (syntax == RowSyntax::json_arrays) return find_json_row(rows, "[", "]");
  return syntax == RowSyntax::json_objects ? find_json_object(rows) : std::nullopt;
}

bool may_start_older_trailer(std::string_view bytes) {
  const auto agrees = [bytes](std::string_view start) { return start.starts_with(bytes.substr(0, start.size())); };
  return agrees(older_marker) || agrees(code_label) || std::ranges::any_of(foreign_labels, agrees);
}

std::optional<ServerException> older_trailer_at(std::string_view bytes) {
  if (bytes.starts_with(older_marker)) bytes.remove_prefix(older_marker.size());
  return starts_message(bytes) ? std::optional(exception_of(bytes)) : std::nullopt;
}

// From the end backwards, because the message may hold the marker.
std::optional<Trailer> find_trailer(std::string_view tail, std::string_view tag) {
  if (!tail.ends_with(trailer_marker)) return std::nullopt;
  tail.remove_suffix(trailer_marker.size());

  const std::size_t message_end = tail.rfind('\n') + 1;
  std::size_t length = 0;
  const char* end = tail.data() + tail.size();
  const auto [after_length, error] = std::from_chars(tail.data() + message_end, end, length);
  if (error != std::errc() || after_length == end || *after_length != ' ' || length > message_end) return std::nullopt;

  const std::string_view closing_tag(after_length + 1, end);
  const std::string opening = opening_for(closing_tag);
  const std::string_view before = tail.substr(0, message_end - length);
  if ((!tag.empty() && closing_tag != tag) || !before.ends_with(opening)) return std::nullopt;
  return Trailer{before.size() - opening.size(), ServerException::from_message(tail.substr(before.size(), length))};
}

std::optional<Trailer> find_bare_exception(std::string_view tail) {
  std::optional<Trailer> found;
  for (std::size_t at = tail.rfind(code_label); at != npos; at = at == 0 ? npos : tail.rfind(code_label, at - 1)) {
    ServerException exception = ServerException::from_message(tail.substr(at));
    if (exception.code == 0 || tail.substr(at, 64).find("Exception") == npos) continue;
    found = Trailer{at, std::move(exception)};
    if (at == 0 || tail[at - 1] != ' ') break;  // After a space, it may be quoted within an outer message.
  }
  return found;
}

std::string make_trailer(std::string_view tag, std::string_view message) {
  const std::string opening = opening_for(tag);
  constexpr std::size_t length_bytes = 7;  // The message's line end, five digits and a space.
  message = message.substr(0, max_trailer_bytes - opening.size() - length_bytes - tag.size() - trailer_marker.size());
  if (message.ends_with('\n')) message.remove_suffix(1);
  return fmt::format("{}{}\n{} {}{}", opening, message, message.size() + 1, tag, trailer_marker);
}

TrailerFilter::TrailerFilter(std::string_view tag) : tag_(tag), opening_(opening_for(tag)) {}

// Where a trailer may start: at a whole opening close enough to the end, or at a part of one at the very end.
std::size_t TrailerFilter::first_suspect(std::string_view bytes) const {
  const std::size_t window = bytes.size() - std::min(bytes.size(), max_trailer_bytes);
  if (const std::size_t whole = bytes.find(opening_, window); whole != npos) return whole;
  for (std::size_t size = std::min(bytes.size(), opening_.size() - 1); size > 0; --size) {
    if (bytes.ends_with(std::string_view(opening_).substr(0, size))) return bytes.size() - size;
  }
  return bytes.size();
}

std::string_view TrailerFilter::pass(std::string_view chunk) {
  if (tag_.empty()) return chunk;
  if (!held_.empty()) {
    joined_.swap(held_);
    chunk = joined_.append(chunk);
  }
  const std::size_t data = first_suspect(chunk);
  held_.assign(chunk.substr(data));
  return chunk.substr(0, data);
}

std::optional<ServerException> TrailerFilter::exception() const {
  if (!held_.starts_with(opening_)) return std::nullopt;
  if (std::optional<Trailer> whole = find_trailer(held_, tag_)) return std::move(whole->exception);
  ServerException cut = ServerException::from_message(std::string_view(held_).substr(opening_.size()));
  cut.message += " [the server's report of this failure was cut short]";
  return cut;
}

}  // namespace colwire
