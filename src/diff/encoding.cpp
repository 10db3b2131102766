#include "diff/encoding.hpp"

#include <utility>

#include "columns/cell.hpp"
#include "columns/row_form.hpp"
#include "print/json_text.hpp"

namespace colwire::diffing {
namespace {

/// The first byte of a value. One that the common type would change stays in its own, and so equals none on the other
/// side.
constexpr char in_common_type = '=';
constexpr char in_own_type(std::size_t side) { return side_names[side]; }

std::string cell_of(char mark, const Column& values, std::size_t row) {
  Buffer bytes;
  bytes.push(mark);
  write_canonical_row_form(values, row, bytes);
  return std::string(bytes.view());
}

/// In `type`, and from there in their own again. Nothing if one of them does not fit.
std::optional<std::pair<Column, Column>> there_and_back(const Column& values, const Type& type,
                                                        const CastOptions& options) try {
  const Column there = cast(values, type, options);
  return std::pair(there, cast(there, values.type(), options));
} catch (const Error& error) {
  if (error.code() == ErrorCode::limit_exceeded) throw;
  return std::nullopt;
}

}  // namespace

RowEncoder::RowEncoder(Reader& reader, const ColumnMatch& match, std::size_t side, CastOptions options)
    : reader_(&reader), match_(&match), side_(side), options_(std::move(options)), converted_(match.columns.size()) {}

std::optional<EncodedRow> RowEncoder::next() {
  if (row_ == block_.rows() && !read_block()) return std::nullopt;
  bytes_.clear();
  std::optional<std::size_t> key_size;
  for (std::size_t i = 0; i < match_->columns.size(); ++i) {
    const SharedColumn& column = match_->columns[i];
    if (column.common_type) {
      bytes_.append(converted_[i][row_]);
    } else {
      bytes_.push(in_common_type);
      write_canonical_row_form(block_.columns()[column.places[side_]], row_, bytes_);
    }
    if (i + 1 == match_->key_columns) key_size = bytes_.size();
  }
  ++row_;
  return EncodedRow{.bytes = bytes_.view(), .key_size = key_size.value_or(bytes_.size()), .number = ++rows_};
}

bool RowEncoder::read_block() {
  block_ = {};  // First, so that its memory can serve the next.
  block_ = reader_->next().value_or(Block());
  row_ = 0;
  for (std::size_t i = 0; i < converted_.size() && block_.rows() != 0; ++i) {
    const SharedColumn& column = match_->columns[i];
    converted_[i].clear();
    if (column.common_type) encode_converted(block_.column(column.places[side_]), *column.common_type, converted_[i]);
  }
  return block_.rows() != 0;
}

/// A cast may round a fraction or read two texts as one number. A value that comes back from it has lost nothing.
void RowEncoder::encode_converted(const Column& values, const Type& common, std::vector<std::string>& cells) const {
  const std::size_t rows = values.size();
  const auto trip = there_and_back(values, common, options_);
  if (!trip && rows > 1) {
    encode_converted(values.slice(0, rows / 2), common, cells);
    return encode_converted(values.slice(rows / 2, rows - rows / 2), common, cells);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    std::string own = cell_of(in_own_type(side_), values, row);
    const bool is_kept = trip && cell_of(in_own_type(side_), trip->second, row) == own;
    cells.push_back(is_kept ? cell_of(in_common_type, trip->first, row) : std::move(own));
  }
}

std::vector<RowEncoder::Shown> RowEncoder::decode(std::string_view row) const {
  const print::Options style{.style = print::Style::quoted, .timezone = TimeZone::load_or_local(options_.timezone)};
  RowFormReader reader(options_.limits);
  std::vector<Shown> values;
  Cursor in(row);
  for (const SharedColumn& column : match_->columns) {
    const char* const first = in.rest().data();
    const Type& own = column.types[side_];
    Builder value(in.fixed<char>() == in_common_type ? column.common_type.value_or(own) : own);
    reader.read(in, value);
    const Column text = print::text_column(value.finish(), style);
    values.push_back({{first, in.rest().data()}, std::string(bytes_at(text, 0))});
  }
  return values;
}

}  // namespace colwire::diffing
