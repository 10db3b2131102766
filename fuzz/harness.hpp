#pragma once

#include <colwire/error.hpp>
#include <colwire/limits.hpp>
#include <colwire/stream.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace colwire::fuzz {

/// Small, so that work and memory beyond them stand out.
inline constexpr Limits limits{.max_block_bytes = 1 << 20,
                               .max_string_bytes = 1 << 16,
                               .max_frame_bytes = 1 << 18,
                               .max_type_bytes = 1 << 14,
                               .max_line_bytes = 1 << 16};

/// One input: eight bytes that choose the options, lowest bit first, and then the bytes to parse.
class Case {
 public:
  explicit Case(std::string_view input);

  /// A number below `count`. It takes as many bits as `count - 1` has.
  std::size_t pick(std::size_t count);
  bool flag() { return pick(2) != 0; }

  template <typename Options>
  auto one_of(const Options& options) {
    return options[pick(std::size(options))];
  }

  /// Takes the first line off the bytes, for options that are text.
  std::string_view line();
  std::string_view bytes() const { return bytes_; }

 private:
  std::uint64_t choices_ = 0;
  std::string_view bytes_;
};

/// A broken promise, as opposed to an `Error`, which is how bad input should end.
struct Finding : std::logic_error {
  using std::logic_error::logic_error;
};

inline void require(bool holds, std::string_view promise) {
  if (!holds) throw Finding(std::string(promise));
}

/// The error that `call` ends with, if any.
template <typename Call>
std::optional<Error> refusal_of(Call&& call) {
  try {
    call();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

/// Whether a limit ended the work. Where that happens depends on how buffers grew.
inline bool hit_limit(const std::optional<Error>& error) { return error && error->code() == ErrorCode::limit_exceeded; }

/// The sizes that input is cut into; 0 leaves it whole.
inline constexpr std::array<std::size_t, 4> chunk_sizes{0, 1, 7, 100};

/// Gives each chunk in an allocation of its own, so that a read past it, or of an earlier one, is caught.
std::unique_ptr<Source> in_chunks(std::string_view bytes, std::size_t size);

/// Gives the chunks from one allocation that has an owner, and nothing after its last byte.
std::unique_ptr<Source> to_borrow_from(std::string_view bytes, std::size_t size);

/// Gives the right checksum to all that looks like a compression frame, as no mutation would.
std::string sealed(std::string_view bytes);

}  // namespace colwire::fuzz
