#include "client/match_columns.hpp"

#include <colwire/client.hpp>

#include "base/fail.hpp"
#include "cast/cast.hpp"

namespace colwire {

Block match_columns(const Block& block, const Schema& schema) { return client::match_columns(block, schema, {}); }

Block client::match_columns(const Block& block, const Schema& schema, const CastOptions& options) {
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
    columns.push_back(casting::cast_field(block.column(*index), field, casting::Policy(options)));
  }
  if (columns.size() != block.schema().size()) fail(ErrorCode::type_mismatch, "the block has a column name twice");
  return {schema, std::move(columns)};
}

}  // namespace colwire
