#pragma once

#include <colwire/column.hpp>

namespace colwire::casting {

/// Each row as JSON text that means the same in any zone: its times are in UTC, and say so.
Column json_text_of(const Column& values);

}  // namespace colwire::casting
