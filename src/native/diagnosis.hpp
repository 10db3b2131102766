#pragma once

#include <colwire/native.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "base/fail.hpp"

// When bytes are not the block that they should be, what they are instead.

namespace colwire::native {

/// How much of a stream's start `with_likely_cause` can use.
inline constexpr std::size_t telling_bytes = 256;

/// `error`, of the first block of a stream that starts with `start`, with its likely cause and the way out if there is
/// any telling. If the stream is compressed, `start` is from after decompression.
Error with_likely_cause(const Error& error, std::string_view start, const DecodeOptions& options);

/// Keeps the bytes of a block for as long as they could be the trailer with which a server reports a failure over
/// HTTP. Whether they are is asked only once they have failed as a block: data may look like anything.
class TrailerWatch {
 public:
  void start_block(std::string_view bytes);
  void add(std::string_view bytes);

  bool suspects_trailer() const { return watching_; }

  /// The server's error if the trailer is whole or, `at_end` of the stream, if it had begun.
  std::optional<Error> server_error(bool at_end) const;

 private:
  bool watching_ = false;
  std::string bytes_;
};

}  // namespace colwire::native
