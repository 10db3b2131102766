#pragma once

#include <colwire/column.hpp>

#include <string_view>

#include "arrow/node.hpp"

// Columns of strings, in Arrow's two layouts for them.

namespace colwire::arrow {

bool is_utf8(std::string_view bytes);

/// Throws at the first string that is not.
void require_utf8(const Column& strings);

/// Large strings: offsets, and the bytes end to end.
Node offsets_node(const Column& strings, bool binary);

/// A view for each string, which holds a short one and points at a long one where it lies.
Node views_node(const Column& strings, bool binary);

}  // namespace colwire::arrow
