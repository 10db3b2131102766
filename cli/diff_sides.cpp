#include "diff_sides.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace colwire::cli {
namespace {

constexpr std::array<std::size_t, 2> both_sides{0, 1};

bool starts_with_scheme(std::string_view word) {
  const std::size_t end = word.find("://");
  return end != std::string_view::npos &&
         std::ranges::all_of(word.substr(0, end), [](unsigned char c) { return std::isalnum(c) != 0; });
}

/// A pipe that is opened again goes on where it was.
bool can_be_read_twice(const InputFile& file) {
  std::error_code not_local;
  return file.name != "-" && !std::filesystem::is_other(file.name, not_local);
}

bool has_types(const InputFile& file, const InputArguments& input) {
  constexpr std::size_t enough = 4096;
  const formats::Format format = formats::format_of_file(input.options.format, file.name);
  if (input.options.structure || format.has_types()) return true;
  if (format.family != formats::Family::json || !can_be_read_twice(file)) return false;
  FileProgress unseen;
  return format.has_types(open_plain(file, input, unseen)->read().substr(0, enough));
}

}  // namespace

Sides::Sides(std::span<const std::string> operands, InputArguments input)
    : operands_(parse(operands)), input_(std::move(input)) {
  if (operands_[0].location == "-" && operands_[1].location == "-") {
    refuse_usage("only one side can be standard input");
  }
  for (const std::size_t side : both_sides) operands_[side].table ? open_table(side) : find_files(operands_[side]);
  for (const std::size_t side : both_sides) {
    if (readers_[side] || !operands_[side].has_types) continue;
    InputArguments own = input_;
    if (!operands_[1 - side].has_types) own.options.columns.clear();  // That text may have them all, and no names.
    readers_[side] = Input(operands_[side].files, own, progress_).open();
  }
  if (!readers_[0] && !readers_[1]) {
    for (const std::size_t side : both_sides) open_as_text(side);
  }
  for (const std::size_t side : both_sides) {
    if (!readers_[side]) open_in_types(side, reader(1 - side).schema());
  }
}

/// A file's location can be a URL too, so the number of words decides.
std::array<Sides::Operand, 2> Sides::parse(std::span<const std::string> words) {
  if (words.size() == 2) return {Operand{words[0]}, Operand{words[1]}};
  if (words.size() == 3 && starts_with_scheme(words[1])) return {Operand{words[0]}, Operand{words[1], words[2]}};
  if (words.size() == 3 && starts_with_scheme(words[0])) return {Operand{words[0], words[1]}, Operand{words[2]}};
  if (words.size() == 4 && starts_with_scheme(words[0]) && starts_with_scheme(words[2])) {
    return {Operand{words[0], words[1]}, Operand{words[2], words[3]}};
  }
  refuse_usage("expected A and B, each a file, or a server's URL and then a table or a SELECT");
}

void Sides::find_files(Operand& operand) {
  if (operand.location.starts_with("clickhouse://") || operand.location.starts_with("clickhouses://")) {
    refuse_usage("expected a table or a SELECT after a server's URL");
  }
  operand.files = find_inputs({&operand.location, 1}, progress_);
  operand.has_types =
      std::ranges::any_of(operand.files, [this](const InputFile& file) { return has_types(file, input_); });
}

void Sides::open_table(std::size_t side) {
  const Operand& operand = operands_[side];
  const Client& client = clients_[side].emplace(connect(operand.location, input_.options.limits));
  if (input_.options.columns.empty()) warn_of_computed_columns(client, operand.table.value(), side == 0 ? "A" : "B");
  Result result = client.query(select_for(operand.table.value()));
  result.schema();
  if (input_.options.timezone.empty()) input_.options.timezone = result.info().timezone;  // As an insert reads it.
  readers_[side].emplace(std::move(result));
}

void Sides::open_in_types(std::size_t side, const Schema& structure) {
  InputArguments input = input_;
  formats::InputOptions& options = input.options;
  if (!structure.empty()) options.structure = structure;
  // A column that the file lacks is to be missed, and not filled with defaults.
  for (const Field& field : structure) options.optional_columns[field.name] = "";
  options.skip_unknown_columns |= !options.columns.empty();
  options.columns.clear();
  readers_[side] = Input(operands_[side].files, input, progress_).open();
}

/// Inferred types would make `1.10` and `1.1` the same, or two numbers that differ in their twentieth digit.
void Sides::open_as_text(std::size_t side) {
  const std::vector<InputFile>& files = operands_[side].files;
  if (!can_be_read_twice(files.front())) {
    throw Error(ErrorCode::invalid_argument, "neither side has types, and this one can be read only once",
                {.source = files.front().name})
        .with({"to give them", "structure"});
  }
  FileProgress unseen;
  Input input(files, input_, unseen);
  input.options.columns.clear();
  input.options.on_warning = nullptr;  // The real reading gives them.
  Reader inferred = input.open();
  // No String takes the bare numbers of Values.
  const bool needs_types =
      formats::format_of_file(input_.options.format, files.front().name).family == formats::Family::values;
  const Type text = Type::parse("Nullable(String)");
  std::vector<Field> fields;
  for (const Field& field : inferred.schema()) fields.push_back({field.name, needs_types ? field.type : text});
  open_in_types(side, Schema(std::move(fields)));
}

}  // namespace colwire::cli
