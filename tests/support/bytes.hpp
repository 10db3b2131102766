#pragma once

#include <colwire/error.hpp>

#include <cstdint>
#include <fstream>
#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Ways to write down bytes, and to cut them up. None of it uses the library's own writer.

namespace colwire::test {

/// `hex("0a 14")`.
inline std::string hex(const std::string& digits) {
  std::istringstream words(digits);
  std::string bytes;
  for (unsigned byte = 0; words >> std::hex >> byte;) bytes += static_cast<char>(byte);
  if (!words.eof()) throw std::invalid_argument("not hex: " + digits);
  return bytes;
}

inline std::string u64s(std::initializer_list<std::uint64_t> values) {
  std::string bytes;
  for (const std::uint64_t value : values) {
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(value >> shift);
  }
  return bytes;
}

inline std::string varuint(std::uint64_t value) {
  std::string bytes;
  for (; value > 127; value /= 128) bytes += static_cast<char>(128 + value % 128);
  return bytes + static_cast<char>(value);
}

/// A VarUInt length, then the bytes.
inline std::string str(std::string_view text) { return varuint(text.size()).append(text); }

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

/// A file under tests/data.
inline std::string fixture(const std::string& name) {
  std::ifstream file(std::string(COLWIRE_TEST_DATA) + "/" + name, std::ios::binary);
  if (!file) throw std::invalid_argument("no such fixture: " + name);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

/// Each chunk is an allocation of its own, so that the sanitizer sees a read past its end.
using Chunks = std::vector<std::string>;

inline Chunks chunks_of(std::string_view bytes, std::size_t size) {
  Chunks chunks;
  for (std::size_t at = 0; at < bytes.size(); at += size) chunks.emplace_back(bytes.substr(at, size));
  return chunks;
}

/// The bytes whole, one at a time, and in two pieces at every position.
inline std::vector<Chunks> every_split(std::string_view bytes) {
  std::vector<Chunks> splits{{std::string(bytes)}, chunks_of(bytes, 1)};
  for (std::size_t at = 1; at < bytes.size(); ++at) {
    splits.push_back({std::string(bytes.substr(0, at)), std::string(bytes.substr(at))});
  }
  return splits;
}

/// The error that `call` throws. The test fails if it throws none.
template <typename Call>
Error error_from(Call&& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("expected a colwire::Error, but none was thrown");
}

inline bool mentions(const Error& error, std::string_view words) {
  return std::string_view(error.what()).find(words) != std::string_view::npos;
}

}  // namespace colwire::test
