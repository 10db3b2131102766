#pragma once

#include <colwire/cast.hpp>
#include <colwire/io.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "diff/columns.hpp"
#include "diff/sorted_rows.hpp"

namespace colwire::diffing {

/// One side's rows, as bytes that are the same as another row's only if its values are. A value is a byte that tells
/// which type it has, and then its canonical row form.
class RowEncoder {
 public:
  /// `reader` and `match` must outlive this.
  RowEncoder(Reader& reader, const ColumnMatch& match, std::size_t side, CastOptions options);

  /// Valid until the next call.
  std::optional<EncodedRow> next();
  std::uint64_t rows() const { return rows_; }

  struct Shown {
    std::string_view bytes;
    std::string text;  ///< As a literal of SQL.
  };

  /// The values of a row that this has encoded.
  std::vector<Shown> decode(std::string_view row) const;

 private:
  bool read_block();
  void encode_converted(const Column& values, const Type& common, std::vector<std::string>& cells) const;

  Reader* reader_;
  const ColumnMatch* match_;
  std::size_t side_;
  CastOptions options_;
  Block block_;
  std::vector<std::vector<std::string>> converted_;  // For each column that has a common type, each row's bytes.
  std::size_t row_ = 0;
  std::uint64_t rows_ = 0;
  Buffer bytes_;
};

}  // namespace colwire::diffing
