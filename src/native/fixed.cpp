// Types of one width: the values, back to back.

#include "columns/column_data.hpp"
#include "native/families.hpp"

namespace colwire::native {
namespace {

class FixedReader final : public ColumnReader {
 public:
  explicit FixedReader(Type type) : type_(std::move(type)) {}

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    SharedBuffer values = co_await in.borrow(rows, type_.width());
    co_return make_fixed_in_place(type_, std::move(values));
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override { return in.skip(rows, type_.width()); }

 private:
  Type type_;
};

class FixedWriter final : public ColumnWriter {
 public:
  explicit FixedWriter(Column column) : column_(std::move(column)) {}

  void write_data(Output& out) const override { out.lend(column_.data().bytes->view()); }

 private:
  Column column_;
};

}  // namespace

ReaderPtr fixed_reader(const Type& type) { return std::make_unique<FixedReader>(type); }
WriterPtr fixed_writer(const Column& column) { return std::make_unique<FixedWriter>(column); }

}  // namespace colwire::native
