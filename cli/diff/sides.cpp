#include "diff/sides.hpp"

#include <algorithm>
#include <filesystem>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "formats/input/document.hpp"

namespace colwire::cli {
namespace {

using formats::Family;

bool starts_with_scheme(std::string_view word) {
  const std::size_t end = word.find("://");
  return end != std::string_view::npos && std::ranges::all_of(word.substr(0, end), is_word_character);
}

/// A pipe that is opened again goes on where it was.
bool can_be_read_twice(const std::string& path) {
  std::error_code not_local;
  return path != "-" && !std::filesystem::is_other(path, not_local);
}

bool is_json_document(const std::string& path, const InputArguments& input) {
  constexpr std::size_t enough = 4096;
  if (!can_be_read_twice(path)) return false;
  FileProgress unseen({});
  Buffer start;
  start.append(open_plain(path, input, unseen)->read().substr(0, enough));
  return formats::starts_document(start.view());
}

}  // namespace

Sides::Sides(std::span<const std::string> operands, InputArguments input)
    : operands_(parse(operands)), input_(std::move(input)), progress_(files()) {
  if (files() == std::vector<std::string>{"-", "-"}) {
    fail(ErrorCode::invalid_argument, "only one side can be standard input");
  }
  for (const std::size_t side : both_sides) {
    if (operands_[side].table) open_table(side);
  }
  for (const std::size_t side : both_sides) {
    if (readers_[side] || !has_types(operands_[side].location)) continue;
    InputArguments whole = input_;
    whole.options.columns.clear();  // A text on the other side may have them all, and no names.
    const Operand& other = operands_[1 - side];
    readers_[side] =
        open_input(operands_[side].location, other.table || has_types(other.location) ? input_ : whole, progress_);
  }
  if (!readers_[0] && !readers_[1]) {
    for (const std::size_t side : both_sides) open_as_text(side);
  }
  for (const std::size_t side : both_sides) {
    if (!readers_[side]) open_in_types(side, reader(1 - side).schema());
  }
}

/// A file's location can be a URL too, so the number of words decides.
Both<Sides::Operand> Sides::parse(std::span<const std::string> words) {
  if (words.size() == 2) return {Operand{words[0]}, Operand{words[1]}};
  if (words.size() == 3 && starts_with_scheme(words[1])) return {Operand{words[0]}, Operand{words[1], words[2]}};
  if (words.size() == 3 && starts_with_scheme(words[0])) return {Operand{words[0], words[1]}, Operand{words[2]}};
  if (words.size() == 4 && starts_with_scheme(words[0]) && starts_with_scheme(words[2])) {
    return {Operand{words[0], words[1]}, Operand{words[2], words[3]}};
  }
  fail(ErrorCode::invalid_argument, "expected A and B, each a file, or a server's URL and then a table or a SELECT");
}

std::vector<std::string> Sides::files() const {
  std::vector<std::string> paths;
  for (const Operand& operand : operands_) {
    if (!operand.table) paths.push_back(operand.location);
  }
  return paths;
}

void Sides::open_table(std::size_t side) {
  const Operand& operand = operands_[side];
  const Client& client = clients_[side].emplace(connect(operand.location, input_.options.limits));
  Result result = client.query(select_for(operand.table.value()));
  result.schema();
  if (input_.options.timezone.empty()) input_.options.timezone = result.info().timezone;  // As an insert reads it.
  readers_[side].emplace(std::move(result));
}

bool Sides::has_types(const std::string& path) const {
  constexpr std::array without_types{
      Family::tsv,           Family::tsv_raw, Family::csv,        Family::json_compact_each_row,
      Family::json_each_row, Family::values,  Family::row_binary, Family::buffers};
  const formats::Format format = input_format(path, input_);
  if (input_.options.structure || format.header == formats::Header::names_and_types) return true;
  if (format.family == Family::json) return is_json_document(path, input_);
  return std::ranges::count(without_types, format.family) == 0;
}

void Sides::open_in_types(std::size_t side, const Schema& structure) {
  InputArguments input = input_;
  formats::InputOptions& options = input.options;
  if (!structure.empty()) options.structure = structure;
  // A column that the file lacks is to be missed, and not filled with defaults.
  for (const Field& field : structure) options.optional_columns[field.name] = "";
  options.skip_unknown_columns |= !options.columns.empty();
  options.columns.clear();
  readers_[side] = open_input(operands_[side].location, input, progress_);
}

/// Inferred types would make `1.10` and `1.1` the same, or two numbers that differ in their twentieth digit.
void Sides::open_as_text(std::size_t side) {
  const std::string& path = operands_[side].location;
  if (!can_be_read_twice(path)) {
    throw Error(ErrorCode::invalid_argument, "neither side has types, and this one can be read only once",
                {.source = path})
        .with({"to give them", "structure"});
  }
  InputArguments input = input_;
  input.options.columns.clear();
  input.options.on_warning = [](const Error& /*about types that are not used*/) {};
  FileProgress unseen({});
  Reader inferred = open_input(path, input, unseen);
  const bool needs_types = input_format(path, input).family == Family::values;  // No String takes its bare numbers.
  const Type text = Type::parse("Nullable(String)");
  std::vector<Field> fields;
  for (const Field& field : inferred.schema()) fields.push_back({field.name, needs_types ? field.type : text});
  open_in_types(side, Schema(std::move(fields)));
}

}  // namespace colwire::cli
