#include "protocol/trailer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace colwire {
namespace {

constexpr auto npos = std::string_view::npos;

std::string opening_for(std::string_view tag) { return fmt::format("{}{}\r\n", trailer_marker, tag); }

}  // namespace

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
  constexpr std::string_view label = "Code: ";
  std::optional<Trailer> found;
  for (std::size_t at = tail.rfind(label); at != npos; at = at == 0 ? npos : tail.rfind(label, at - 1)) {
    // "Code: 60. DB::Exception: " today, "Code: 60, e.displayText() = DB::Exception: " before 21.9.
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
