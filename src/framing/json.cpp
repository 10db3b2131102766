#include "framing/json.hpp"

#include <colwire/framing.hpp>

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/unescape.hpp"
#include "simd/escape.hpp"

namespace colwire::framing {
namespace {

constexpr auto npos = std::string_view::npos;

constexpr std::string_view replacement = "\xef\xbf\xbd";

}  // namespace

void append_json_escaped(std::string_view bytes, Buffer& out) {
  const PaddedString padded(bytes);
  PaddedView text = padded.view();
  Buffer escaped;
  simd::escape({&text, 1}, simd::Escaping::json, escaped);
  out.append(text.view().substr(1, text.view().size() - 2));
}

void append_json_string(std::string_view bytes, Buffer& out) {
  out.push('"');
  append_json_escaped(bytes, out);
  out.push('"');
}

std::size_t utf8_sequence_size(std::string_view bytes) {
  const auto at = [bytes](std::size_t i) { return static_cast<std::uint8_t>(bytes[i]); };
  const std::uint8_t lead = at(0);
  if (lead < 0x80) return 1;
  const std::size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || bytes.size() < size) return 0;
  // These bounds rule out over-long forms, surrogates and what lies past U+10FFFF.
  const std::uint8_t lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const std::uint8_t highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (at(1) < lowest || at(1) > highest) return 0;
  for (std::size_t i = 2; i < size; ++i) {
    if ((at(i) & 0xc0) != 0x80) return 0;
  }
  return size;
}

std::string to_valid_utf8(std::string_view bytes) {
  std::string valid;
  bool replaced = false;
  while (!bytes.empty()) {
    const std::size_t size = utf8_sequence_size(bytes);
    if (size != 0 || !replaced) valid += size != 0 ? bytes.substr(0, size) : replacement;
    replaced = size == 0;
    bytes.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return valid;
}

char JsonReader::peek() {
  rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
  return rest_.empty() ? '\0' : rest_.front();
}

void JsonReader::expect_end() {
  peek();
  if (!rest_.empty()) fail_expected("the end of the JSON", rest_);
}

void JsonReader::enter() {
  if (++depth_ > max_depth_) fail_limit("the nesting of a packet's JSON", "max_depth", max_depth_);
}

bool JsonReader::accept(char token) {
  if (peek() != token) return false;
  rest_.remove_prefix(1);
  return true;
}

void JsonReader::expect(char token) {
  if (!accept(token)) fail_expected(fmt::format("'{}'", token), rest_);
}

std::string_view JsonReader::scalar() {
  peek();
  const std::string_view word = rest_.substr(0, rest_.find_first_of(",]} \t\r\n"));
  const bool number = !word.empty() && word.find_first_not_of("+-.0123456789eE") == npos;
  if (!number && word != "true" && word != "false" && word != "null") fail_expected("a JSON value", rest_);
  rest_.remove_prefix(word.size());
  return word;
}

// What stands between the quotes. A quote closes the string if an even number of backslashes precedes it.
std::string_view JsonReader::quoted() {
  expect('"');
  for (std::size_t end = rest_.find('"'); end != npos; end = rest_.find('"', end + 1)) {
    const std::string_view text = rest_.substr(0, end);
    if ((end - (text.find_last_not_of('\\') + 1)) % 2 != 0) continue;
    rest_.remove_prefix(end + 1);
    return text;
  }
  fail_expected("a closing quote", {});
}

std::string_view JsonReader::string(Buffer& scratch) {
  const std::string_view text = quoted();
  if (text.find('\\') == npos) return text;
  scratch.clear();
  scratch.commit(unescape_json(text, scratch.room(text.size())));
  return scratch.view();
}

std::string JsonReader::string() {
  Buffer scratch;
  return std::string(string(scratch));
}

std::string_view JsonReader::skip() {
  const char first = peek();
  const char* start = rest_.data();
  switch (first) {
    case '{': object([this](std::string_view) { skip(); }); break;
    case '[': array([this] { skip(); }); break;
    case '"': quoted(); break;
    default: scalar();
  }
  return {start, rest_.data()};
}

void JsonReader::fail_expected(std::string_view wanted, std::string_view found) {
  fail(ErrorCode::corrupt, "expected {} in a packet, found {}", wanted, found.empty() ? "nothing" : excerpt(found));
}

}  // namespace colwire::framing

std::string colwire::json_string(std::string_view text) {
  Buffer quoted;
  framing::append_json_string(framing::to_valid_utf8(text), quoted);
  return std::string(quoted.view());
}
