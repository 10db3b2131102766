#pragma once

#include <colwire/column.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_appender.hpp"
#include "base/time_zone.hpp"

// Values as ClickHouse prints them. A column is printed a batch of rows at a time, from its leaves up: each type runs
// a tight loop of its own, and those that only choose among texts (Nullable, LowCardinality, Variant) copy no bytes.

namespace colwire::print {

enum class Style {
  escaped,        ///< TSV.
  raw,            ///< TSVRaw: strings as they are.
  plain,          ///< As `raw`, but NULL is `ᴺᵁᴸᴸ`: for people, and the keys of a Map in JSON.
  quoted,         ///< SQL literals: Values, and whatever stands inside an array, tuple or map outside JSON.
  csv,            ///< A tuple is several fields.
  json,           ///< On one line.
  json_indented,  ///< On several lines, indented with tabs from column 0.
};

/// Of DateTime and DateTime64.
enum class Times { simple, iso, unix_timestamp };

struct Options {
  Style style = Style::escaped;
  TimeZone timezone{};  ///< For times whose type has no zone.
  char csv_delimiter = ',';
  bool defuse_formulas = false;  ///< In `escaped`, `raw` and `csv`.
  bool quote_denormals = false;  ///< In JSON, NaN and the infinities are strings rather than `null`.
  bool quote_64bit_integers = false;
  bool quote_64bit_floats = false;
  bool quote_decimals = false;
  Times times = Times::simple;

  /// In place of the style's own, outside brackets. Its bytes must outlive the printers.
  std::optional<PaddedView> null{};

  /// For the values inside a value.
  Options in(Style other) const {
    Options inner = *this;
    inner.style = other;
    inner.defuse_formulas = false;
    inner.null.reset();
    return inner;
  }
  bool is_json() const { return style == Style::json || style == Style::json_indented; }
};

using Texts = std::span<PaddedView>;

/// Few enough that the texts of a batch stay in a core's cache.
inline constexpr std::size_t batch_rows = 512;

/// Goes once through the rows of a column. One thread at a time.
class Printer {
 public:
  virtual ~Printer() = default;

  /// The texts of the next rows, valid until the next call. The caller may change the views, but not their bytes.
  /// @pre The column has that many rows left.
  virtual Texts next(std::size_t rows) = 0;
};

using PrinterPtr = std::unique_ptr<Printer>;
using PrinterMaker = std::function<PrinterPtr(const Column&)>;

/// The printer keeps the column's data alive. Throws if a type names a time zone that this machine lacks.
PrinterPtr make_printer(const Column& column, const Options& options);

/// A name or other single string, as a String value would be printed.
std::string string_text(std::string_view bytes, const Options& options);

/// Every NULL is printed as this very view, so its address tells it from a string that looks the same.
PaddedView null_text(const Options& options);

/// Puts `levels` tabs at the start of each further line of the texts, unless it is empty.
PrinterPtr indented(PrinterPtr texts, std::size_t levels = 1);

/// Where a printer keeps the texts of its current batch.
class TextStore {
 public:
  /// `count` views for the caller to set.
  Texts views(std::size_t count) {
    if (views_.size() < count) views_.resize(count);
    return {views_.data(), count};
  }

  /// `count` texts, each being what `write_one(index, appender)` appends.
  template <typename Write>
  Texts write(std::size_t count, Write&& write_one) {
    const Texts texts = views(count);
    bytes_.clear();
    TextAppender out(bytes_);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t start = out.size();
      write_one(i, out);
      texts[i].size = out.size() - start;
    }
    out.commit();
    lay_out(texts, bytes_);
    return texts;
  }

 private:
  std::vector<PaddedView> views_;
  Buffer bytes_;
};

/// The printer whose `next(rows)` is `step(store, first_row, rows)`, with a store of its own.
template <typename Step>
PrinterPtr printer_from(Step step) {
  class Stepper final : public Printer {
   public:
    explicit Stepper(Step function) : step_(std::move(function)) {}
    Texts next(std::size_t rows) override { return step_(store_, std::exchange(row_, row_ + rows), rows); }

   private:
    Step step_;
    TextStore store_;
    std::size_t row_ = 0;
  };
  return std::make_unique<Stepper>(std::move(step));
}

}  // namespace colwire::print
