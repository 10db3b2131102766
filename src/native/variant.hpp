#pragma once

#include <vector>

#include "native/codec.hpp"

// What Variant and every layout of Dynamic have in common: a discriminator for each row, then a run of values for
// each alternative.

namespace colwire::native {

enum class Discriminators {
  variant,       ///< After a mode in the prefix; one byte each, and 255 is NULL.
  without_mode,  ///< The same with no mode.
  flattened,     ///< As wide as need be, and the number of alternatives is NULL.
};

inline Discriminators variant_style(ServerVersion server) {
  return server.has(Change::variant_mode) ? Discriminators::variant : Discriminators::without_mode;
}

ReaderPtr alternatives_reader(const Type& type, Discriminators style, std::vector<ReaderPtr> alternatives);

/// `discriminators` are written as they are.
WriterPtr alternatives_writer(Discriminators style, std::shared_ptr<const Buffer> discriminators,
                              std::vector<WriterPtr> alternatives);

}  // namespace colwire::native
