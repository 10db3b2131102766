#pragma once

#include <colwire/stream.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"

namespace colwire {

/// Writes wire primitives to a sink. Small pieces gather in a buffer; large ones go through by reference.
class Output {
 public:
  /// How much gathers before it is passed on. It stays within a core's cache.
  static constexpr std::size_t batch_bytes = std::size_t{128} << 10;

  explicit Output(Sink& sink) : sink_(&sink) {}

  void write(std::string_view bytes) {
    lend(bytes);
    if (bytes.size() >= least_lent_bytes) drain();
  }

  /// As `write`, for bytes that stay valid until the next `drain`. Many then reach the sink in one call.
  void lend(std::string_view bytes) {
    if (bytes.size() < least_lent_bytes) return pending().append(bytes);
    lent_.push_back({pending_.size(), bytes});
  }

  template <typename T>
  void fixed(const T& value) {
    pending().append_fixed(value);
  }

  void varuint(std::uint64_t value) { pending().append_varuint(value); }

  /// A VarUInt length, then the bytes.
  void string(std::string_view bytes) {
    varuint(bytes.size());
    write(bytes);
  }

  /// The gathering buffer, for code that writes in place. Ask again for every batch or so.
  Buffer& pending() {
    if (pending_.size() >= batch_bytes) drain();
    return pending_;
  }

  /// Gives the sink all that has gathered. The destructor does not.
  void drain();

 private:
  static constexpr std::size_t least_lent_bytes = std::size_t{16} << 10;

  struct Lent {
    std::size_t place;  // In `pending_`.
    std::string_view bytes;
  };

  Sink* sink_;
  Buffer pending_;
  std::vector<Lent> lent_;
};

}  // namespace colwire
