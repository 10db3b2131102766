#pragma once

#include <colwire/column.hpp>

#include <string_view>

#include "print/printer.hpp"

namespace colwire::print {

/// A String column with each row's text.
Column text_column(const Column& values, const Options& options);

/// A String column with each row's JSON text, as in JSONEachRow and in Native's JSON-as-String layout. The column may
/// have any type; a NULL is `null`. `timezone` is for times whose type has no zone, and empty means this machine's.
Column json_text(const Column& json, std::string_view timezone);

}  // namespace colwire::print
