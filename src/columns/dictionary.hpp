#pragma once

#include <colwire/column.hpp>

namespace colwire {

/// `values` as a column of the LowCardinality `type`, with the slots that ClickHouse reserves: NULL if the type
/// has it, then the default value.
Column encode_dictionary(const Type& type, const Column& values);

/// The plain values of a column in the dictionary layout.
Column decode_dictionary(const Column& column);

}  // namespace colwire
