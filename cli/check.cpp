// `check`: decodes everything, and says how much is intact.

#include <fmt/core.h>

#include <algorithm>

#include "commands.hpp"

namespace colwire::cli {
namespace {

/// How many rows must be printed to learn whether all that decode also mean something. Any value of an Enum can lack
/// a label, and one time tells whether its zone exists.
std::size_t rows_to_print(const Type& type) {
  const TypeKind kind = type.kind();
  if (kind == TypeKind::dynamic || kind == TypeKind::json || !type.enum_items().empty()) return SIZE_MAX;
  if (!type.timezone().empty()) return 1;
  return std::ranges::any_of(type.children(), rows_to_print) ? SIZE_MAX : 0;
}

void check_meaning(const Block& block) {
  struct Discard final : Sink {
    void write(std::string_view /*bytes*/) override {}
  };
  for (std::size_t i = 0; i < block.schema().size(); ++i) {
    const Field& field = block.schema()[i];
    const std::size_t rows = std::min(rows_to_print(field.type), block.rows());
    if (rows == 0) continue;
    const Schema schema({field});
    formats::create(std::make_unique<Discard>(), schema, {.timezone = "UTC"})
        .write(Block(schema, {block.column(i).slice(0, rows)}));
  }
}

}  // namespace

ExitStatus check(const ExamineArguments& arguments) {
  FileProgress progress;
  std::uint64_t rows = 0;
  std::uint64_t blocks = 0;
  const auto tally = [&] { return fmt::format("{} in {}", counted(rows, "row"), counted(blocks, "block")); };
  const Input input(find_inputs({&arguments.path, 1}, progress), arguments.input, progress);
  Reader reader = input.open();
  try {
    while (const std::optional<Block> block = reader.next_including_empty()) {
      try {
        check_meaning(*block);
      } catch (const Error& error) {
        throw error.within({.source = locations::name_of(arguments.path), .block = blocks + 1});
      }
      rows += block->rows();
      ++blocks;
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument) throw;
    progress.wipe();
    const bool is_in_doubt = casts_doubt_on_earlier_rows(error, input.files, arguments.input);
    const std::string_view before = is_in_doubt ? "read before that, perhaps with wrong values" : "intact before that";
    complain(fmt::format("{}\n{}: {}", message_of(error), before, tally()));
    return bad_data;
  }
  progress.wipe();
  if (*arguments.input.lost_some) {
    complain("can be saved: " + tally());
    return bad_data;
  }
  fmt::print("ok: {}\n", tally());
  return success;
}

}  // namespace colwire::cli
