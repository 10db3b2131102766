#pragma once

#include <colwire/formats.hpp>

#include <array>
#include <memory>
#include <string_view>

// A family of formats is one row of the table in format.cpp, which names the functions that read and write it.

namespace colwire::formats {

/// A named format is read as a server reads it. One that is guessed from an extension may be a spreadsheet's.
enum class FormatIs { named, guessed };

/// Where a reader gets its types if there is no header with them.
enum class Types {
  carried,   ///< From the data, whatever `structure` says.
  arrow,     ///< From the data, unless `structure` gives others.
  inferred,  ///< From `structure`, or else from the first rows.
  given,     ///< From `structure` alone.
};

/// @pre `options.format` is set.
using Opener = Reader(std::unique_ptr<Source> source, InputOptions options, FormatIs format_is);
using Creator = Writer(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options);

struct FormatRow {
  Family family;
  std::array<std::string_view, 4> names;       ///< The first is the one we write.
  std::array<std::string_view, 2> extensions;  ///< Besides its names.
  std::string_view content_type;
  std::string_view setting_word;  ///< What it is called in the names of ClickHouse's settings.
  Types types;
  Opener* open;  ///< Null if it can only be written.
  Creator* create;
  bool has_headers = false;
};

const FormatRow& row_of(Family family);

/// Checks the options, and calls the format's own.
Opener open_as;

}  // namespace colwire::formats
