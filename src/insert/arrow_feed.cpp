#include "insert/arrow_feed.hpp"

#include <optional>
#include <utility>

#include "arrow/field.hpp"
#include "arrow/import.hpp"
#include "cast/misfit.hpp"

namespace colwire::inserting {
namespace {

class ArrowFeed final : public Feed {
 public:
  ArrowFeed(ArrowArrayStream* stream, const Limits& limits)
      : stream_(std::in_place, stream, ArrowImportOptions().block_rows), schema_(&stream_->schema()), limits_(limits) {
    arrow::require_struct(*schema_);
  }
  ArrowFeed(const ArrowSchema& schema, const ArrowArray& array, const Limits& limits)
      : schema_(&schema), only_(std::in_place, schema, array, 0, array.length), limits_(limits) {
    arrow::require_struct(schema);
  }

  bool next() override {
    if (!std::exchange(started_, true)) return true;  // No rows, so that an empty input has its columns too.
    batch_ = stream_ ? stream_->next() : std::exchange(only_, std::nullopt);
    if (batch_) arrow::require_whole_rows(*batch_);
    return batch_.has_value();
  }

  std::size_t rows() const override { return batch_ ? batch_->size() : 0; }
  std::vector<std::string> names() const override { return arrow::names_of_fields(*schema_); }
  Type own_type(std::size_t index) override { return arrow::own_type(*schema_->children[index], limits_); }

  Given column(std::size_t index, const Field& target, std::uint64_t rows_before) override {
    const arrow::Values values = casting::in_field(target.name, 0, [&] { return batch_.value().field(index); });
    return {arrow::unconverted(*schema_->children[index], values, target, limits_, rows_before)};
  }

 private:
  std::optional<arrow::Batches> stream_;
  const ArrowSchema* schema_;
  std::optional<arrow::Values> only_;
  Limits limits_;
  std::optional<arrow::Values> batch_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Feed> arrow_feed(ArrowArrayStream* stream, const Limits& limits) {
  return std::make_unique<ArrowFeed>(stream, limits);
}

std::unique_ptr<Feed> arrow_feed(const ArrowSchema& schema, const ArrowArray& array, const Limits& limits) {
  return std::make_unique<ArrowFeed>(schema, array, limits);
}

}  // namespace colwire::inserting
