#include "feeds.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrow/field.hpp"
#include "arrow/import.hpp"
#include "cast/cast.hpp"
#include "cast/misfit.hpp"
#include "objects.hpp"

namespace colwire::python {
namespace {

using inserting::Feed;
using inserting::Given;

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
    signals_.check();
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
  SignalWatch signals_;
  bool started_ = false;
};

class TableFeed final : public Feed {
 public:
  TableFeed(const Held& table, const Schema& columns, const Limits& limits) : limits_(limits) {
    in_python([&] {
      nb::list names;
      for (const Field& field : columns) names.append(text(field.name));
      batches_ = hold(table->attr("batches")(names));
    });
  }

  bool next() override {
    check_signals();
    return in_python([&] {
      const nb::object batch = nb::module_::import_("builtins").attr("next")(*batches_, nb::none());
      if (batch.is_none()) return false;
      rows_ = nb::cast<std::size_t>(batch.attr("rows"));
      pieces_ = hold(batch.attr("pieces"));
      names_.clear();
      for (const nb::handle piece : *pieces_) names_.push_back(nb::cast<std::string>(piece.attr("name")));
      return true;
    });
  }

  std::size_t rows() const override { return rows_; }
  std::vector<std::string> names() const override { return names_; }

  Type own_type(std::size_t index) override {
    return in_python([&] {
      const Piece piece((*pieces_)[index]);
      return piece.schema != nullptr ? arrow::own_type(*piece.schema, limits_)
                                     : type_for_objects(piece.values, piece.meaning, limits_);
    });
  }

  Given column(std::size_t index, const Field& target, std::uint64_t rows_before) override {
    return in_python([&] {
      const nb::object object = (*pieces_)[index];
      const Piece piece(object);
      const nb::bytes missing(object.attr("missing"));
      Given given{unconverted(piece, target, rows_before), {missing.c_str(), missing.c_str() + missing.size()}};
      if (given.values.size() != rows_) {
        throw Error(ErrorCode::invalid_argument, "the column changed its length while it was read",
                    {.column = target.name});
      }
      return given;
    });
  }

 private:
  /// As `colwire._tables.Piece`.
  struct Piece {
    explicit Piece(const nb::object& piece) : values(piece.attr("values")) {
      meaning.nan_is_null = meaning.ignores_pandas_unit = nb::cast<bool>(piece.attr("is_from_pandas"));
      if (!nb::hasattr(values, "__arrow_c_array__")) return;
      values = values.attr("__arrow_c_array__")();
      schema = inside<ArrowSchema>(values[0], "arrow_schema");
      array = inside<ArrowArray>(values[1], "arrow_array");
    }

    nb::object values;
    ObjectMeaning meaning;
    const ArrowSchema* schema = nullptr;
    const ArrowArray* array = nullptr;
  };

  Column unconverted(const Piece& piece, const Field& target, std::uint64_t rows_before) const {
    if (piece.schema == nullptr) {
      return casting::in_field(target.name, rows_before,
                               [&] { return unconverted_objects(piece.values, target.type, piece.meaning, limits_); });
    }
    const WithoutGil unlocked;
    const arrow::Values values = casting::in_field(
        target.name, 0, [&] { return arrow::Values(*piece.schema, *piece.array, 0, piece.array->length); });
    return arrow::unconverted(*piece.schema, values, target, limits_, rows_before);
  }

  Limits limits_;
  Held batches_;
  Held pieces_;
  std::vector<std::string> names_;
  std::size_t rows_ = 0;
};

class CastFeed final : public BlockSource {
 public:
  CastFeed(std::unique_ptr<Feed> feed, ArrowImportOptions options)
      : feed_(std::move(feed)),
        schema_(std::move(options.structure).value()),
        policy_(CastOptions{options.timezone, options.round, options.null_as_default, options.limits}) {}

  std::optional<Block> next() override {
    if (!feed_->next()) return std::nullopt;
    std::vector<Column> columns;
    for (const std::size_t origin : arrow::origins_of(schema_, feed_->names())) {
      const Field& field = schema_[columns.size()];
      columns.push_back(casting::cast_field(feed_->column(origin, field, rows_).values, field, policy_, rows_));
    }
    rows_ += feed_->rows();
    return Block(schema_, std::move(columns));
  }

 private:
  std::unique_ptr<Feed> feed_;
  Schema schema_;
  casting::Policy policy_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Feed> arrow_feed(ArrowArrayStream* stream, const Limits& limits) {
  return std::make_unique<ArrowFeed>(stream, limits);
}

std::unique_ptr<Feed> arrow_feed(const ArrowSchema& schema, const ArrowArray& array, const Limits& limits) {
  return std::make_unique<ArrowFeed>(schema, array, limits);
}

std::unique_ptr<Feed> table_feed(const Held& table, const Schema& columns, const Limits& limits) {
  return std::make_unique<TableFeed>(table, columns, limits);
}

Reader cast_reader(std::unique_ptr<Feed> feed, ArrowImportOptions options) {
  return Reader(std::make_unique<CastFeed>(std::move(feed), std::move(options)));
}

}  // namespace colwire::python
