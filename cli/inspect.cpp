// `inspect`: what a file holds, and where its bytes go.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "commands.hpp"

namespace colwire::cli {
namespace {

using formats::TerminalText;

struct ColumnSummary {
  Field field;
  std::uint64_t bytes = 0;
  std::map<std::string_view, std::uint64_t> blocks_by_kind{};
};

struct Summary {
  formats::Format format;
  std::size_t files = 1;
  bool is_measured = false;  ///< Its blocks and the bytes of its columns are known.
  std::uint64_t file_bytes = 0;
  std::uint64_t rows = 0;
  std::uint64_t blocks = 0;
  std::uint64_t plain_bytes = 0;
  std::uint64_t frames = 0;
  std::map<std::string_view, std::uint64_t> frames_by_method{};
  std::vector<ColumnSummary> columns{};

  void add(const Block& block, std::span<const ColumnExtent> extents) {
    rows += block.rows();
    ++blocks;
    for (std::size_t i = columns.size(); i < block.schema().size(); ++i) columns.push_back({block.schema()[i]});
    for (std::size_t i = 0; i < extents.size(); ++i) {
      const auto [bytes, kinds] = extents[i];
      columns[i].bytes += bytes;
      plain_bytes += bytes;
      if (kinds.sparse) ++columns[i].blocks_by_kind["sparse"];
      if (kinds.replicated) ++columns[i].blocks_by_kind["replicated"];
      if (kinds.detached) ++columns[i].blocks_by_kind["detached"];
    }
  }
};

Summary summarize(const ExamineArguments& arguments) {
  FileProgress progress;
  const std::vector<InputFile> files = find_inputs({&arguments.path, 1}, progress);
  const InputFile& first = files.front();
  Summary summary{formats::format_of_file(arguments.input.options.format, first.name), files.size()};
  summary.is_measured = summary.format.is_native() && first.is_named;
  Input input(files, arguments.input, progress, [&summary](const Frame& frame) {
    ++summary.frames;
    ++summary.frames_by_method[frame.method];
  });
  if (summary.is_measured) {
    input.options.native.on_block = [&summary](const Block& block, const Decoder& decoder) {
      summary.add(block, decoder.extents());
    };
  }
  Reader reader = input.open();
  while (const std::optional<Block> block = reader.next_including_empty()) {
    if (!summary.is_measured) summary.add(*block, {});
  }
  // The decoder does not know of `--rename`.
  for (std::size_t i = 0; i < summary.columns.size(); ++i) summary.columns[i].field = reader.schema()[i];
  // Of a file that is read by ranges, some bytes are read twice and some never.
  summary.file_bytes = (summary.format.is_arrow() ? bytes_to_read(files) : std::nullopt).value_or(progress.bytes());
  return summary;
}

std::string json_counts(const std::map<std::string_view, std::uint64_t>& counts) {
  std::vector<std::string> members;
  members.reserve(counts.size());
  for (const auto& [name, count] : counts) members.push_back(fmt::format("{}: {}", json_string(name), count));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

void print_json(const Summary& summary) {
  const bool columnar = summary.is_measured;
  fmt::print("{{\n  \"format\": \"{}\",\n  \"bytes\": {},\n  \"rows\": {},\n", summary.format.name(),
             summary.file_bytes, summary.rows);
  if (summary.files > 1) fmt::print("  \"files\": {},\n", summary.files);
  if (columnar) fmt::print("  \"blocks\": {},\n", summary.blocks);
  fmt::print("  \"frames\": {},\n  \"methods\": {},\n  \"columns\": [", summary.frames,
             json_counts(summary.frames_by_method));
  for (const ColumnSummary& column : summary.columns) {
    fmt::print("{}\n    {{\"name\": {}, \"type\": {}", &column == summary.columns.data() ? "" : ",",
               json_string(column.field.name), json_string(column.field.type.name()));
    if (columnar) fmt::print(", \"bytes\": {}, \"kinds\": {}", column.bytes, json_counts(column.blocks_by_kind));
    fmt::print("}}");
  }
  fmt::print("\n  ]\n}}\n");
}

void print_columns(const Summary& summary) {
  std::size_t name_width = 0;
  for (const ColumnSummary& column : summary.columns) {
    name_width = std::max(name_width, TerminalText::of(column.field.name).width);
  }
  for (const ColumnSummary& column : summary.columns) {
    const TerminalText name = TerminalText::of(column.field.name);
    fmt::print("{}{:{}}  ", name.text, "", name_width - name.width);
    if (summary.plain_bytes != 0) {
      const double share = static_cast<double>(column.bytes) / static_cast<double>(summary.plain_bytes);
      fmt::print("{:>10} {:5.1f}% {}  ", byte_size(static_cast<double>(column.bytes)), share * 100, bar(share, 20));
    }
    fmt::print("{}", TerminalText::of(column.field.type.name()).text);
    for (const auto& [kind, blocks] : column.blocks_by_kind) fmt::print("; {} in {}", kind, counted(blocks, "block"));
    fmt::print("\n");
  }
}

void print_text(const Summary& summary) {
  fmt::print("format   {}\nsize     {}\nrows     {}\n", summary.format.name(),
             byte_size(static_cast<double>(summary.file_bytes)), summary.rows);
  if (summary.files > 1) fmt::print("files    {}\n", summary.files);
  if (summary.is_measured) fmt::print("blocks   {}\n", summary.blocks);
  if (summary.frames != 0) {
    fmt::print("frames   {}", summary.frames);
    for (const auto& [method, frames] : summary.frames_by_method) fmt::print(", {} {}", frames, method);
    if (summary.plain_bytes != 0) fmt::print("; {} decompressed", byte_size(static_cast<double>(summary.plain_bytes)));
    fmt::print("\n");
  }
  fmt::print("columns  {}\n{}", summary.columns.size(), summary.columns.empty() ? "" : "\n");
  print_columns(summary);
}

}  // namespace

ExitStatus inspect(const ExamineArguments& arguments) {
  const Summary summary = summarize(arguments);
  arguments.json ? print_json(summary) : print_text(summary);
  return success;
}

}  // namespace colwire::cli
