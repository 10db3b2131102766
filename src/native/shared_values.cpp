#include "native/shared_values.hpp"

#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "columns/row_form.hpp"
#include "types/make_type.hpp"

namespace colwire::native {
namespace {

class SharedValuesReader final : public ColumnReader {
 public:
  SharedValuesReader(StringLayout layout, const ReadContext& context)
      : strings_(string_reader(types::plain(TypeKind::string), layout, context.limits)),
        values_(context.limits, context.depth) {}

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    const std::uint64_t start = in.offset();
    const Column strings = co_await strings_->read_data(in, rows);
    co_return with_source(parse(strings, start), strings);
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override { return strings_->skip_data(in, rows); }

 private:
  Column parse(const Column& strings, std::uint64_t start) {
    Builder builder(types::shared_paths().child(0).child(1));
    for (std::size_t row = 0; row < strings.size(); ++row) {
      try {
        Cursor value(bytes_at(strings, row));
        values_.read(value, builder);
        if (!value.at_end()) fail(ErrorCode::corrupt, "{} bytes are left after its end", value.rest().size());
      } catch (const Error& error) {
        // The string is whole, so a value that wants more bytes is wrong rather than cut.
        const bool kept = error.code() == ErrorCode::limit_exceeded || error.code() == ErrorCode::unsupported;
        throw rewrapped(error, kept ? error.code() : ErrorCode::corrupt,
                        fmt::format("in shared value {}: {}", row + 1, error.reason()), {.offset = start});
      }
    }
    return builder.finish();
  }

  ReaderPtr strings_;
  RowFormReader values_;
};

Column row_forms(const Column& dynamic) {
  if (dynamic.data().source) return *dynamic.data().source;
  Builder strings(types::plain(TypeKind::string));
  for (std::size_t row = 0; row < dynamic.size(); ++row) {
    write_row_form(dynamic, row, strings.string_bytes());
    strings.end_string();
  }
  return strings.finish();
}

}  // namespace

ReaderPtr shared_values_reader(StringLayout layout, const ReadContext& context) {
  return std::make_unique<SharedValuesReader>(layout, context);
}

WriterPtr shared_values_writer(const Column& dynamic, StringLayout layout) {
  return string_writer(row_forms(dynamic), layout);
}

}  // namespace colwire::native
