#include <colwire/block.hpp>

#include "base/fail.hpp"

namespace colwire {

Block::Block(Schema schema, std::vector<Column> columns, BlockInfo info)
    : schema_(std::move(schema)), columns_(std::move(columns)), info_(std::move(info)) {
  if (columns_.size() != schema_.size()) {
    fail(ErrorCode::invalid_argument, "expected {} columns, found {}", schema_.size(), columns_.size());
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Field& field = schema_[i];
    if (columns_[i].type() != field.type) {
      fail(ErrorCode::type_mismatch, "expected the column {} to be {}, found {}", excerpt(field.name),
           excerpt(field.type.name()), excerpt(columns_[i].type().name()));
    }
    if (columns_[i].size() != rows()) {
      fail(ErrorCode::invalid_argument, "expected {} rows in the column {}, found {}", rows(), excerpt(field.name),
           columns_[i].size());
    }
    columns_[i].name_ = {schema_.fields_, &field.name};
  }
}

Block Block::empty(const Schema& schema) {
  std::vector<Column> columns;
  for (const Field& field : schema) columns.push_back(Column::empty(field.type));
  return {schema, std::move(columns)};
}

const Column& Block::column(std::size_t index) const {
  if (index >= columns_.size()) {
    fail(ErrorCode::invalid_argument, "there is no column {} in a block of {}", index, columns_.size());
  }
  return columns_[index];
}

Block Block::slice(std::size_t first, std::size_t count) const {
  std::vector<Column> columns;
  columns.reserve(columns_.size());
  for (const Column& column : columns_) columns.push_back(column.slice(first, count));
  return {schema_, std::move(columns), info_};
}

}  // namespace colwire
