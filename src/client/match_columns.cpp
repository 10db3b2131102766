#include <colwire/client.hpp>

#include "base/fail.hpp"
#include "cast/cast.hpp"

namespace colwire {

Block match_columns(const Block& block, const Schema& schema) {
  if (block.schema() == schema) return block;
  for (const Field& field : block.schema()) {
    if (!schema.find(field.name)) {
      fail(ErrorCode::type_mismatch, "the column {} is not one of those being written", excerpt(field.name));
    }
  }
  std::vector<Column> columns;
  for (const Field& field : schema) {
    const std::optional<std::size_t> index = block.schema().find(field.name);
    if (!index) fail(ErrorCode::type_mismatch, "the block lacks the column {}", excerpt(field.name));
    columns.push_back(casting::cast_field(block.column(*index), field, {}));
  }
  if (columns.size() != block.schema().size()) fail(ErrorCode::type_mismatch, "the block has a column name twice");
  return {schema, std::move(columns)};
}

}  // namespace colwire
