#pragma once

#include <colwire/arrow.hpp>

#include "arrow/node.hpp"

namespace colwire::arrow {

/// What an import can give back as it was. Each keeps what those before it keep.
enum class Keeps {
  values,          ///< Only Arrow's own types are told.
  declared_types,  ///< The metadata has the type of each column that holds no Dynamic or JSON.
  dynamic_types,   ///< It has all types. A Dynamic is binary; the types in a JSON column's text are inferred again.
  everything,      ///< For `ArrowExportOptions::lossless`.
};

Node export_block(const Block& block, const ArrowExportOptions& options, Keeps keeps);

}  // namespace colwire::arrow
