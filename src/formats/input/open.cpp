#include <colwire/formats.hpp>

#include "base/fail.hpp"
#include "formats/input/block_filler.hpp"
#include "formats/input/native_options.hpp"

namespace colwire::formats {
namespace {

void require_structure(const InputOptions& options) {
  if (options.structure) return;
  const std::string reason =
      fmt::format("the format {} does not carry the types of its columns", options.format->name());
  throw Error(ErrorCode::invalid_argument, reason).with({"to give them", "structure"});
}

}  // namespace

DecodeOptions native_options(InputOptions options) {
  const bool buffers = options.format->family == Family::buffers;
  if (buffers) require_structure(options);
  options.native.buffers_schema = buffers ? options.structure : std::nullopt;
  options.native.columns = std::move(options.columns);
  options.native.limits = options.limits;
  options.native.threads = options.threads;
  return std::move(options.native);
}

Reader open(const std::filesystem::path& path, InputOptions options) {
  if (!options.format) options.format = Format::for_path(path);
  return open(file_source(path), std::move(options));
}

Reader open(std::unique_ptr<Source> source, InputOptions options) {
  if (!options.format) options.format = Format{Family::native};
  if (options.structure && options.structure->empty())
    fail(ErrorCode::invalid_argument, "the structure has no columns");
  if (std::string_view("\"\r\n").find(options.csv_delimiter) != std::string_view::npos) {
    fail(ErrorCode::invalid_argument, "{} cannot be the delimiter of CSV", excerpt({&options.csv_delimiter, 1}));
  }
  if (is_columnar(*options.format)) return colwire::open(std::move(source), native_options(std::move(options)));
  switch (options.format->family) {
    case Family::row_binary:
      if (options.format->header != Header::names_and_types) require_structure(options);
      return Reader(read_row_binary(std::move(source), std::move(options)));
    case Family::tsv:
    case Family::tsv_raw:
    case Family::csv:
    case Family::json:
    case Family::json_each_row:
    case Family::json_compact_each_row:
    case Family::values: return Reader(read_text(std::move(source), std::move(options)));
    default: fail(ErrorCode::invalid_argument, "the format {} can only be written", options.format->name());
  }
}

}  // namespace colwire::formats
