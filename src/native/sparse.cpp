// The sparse kind: the length of each run of defaults, then the values that stand between the runs.

#include "base/budget.hpp"
#include "columns/builder.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "native/kinds.hpp"
#include "native/wrapper.hpp"

namespace colwire::native {
namespace {

constexpr std::uint64_t last_run = std::uint64_t{1} << 62;

using Rows = std::span<const std::uint64_t>;

/// `size` rows, with `values` at `rows` and zero bytes, which need not be a valid Enum, in all others.
Column scatter(const Column& values, Rows rows, std::uint64_t size) {
  const Type& type = values.type();
  if (const std::size_t width = type.width(); width != 0) {
    Buffer bytes = Buffer::filled(Budget::require(size, width), 0);
    const char* const source = detail::cells_of(values).bytes;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::memcpy(bytes.data() + rows[i] * width, source + i * width, width);
    }
    return make_fixed(type, std::move(bytes));
  }
  Budget::require(size, sizeof(std::uint64_t));
  // A default can take time and no memory, as tuples of empty tuples do. The name's length bounds that time.
  if (type.kind() != TypeKind::string) Budget::charge(Budget::require(size, type.name().size()));
  Builder builder(type);
  for (std::size_t i = 0; builder.size() < size;) {
    i < rows.size() && rows[i] == builder.size() ? append_row(builder, values, i++) : builder.append_default();
  }
  return builder.finish();
}

/// Reads the runs, cut anywhere, into the rows that have values.
class RunParser {
 public:
  explicit RunParser(std::uint64_t size) : size_(size) {}

  /// True when it has read the last run.
  bool parse_available(Input& in) {
    while (!in.available().empty()) {
      if (!number_.push(in.take(1).front())) continue;
      const std::uint64_t number = std::exchange(number_, {}).value();
      const bool last = (number & last_run) != 0;
      const std::uint64_t defaults = number & ~last_run;
      const std::uint64_t left = size_ - next_row_;
      if (last ? defaults != left : defaults >= left) {
        fail(ErrorCode::corrupt, "expected a sparse column's {} {} defaults, found {}",
             last ? "last run to have" : "next run to have fewer than", left, defaults);
      }
      if (last) return true;
      rows_.append_fixed(next_row_ + defaults);
      next_row_ += defaults + 1;
    }
    return false;
  }

  Rows rows() const { return rows_.as<std::uint64_t>(); }

 private:
  std::uint64_t size_;
  std::uint64_t next_row_ = 0;
  VarUIntParser number_;
  Buffer rows_;
};

class SparseReader final : public WrapperReader {
 public:
  using WrapperReader::WrapperReader;

  Task<Column> read_data(Input& in, std::uint64_t size) override {
    RunParser runs(size);
    while (!runs.parse_available(in)) co_await in.more();
    const Column values = co_await inner().read_data(in, runs.rows().size());
    Column dense = scatter(values, runs.rows(), size);
    if (type().kind() != TypeKind::nullable) co_return dense;
    Buffer null_map = Buffer::filled(size, 1);
    for (const std::uint64_t row : runs.rows()) {
      null_map.data()[row] = values.type().kind() == TypeKind::nothing ? 1 : 0;
    }
    co_return make_nullable(type(), std::move(null_map), std::move(dense));
  }

  Task<> skip_data(Input& in, std::uint64_t size) override {
    RunParser runs(size);
    while (!runs.parse_available(in)) co_await in.more();
    co_await inner().skip_data(in, runs.rows().size());
  }
};

bool is_default(const Column& column, std::size_t row) {
  if (column.type().kind() == TypeKind::nullable) return column.null_map()[row] != 0;
  const std::string_view bytes = bytes_at(column, row);
  return column.type().width() == 0 ? bytes.empty() : bytes.find_first_not_of('\0') == std::string_view::npos;
}

struct Runs {
  explicit Runs(const Column& column) {
    std::uint64_t next_row = 0;
    for (std::uint64_t row = 0; row < column.size(); ++row) {
      if (is_default(column, row)) continue;
      encoded.append_varuint(row - std::exchange(next_row, row + 1));
      rows.append_fixed(row);
    }
    encoded.append_varuint((column.size() - next_row) | last_run);
  }

  Buffer encoded;
  Buffer rows;
};

const Column& without_null_map(const Column& column) {
  return column.type().kind() == TypeKind::nullable ? column.child(0) : column;
}

class SparseWriter final : public WrapperWriter {
 public:
  SparseWriter(Buffer runs, WriterPtr values) : WrapperWriter(std::move(values)), runs_(std::move(runs)) {}

 private:
  void write_own(Output& out) const override { out.lend(runs_.view()); }

  Buffer runs_;
};

}  // namespace

ReaderPtr sparse_reader(const Type& type, ReaderPtr values) {
  return std::make_unique<SparseReader>(type, std::move(values));
}

WriterPtr sparse_writer(const Column& column, const WriteContext& context) {
  Runs runs(column);
  WriterPtr values = make_writer(without_null_map(column).take(runs.rows.as<std::uint64_t>()), context);
  return std::make_unique<SparseWriter>(std::move(runs.encoded), std::move(values));
}

bool can_be_sparse(const Type& type) {
  if (type.kind() == TypeKind::nullable) return can_be_sparse(type.child(0));
  return type.kind() == TypeKind::string || (type.width() != 0 && type.kind() != TypeKind::nothing);
}

bool is_smaller_sparse(const Column& column, const WriteContext& context) {
  const Runs runs(column);
  const std::size_t defaults = column.size() - runs.rows.as<std::uint64_t>().size();
  const std::size_t width = without_null_map(column).type().width();
  const std::size_t default_bytes = width != 0 ? width : context.string_offsets ? sizeof(std::uint64_t) : 1;
  const std::size_t kind_bytes = 1;
  return kind_bytes + runs.encoded.size() < defaults * default_bytes + column.null_map().size();
}

}  // namespace colwire::native
