// The public face of `Builder`.

#include <colwire/builder.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "cast/cast.hpp"
#include "cast/texts.hpp"
#include "columns/builder.hpp"
#include "types/kind_table.hpp"

namespace colwire {
namespace detail {

Slot::Slot(Builder& builder)
    : outer_(&builder), values_(builder.value_type().kind() == TypeKind::nullable ? &builder.child(0) : &builder) {}

const Type& Slot::type() const { return values_->value_type(); }
Slot Slot::child(std::size_t index) const { return Slot(values_->child(index)); }

void Slot::require_nullable() const {
  if (!outer_->type().admits_null()) fail_mismatch(outer_->type(), "a type that has NULL");
}

void Slot::mark_present(std::size_t count) {
  if (outer_ != values_) outer_->present(count);
}

void Slot::push_null() { outer_->append_default(); }
void Slot::push_value(const Value& value) { casting::append_converted(*outer_, value); }

void Slot::push_scalars(const void* values, std::size_t count) {
  if (count == 0) return;
  const std::string_view bytes(static_cast<const char*>(values), count * type().width());
  mark_present(count);
  std::memcpy(values_->extend_fixed(count), bytes.data(), bytes.size());
  // ClickHouse would store an undeclared value, and fail only when someone prints it.
  for (std::size_t at = 0; is_enum(type().kind()) && at < bytes.size(); at += type().width()) {
    const int number = type().width() == 1 ? +load<std::int8_t>(&bytes[at]) : +load<std::int16_t>(&bytes[at]);
    if (!type().enum_label(number)) {
      fail(ErrorCode::type_mismatch, "{} does not fit in {}", number, excerpt(type().name()));
    }
  }
}

void Slot::push_string(std::string_view text) {
  mark_present(1);
  casting::append_as_bytes(*values_, text);
}

void Slot::end_row() {
  mark_present(1);
  type().layout() == Layout::array ? values_->end_array() : values_->end_tuple();
}

}  // namespace detail

const Type& ColumnBuilder::type() const { return builder_->type(); }
std::size_t ColumnBuilder::size() const { return builder_->size(); }

void ColumnBuilder::append(const Value& value) {
  all_or_nothing([&] { casting::append_converted(*builder_, value); });
}

void ColumnBuilder::append_text(std::string_view text) {
  if (!text_parser_) text_parser_ = std::make_shared<detail::TextParser>(type(), casting::Policy{});
  detail::TextParser& reader = *text_parser_;
  reader.padded_text.clear();
  reader.padded_text.append(text);
  all_or_nothing([&] {
    if (!reader.parser->append(reader.token(reader.padded_text.view()), *builder_)) throw reader.context.error(*name_);
  });
}

void ColumnBuilder::append_default() {
  all_or_nothing([&] { builder_->append_default(); });
}

void ColumnBuilder::undo_and_rethrow(std::size_t rows) {
  builder_->truncate(rows);
  try {
    throw;
  } catch (const Error& error) {
    throw error.within({.column = *name_});
  }
}

BlockBuilder::BlockBuilder(Schema schema) : schema_(std::move(schema)) {
  for (const Field& field : schema_) columns_.push_back(std::make_unique<Builder>(field.type));
}

BlockBuilder::BlockBuilder(BlockBuilder&&) noexcept = default;
BlockBuilder& BlockBuilder::operator=(BlockBuilder&&) noexcept = default;
BlockBuilder::~BlockBuilder() = default;

std::size_t BlockBuilder::rows() const { return columns_.empty() ? 0 : columns_.front()->size(); }

Builder& BlockBuilder::builder(std::size_t index) {
  if (index >= columns_.size()) {
    fail(ErrorCode::invalid_argument, "there is no column {} in a schema of {}", index, columns_.size());
  }
  return *columns_[index];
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
  for (const auto& column : columns_) column->truncate(whole);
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
