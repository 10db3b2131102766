#include "formats/input/inference.hpp"

#include "base/fail.hpp"
#include "types/make_type.hpp"

namespace colwire::formats {
namespace {

using parse::Guess;
using parse::Problem;
using parse::Token;

Error suggesting(const Schema& schema, const Error& error) {
  return error.with({"the types were inferred from the first rows; to give them", "structure", schema.to_string()});
}

}  // namespace

void Inference::add_objects(const Sample& sample, const std::vector<std::string>& names) {
  // A key that only a malformed row has gets no column.
  std::vector<Column*> by_place;
  sample.for_each_row(0, most_rows, [&](const Row& row) {
    by_place.resize(std::max(by_place.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i].form == parse::Form::absent) continue;
      if (by_place[i] == nullptr) by_place[i] = &columns_.emplace_back(names[i], settings_);
      by_place[i]->guess.add(row[i]);
    }
  });
}

void Inference::add_lists(const Sample& sample, std::size_t first, std::size_t width,
                          const std::vector<std::string>& names) {
  for (const std::string& name : names) columns_.emplace_back(name, settings_);
  const auto for_each_value = [&](auto&& visit) {
    sample.for_each_value(first, most_rows, width, [&](std::size_t place, const Token& token) {
      if (place < columns_.size()) visit(columns_[place], token);
    });
  };
  const auto add = [](Column& column, const Token& token) { column.guess.add(token); };
  for_each_value(add);

  // One 31/01/2024 settles what 01/02/2024 means in its column.
  const auto shows_order = [](const Column& column) { return column.guess.day_first().has_value(); };
  if (!settings_.day_first && std::ranges::any_of(columns_, shows_order)) {
    for (Column& column : columns_) {
      column.context.settings.day_first = column.guess.day_first();
      column.guess = Guess(Guess::For::column, column.context);
    }
    for_each_value(add);
  }

  const auto is_doubtful = [](const Column& column) { return column.guess.doubt() != Problem::none; };
  if (std::ranges::none_of(columns_, is_doubtful)) return;
  for_each_value([&](Column& column, const Token& token) {
    if (is_doubtful(column) && !column.is_reported) report_doubt(sample.window(), column, token);
  });
}

void Inference::report_doubt(const Window& window, Column& column, const Token& token) {
  Guess alone(Guess::For::column, column.context);
  alone.add(token);
  if (alone.doubt() == Problem::none) return;
  column.is_reported = true;
  const std::string reason =
      fmt::format("the column is kept as text because of {}{}", excerpt(token.text), parse::explain(alone.doubt()));
  const Error doubt(ErrorCode::type_mismatch, reason, {.column = column.name});
  doubts_.push_back(window.error_at(token.text.data(), parse::with_advice(doubt, alone.doubt(), settings_)));
}

std::vector<std::string> Inference::names() const {
  std::vector<std::string> names;
  for (const Column& column : columns_) names.push_back(column.name);
  return names;
}

void Inference::set_names(const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) columns_[i].name = names[i];
}

Schema Inference::schema() const {
  std::vector<Field> fields;
  for (const Column& column : columns_) fields.push_back({column.name, column.guess.type()});
  return Schema(std::move(fields));
}

Error Inference::with_way_out(const Error& error) const { return suggesting(schema(), error); }

Error Inference::with_way_out(const Error& error, std::size_t column, const Token& token) const {
  Guess wider = columns_[column].guess;
  wider.add(token);
  const Schema inferred = schema();
  std::vector<Field> fields(inferred.begin(), inferred.end());
  Type& type = fields[column].type;
  type = wider.type() != type ? wider.type() : types::nullable(types::plain(TypeKind::string));
  return suggesting(Schema(std::move(fields)), error);
}

}  // namespace colwire::formats
