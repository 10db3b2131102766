// Nullable, Array and Tuple: the types whose shape follows from their name.

#include "columns/column_data.hpp"
#include "native/families.hpp"
#include "native/indexes.hpp"
#include "native/wrapper.hpp"

namespace colwire::native {
namespace {

class NullableReader final : public WrapperReader {
 public:
  using WrapperReader::WrapperReader;

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    Buffer null_map;
    co_await in.read(null_map, rows);
    Column values = co_await inner().read_data(in, rows);
    // Nothing has no value to show, whatever the null map says.
    if (values.type().kind() == TypeKind::nothing && rows != 0) null_map = Buffer::filled(rows, 1);
    co_return make_nullable(type(), std::move(null_map), std::move(values));
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    co_await in.skip(rows);
    co_await inner().skip_data(in, rows);
  }
};

class NullableWriter final : public WrapperWriter {
 public:
  NullableWriter(Column column, WriterPtr values) : WrapperWriter(std::move(values)), column_(std::move(column)) {}

 private:
  void write_own(Output& out) const override { out.lend(bytes_of(column_.null_map().data(), column_.size())); }

  Column column_;
};

class ArrayReader final : public WrapperReader {
 public:
  using WrapperReader::WrapperReader;

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    Buffer offsets = co_await read_offsets(in, rows, "an array");
    Column items = co_await inner().read_data(in, offsets.as<std::uint64_t>().back());
    co_return make_array(type(), std::move(offsets), std::move(items));
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    const std::uint64_t items = co_await skip_offsets(in, rows);
    co_await inner().skip_data(in, items);
  }
};

class ArrayWriter final : public WrapperWriter {
 public:
  ArrayWriter(Column column, WriterPtr items) : WrapperWriter(std::move(items)), column_(std::move(column)) {}

 private:
  void write_own(Output& out) const override { write_offsets(column_, out); }

  Column column_;
};

// A tuple with no elements has a byte for each row, as Nothing does.

class TupleReader final : public ColumnReader {
 public:
  TupleReader(Type type, std::vector<ReaderPtr> elements, ReadContext& context)
      : type_(std::move(type)), elements_(std::move(elements)), context_(&context) {}

  Task<> read_prefix(Input& in) override {
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const std::size_t outer = context_->enter(element_name(type_, i));
      co_await elements_[i]->read_prefix(in);
      context_->leave(outer);
    }
  }

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    if (elements_.empty()) co_await in.skip(rows);
    std::vector<Column> columns;
    for (std::size_t i = 0; i < elements_.size(); ++i) {
      const std::size_t outer = context_->enter(element_name(type_, i));
      Column element = co_await elements_[i]->read_data(in, rows);
      columns.push_back(std::move(element));
      context_->leave(outer);
    }
    co_return make_tuple(type_, rows, std::move(columns));
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    if (elements_.empty()) co_await in.skip(rows);
    for (const ReaderPtr& element : elements_) co_await element->skip_data(in, rows);
  }

 private:
  Type type_;
  std::vector<ReaderPtr> elements_;
  ReadContext* context_;
};

class TupleWriter final : public ColumnWriter {
 public:
  TupleWriter(std::size_t rows, std::vector<WriterPtr> elements) : rows_(rows), elements_(std::move(elements)) {}

  void write_prefix(Output& out) const override {
    for (const WriterPtr& element : elements_) element->write_prefix(out);
  }

  void write_data(Output& out) const override {
    if (elements_.empty()) out.pending().append_fill(rows_, '0');
    for (const WriterPtr& element : elements_) element->write_data(out);
  }

 private:
  std::size_t rows_;
  std::vector<WriterPtr> elements_;
};

}  // namespace

ReaderPtr nullable_reader(const Type& type, ReaderPtr values) {
  return std::make_unique<NullableReader>(type, std::move(values));
}

WriterPtr nullable_writer(const Column& column, WriterPtr values) {
  return std::make_unique<NullableWriter>(column, std::move(values));
}

ReaderPtr array_reader(const Type& type, ReaderPtr items) {
  return std::make_unique<ArrayReader>(type, std::move(items));
}

WriterPtr array_writer(const Column& column, WriterPtr items) {
  return std::make_unique<ArrayWriter>(column, std::move(items));
}

ReaderPtr tuple_reader(const Type& type, std::vector<ReaderPtr> elements, ReadContext& context) {
  return std::make_unique<TupleReader>(type, std::move(elements), context);
}

WriterPtr tuple_writer(std::size_t rows, std::vector<WriterPtr> elements) {
  return std::make_unique<TupleWriter>(rows, std::move(elements));
}

std::string element_name(const Type& tuple, std::size_t index) {
  return tuple.child_names().empty() ? std::to_string(index + 1) : tuple.child_names()[index];
}

}  // namespace colwire::native
