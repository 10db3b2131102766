#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.hpp"

// The JSON of packets. Its strings are bytes that need not be UTF-8, which JSON libraries refuse.

namespace colwire::framing {

/// Appends `bytes` in quotes, escaped exactly as ClickHouse does. Invalid UTF-8 passes through.
void append_json_string(std::string_view bytes, Buffer& out);

/// The same without the quotes.
void append_json_escaped(std::string_view bytes, Buffer& out);

/// The size of the valid UTF-8 sequence that starts `bytes`, or 0. @pre `bytes` is not empty.
std::size_t utf8_sequence_size(std::string_view bytes);

/// `bytes` with one U+FFFD in place of each run of invalid UTF-8.
std::string to_valid_utf8(std::string_view bytes);

/// Reads JSON that is all in memory, in the order written. Whatever is not as asked is `ErrorCode::corrupt`.
class JsonReader {
 public:
  JsonReader(std::string_view text, std::uint64_t max_depth) : rest_(text), max_depth_(max_depth) {}

  /// The first character of the next value, or NUL at the end.
  char peek();
  void expect_end();

  /// Calls `member(key)` for each member. It must read or skip the value.
  template <typename Member>
  void object(Member&& member) {
    sequence('{', '}', [&] {
      const std::string key = string();
      expect(':');
      member(std::string_view(key));
    });
  }

  template <typename Element>
  void array(Element&& element) {
    sequence('[', ']', element);
  }

  /// A string's bytes: in place if it has no escapes, or else in `scratch`.
  std::string_view string(Buffer& scratch);
  std::string string();

  /// An integer, in quotes or not.
  template <typename T>
  T integer() {
    const std::string digits = peek() == '"' ? string() : std::string(scalar());
    T value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size()) fail_expected("a 64-bit integer", digits);
    return value;
  }

  /// Passes over any value, and returns its text.
  std::string_view skip();

 private:
  template <typename Item>
  void sequence(char open, char close, Item&& item) {
    expect(open);
    enter();
    if (peek() != close) {
      do {
        item();
      } while (accept(','));
    }
    expect(close);
    --depth_;
  }

  void enter();
  bool accept(char token);
  void expect(char token);
  std::string_view scalar();
  std::string_view quoted();
  [[noreturn]] static void fail_expected(std::string_view wanted, std::string_view found);

  std::string_view rest_;
  std::uint64_t max_depth_;
  std::uint64_t depth_ = 0;
};

}  // namespace colwire::framing
