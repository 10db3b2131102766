#pragma once

#include <colwire/formats.hpp>

#include <string>
#include <vector>

// Files wherever they are: paths, `http(s)://` for reading, `s3://`, `gs://` and `abfs(s)://`. Link with
// colwire::client; the object stores also need colwire::parquet.

#pragma GCC visibility push(default)
namespace colwire::locations {

/// Reads files, folders and patterns such as `lake/**/*.parquet` as one table. Columns are matched by name, and
/// `key=value` folders become columns, except those of one file that is named alone.
Reader open(const std::vector<std::string>& locations, formats::InputOptions options = {});

/// As `formats::create`. An object is written into a temporary file, and uploaded in `finish`.
Writer create(const std::string& location, const Schema& schema, formats::OutputOptions options = {});

}  // namespace colwire::locations
#pragma GCC visibility pop
