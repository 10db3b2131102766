#pragma once

#include <colwire/schema.hpp>

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "formats/input/sample.hpp"
#include "parse/guess.hpp"

namespace colwire::formats {

/// The types of a text's columns, from its first rows.
class Inference {
 public:
  /// As in ClickHouse, but fewer bytes.
  static constexpr std::size_t most_rows = 25'000;
  static constexpr std::size_t most_bytes = std::size_t{4} << 20;

  explicit Inference(parse::Settings settings) : settings_(std::move(settings)) { settings_.strict = true; }

  /// For rows whose keys are learnt while they are split, so that `names` grows.
  void add_objects(const Sample& sample, const std::vector<std::string>& names);

  /// For the rows from `first` on that have `width` fields.
  void add_lists(const Sample& sample, std::size_t first, std::size_t width, const std::vector<std::string>& names);

  /// A warning for each of those columns that is text only because its numbers or dates are ambiguous.
  const std::vector<Error>& doubts() const { return doubts_; }

  std::vector<std::string> names() const;
  void set_names(const std::vector<std::string>& names);
  Schema schema() const;

  /// How to parse a column: the rows may have shown the order of its days and months.
  const parse::Settings& settings(std::size_t column) const { return columns_[column].context.settings; }

  /// `error`, and the structure to start from. With a token, that has a type for `column` which takes it too.
  Error with_way_out(const Error& error) const;
  Error with_way_out(const Error& error, std::size_t column, const parse::Token& token) const;

 private:
  struct Column {
    Column(std::string own_name, const parse::Settings& settings) : name(std::move(own_name)), context(settings) {}

    std::string name;
    bool is_reported = false;
    parse::Context context;
    parse::Guess guess{parse::Guess::For::column, context};
  };

  void report_doubt(const Window& window, Column& column, const parse::Token& token);

  parse::Settings settings_;
  std::deque<Column> columns_;
  std::vector<Error> doubts_;
};

}  // namespace colwire::formats
