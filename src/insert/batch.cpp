#include "insert/batch.hpp"

#include <utility>

#include "base/fail.hpp"
#include "cast/cast.hpp"

namespace colwire::inserting {

void Batch::add(Block block, std::size_t size) {
  rows += block.rows();
  bytes += size;
  blocks.push_back(std::move(block));
}

void write_by_place(Insert& insert, const Block& block, std::uint64_t rows_before) {
  const Schema& header = insert.schema();
  if (header.size() != block.schema().size()) {
    fail(ErrorCode::type_mismatch, "the server expects {} columns, not {}", header.size(), block.schema().size());
  }
  std::vector<Column> values;
  for (std::size_t i = 0; i < header.size(); ++i) {
    values.push_back(casting::cast_field(block.column(i), {block.schema()[i].name, header[i].type}, {}, rows_before));
  }
  insert.write({header, std::move(values)});
}

void add_statement(Progress& total, const Progress& ended) {
  const Progress before = std::exchange(total, ended);
  for (const auto counter : {&Progress::read_rows, &Progress::read_bytes, &Progress::written_rows,
                             &Progress::written_bytes, &Progress::result_rows, &Progress::elapsed_ns}) {
    total.*counter += before.*counter;
  }
}

}  // namespace colwire::inserting
