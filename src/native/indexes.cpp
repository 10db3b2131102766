#include "native/indexes.hpp"

#include <algorithm>

#include "columns/column_data.hpp"
#include "simd/checks.hpp"

namespace colwire::native {

Task<Buffer> read_offsets(Input& in, std::uint64_t rows, std::string_view what) {
  const std::uint64_t start = in.offset();
  Buffer buffer = first_offset();
  co_await in.read(buffer, rows, sizeof(std::uint64_t));
  const std::span<const std::uint64_t> offsets = std::as_const(buffer).as<std::uint64_t>();
  if (!simd::never_decreases(offsets)) {
    const auto row = static_cast<std::size_t>(std::ranges::is_sorted_until(offsets) - offsets.begin()) - 1;
    fail_at(start + row * sizeof(std::uint64_t), ErrorCode::corrupt, "expected {} offset of at least {}, found {}",
            what, offsets[row], offsets[row + 1]);
  }
  co_return buffer;
}

Task<std::uint64_t> skip_offsets(Input& in, std::uint64_t rows) {
  if (rows == 0) co_return 0;
  co_await in.skip(rows - 1, sizeof(std::uint64_t));
  co_return co_await in.fixed<std::uint64_t>();
}

void write_offsets(const Column& column, Output& out) {
  out.lend(bytes_of(column.offsets().data() + 1, column.size()));
}

void require_below(const Buffer& indexes, unsigned width, std::uint64_t bound, std::uint64_t offset,
                   std::string_view what) {
  if (indexes.empty() || simd::largest_index(indexes.view(), width) < bound) return;
  const Indexes all(indexes.data(), indexes.size() / width, width);
  std::size_t row = 0;
  while (all[row] < bound) ++row;
  fail_at(offset + row * width, ErrorCode::corrupt, "expected {} below {}, found {}", what, bound, all[row]);
}

}  // namespace colwire::native
