// AggregateFunction: the states back to back, with no lengths.

#include <optional>

#include "base/budget.hpp"
#include "columns/column_data.hpp"
#include "native/families.hpp"
#include "states/scanner.hpp"

namespace colwire::native {
namespace {

class AggregateReader final : public ColumnReader {
 public:
  explicit AggregateReader(Type type) : type_(std::move(type)) {}

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    Budget::require(rows, sizeof(std::uint64_t));
    if (rows != 0 && !scanner_) scanner_.emplace(type_);  // Only now: a column with no states needs no layout.
    Buffer offsets = first_offset();
    Buffer bytes;
    while ((rows = scan_available(in, rows, offsets, bytes)) > 0) co_await in.more();
    co_return make_string(type_, std::move(offsets), std::move(bytes));
  }

 private:
  /// Returns how many rows are left.
  std::uint64_t scan_available(Input& in, std::uint64_t rows, Buffer& offsets, Buffer& bytes) {
    for (; rows > 0; --rows) {
      const states::Scanner::Step step = scanner_->scan(in.available());
      bytes.append(in.take(step.consumed));
      if (!step.done) break;
      offsets.append_fixed(std::uint64_t{bytes.size()});
    }
    return rows;
  }

  Type type_;
  std::optional<states::Scanner> scanner_;
};

}  // namespace

ReaderPtr aggregate_reader(const Type& type) { return std::make_unique<AggregateReader>(type); }

}  // namespace colwire::native
