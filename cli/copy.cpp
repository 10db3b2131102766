// `cat` and `convert`.

#include <algorithm>
#include <filesystem>

#include "commands.hpp"

namespace colwire::cli {
namespace {

void check_against_output(std::span<const InputFile> files, const CopyArguments& arguments) {
  locations::refuse_own_output(files, arguments.to);
  for (const InputFile& file : files) {
    std::error_code not_there;
    if (arguments.input.salvage &&
        std::filesystem::equivalent(file.name == "-" ? "/dev/stdin" : file.name, arguments.to, not_there)) {
      throw Error(ErrorCode::invalid_argument, "--salvage never replaces its input; name another output",
                  {.source = file.name});
    }
  }
}

/// Scripts rely on `cat` to give named files of ClickHouse's own formats with just their own columns.
void keep_own_columns(std::span<InputFile> files, const InputArguments& input) {
  const auto is_plain = [&](const InputFile& file) {
    return file.is_named && !formats::format_of_file(input.options.format, file.name).is_arrow();
  };
  const auto has_folders = [](const InputFile& file) { return !file.partitions.empty(); };
  if (!std::ranges::all_of(files, is_plain)) return warn_of_unused_folders(files);
  if (std::ranges::none_of(files, has_folders)) return;
  complain("key=value folders are no columns of these files; to make them so, name a folder or quote the pattern");
  for (InputFile& file : files) file.partitions.clear();
}

void warn_of_unused_structure(std::span<const InputFile> files, const formats::InputOptions& options) {
  const auto has_own_types = [&](const InputFile& file) {
    return formats::format_of_file(options.format, file.name).family == formats::Family::native;
  };
  if (options.structure && std::ranges::all_of(files, has_own_types)) {
    complain("--structure is not used: Native has its own types");
  }
}

/// Returns whether there were any.
bool copy_rows(Reader& reader, Writer& writer, std::uint64_t most) {
  std::uint64_t left = most;
  while (left > 0) {
    const std::optional<Block> block = reader.next_including_empty();
    if (!block) break;
    const std::uint64_t rows = std::min<std::uint64_t>(block->rows(), left);
    writer.write(rows == block->rows() ? *block : block->slice(0, rows));
    left -= rows;
  }
  return left != most;
}

}  // namespace

ExitStatus copy(const CopyArguments& arguments) {
  FileProgress progress(arguments.to);
  std::vector<InputFile> files = find_inputs(arguments.from, progress);
  check_against_output(files, arguments);
  keep_own_columns(files, arguments.input);
  warn_of_unused_structure(files, arguments.input.options);
  InputArguments input = arguments.input;
  input.may_stop_early = arguments.limit.has_value();
  Reader reader = Input(std::move(files), input, progress).open();

  Writer writer = create_output(arguments.to, reader.schema(), arguments.output);
  try {
    const bool has_rows = !reader.schema().empty() && copy_rows(reader, writer, arguments.limit.value_or(UINT64_MAX));
    if (*input.lost_some && !has_rows)
      throw Error(ErrorCode::corrupt, "no row could be salvaged, so nothing is written");
  } catch (const Error&) {
    // A table holds rows back to size its columns, and the good ones should be seen. No other output may look whole.
    const bool is_table = output_format(arguments.to, arguments.output).family == formats::Family::pretty;
    if (is_table && arguments.to == "-") writer.finish();
    throw;
  }
  writer.finish();
  return status_after(input);
}

}  // namespace colwire::cli
