// The public face of `Builder`.

#include <colwire/builder.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "cast/cast.hpp"
#include "cast/texts.hpp"
#include "columns/builder.hpp"

namespace colwire {

const Type& ColumnBuilder::type() const { return builder_->type(); }
std::size_t ColumnBuilder::size() const { return builder_->size(); }

std::size_t ColumnBuilder::size_if_open() const {
  if (builder_->is_closed()) fail(ErrorCode::invalid_argument, "the BlockBuilder of this column is gone");
  return size();
}

void ColumnBuilder::append(const Value& value) {
  all_or_nothing([&] { casting::append_converted(*builder_, value); });
}

void ColumnBuilder::append_text(std::string_view text) {
  if (!text_parser_) text_parser_ = std::make_shared<detail::TextParser>(type(), casting::Policy{});
  all_or_nothing([&] { text_parser_->append(text, *builder_); });
}

void ColumnBuilder::append_default() {
  all_or_nothing([&] { builder_->append_default(); });
}

void ColumnBuilder::undo_and_rethrow(std::size_t rows) {
  builder_->truncate(rows);
  try {
    throw;
  } catch (const Error& error) {
    throw detail::inside(*name_, error);
  }
}

BlockBuilder::BlockBuilder(Schema schema) : schema_(std::move(schema)) {
  for (const Field& field : schema_) columns_.push_back(std::make_shared<Builder>(field.type));
}

BlockBuilder::BlockBuilder(BlockBuilder&&) noexcept = default;

BlockBuilder& BlockBuilder::operator=(BlockBuilder&& other) noexcept {
  BlockBuilder taken(std::move(other));
  std::swap(schema_, taken.schema_);
  std::swap(columns_, taken.columns_);
  return *this;
}

BlockBuilder::~BlockBuilder() {
  for (const auto& column : columns_) column->close();  // A handle may still hold it.
}

std::size_t BlockBuilder::rows() const { return columns_.empty() ? 0 : columns_.front()->size(); }

std::size_t BlockBuilder::bytes() const {
  std::size_t total = 0;
  for (const auto& column : columns_) total += column->bytes();
  return total;
}

void BlockBuilder::reserve(std::size_t rows) {
  for (const auto& column : columns_) column->reserve(rows);
}

const std::shared_ptr<Builder>& BlockBuilder::builder(std::size_t index) {
  if (index >= columns_.size()) {
    fail(ErrorCode::invalid_argument, "there is no column {} in a schema of {}", index, columns_.size());
  }
  return columns_[index];
}

void BlockBuilder::append_row(const std::vector<Value>& values) {
  if (values.size() != columns_.size()) {
    fail(ErrorCode::invalid_argument, "expected {} values in a row, found {}", columns_.size(), values.size());
  }
  std::size_t done = 0;
  try {
    for (; done < values.size(); ++done) column(done).append(values[done]);
  } catch (...) {
    for (std::size_t i = 0; i < done; ++i) columns_[i]->truncate(columns_[i]->size() - 1);
    throw;
  }
}

void BlockBuilder::drop_partial_row() {
  std::size_t whole = rows();
  for (const auto& column : columns_) whole = std::min(whole, column->size());
  truncate(whole);
}

void BlockBuilder::truncate(std::size_t rows) {
  for (const auto& column : columns_) column->truncate(rows);
}

Block BlockBuilder::finish() {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i]->size() == rows()) continue;
    fail(ErrorCode::invalid_argument, "expected {} rows in the column {}, as in the first, found {}", rows(),
         excerpt(schema_[i].name), columns_[i]->size());
  }
  std::vector<Column> columns;
  columns.reserve(columns_.size());
  for (const auto& column : columns_) columns.push_back(column->finish());
  return {schema_, std::move(columns)};
}

}  // namespace colwire
