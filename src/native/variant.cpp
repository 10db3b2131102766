#include "native/variant.hpp"

#include <algorithm>
#include <numeric>

#include "columns/column_data.hpp"
#include "native/families.hpp"
#include "native/indexes.hpp"
#include "simd/checks.hpp"

namespace colwire::native {
namespace {

enum Mode : std::uint64_t { basic = 0, compact = 1 };
constexpr std::uint8_t variant_null = 255;

class AlternativesReader final : public ColumnReader {
 public:
  AlternativesReader(Type type, Discriminators style, std::vector<ReaderPtr> alternatives)
      : type_(std::move(type)),
        style_(style),
        width_(index_width_for(alternatives.size())),
        alternatives_(std::move(alternatives)) {}

  Task<> read_prefix(Input& in) override {
    if (style_ == Discriminators::variant) {
      const std::uint64_t start = in.offset();
      mode_ = co_await in.fixed<std::uint64_t>();
      if (mode_ > compact) fail_at(start, ErrorCode::corrupt, "expected Variant mode 0 or 1, found {}", mode_);
    }
    for (const ReaderPtr& alternative : alternatives_) co_await alternative->read_prefix(in);
  }

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    Buffer discriminators = co_await read_discriminators(in, rows);
    std::vector<Column> columns;
    for (std::size_t i = 0; i < alternatives_.size(); ++i) {
      Column values = co_await alternatives_[i]->read_data(in, counts_[i]);
      columns.push_back(std::move(values));
    }
    co_return make_variant(type_, std::move(discriminators), width_, std::move(columns));
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    co_await read_discriminators(in, rows);
    for (std::size_t i = 0; i < alternatives_.size(); ++i) co_await alternatives_[i]->skip_data(in, counts_[i]);
  }

 private:
  /// Checks and counts them. NULL comes out as all ones.
  Task<Buffer> read_discriminators(Input& in, std::uint64_t rows) {
    const std::uint64_t start = in.offset();
    Buffer discriminators;
    if (mode_ == compact) {
      co_await read_granules(in, rows, discriminators);
    } else {
      co_await in.read(discriminators, rows, width_);
    }
    if (style_ == Discriminators::flattened) {
      require_below(discriminators, width_, alternatives_.size() + 1, start, "a discriminator");
      discriminators = with_null_as_ones(Indexes(discriminators.data(), rows, width_));
    }
    count(Indexes(discriminators.data(), rows, width_));
    if (style_ != Discriminators::flattened) require_known(discriminators.as<std::uint8_t>(), start);
    co_return discriminators;
  }

  static Task<> read_granules(Input& in, std::uint64_t rows, Buffer& discriminators) {
    while (discriminators.size() < rows) {
      const std::uint64_t start = in.offset();
      const std::uint64_t size = co_await in.varuint();
      const auto format = co_await in.fixed<std::uint8_t>();
      const std::uint64_t left = rows - discriminators.size();
      if (size == 0 || size > left || format > compact) {
        fail_at(start, ErrorCode::corrupt, "expected a granule of 1 to {} rows in format 0 or 1, found {} in format {}",
                left, size, format);
      }
      if (format == compact) {
        const char discriminator = co_await in.fixed<char>();
        discriminators.append_fill(size, discriminator);
      } else {
        co_await in.read(discriminators, size);
      }
    }
  }

  Buffer with_null_as_ones(Indexes discriminators) const {
    return discriminators.visit([this, null = alternatives_.size()](auto all) {
      return pack_indexes(all.size(), width_,
                          [&](std::size_t row) { return all[row] == null ? UINT64_MAX : all[row]; });
    });
  }

  void count(Indexes discriminators) {
    constexpr std::size_t most_passes = 16;  // With few alternatives, a vector pass for each beats one scalar pass.
    counts_.assign(alternatives_.size(), 0);
    discriminators.visit([this]<typename Index>(std::span<const Index> all) {
      if constexpr (sizeof(Index) == 1) {
        if (counts_.size() <= most_passes) {
          for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] = simd::count_equal(all, i);
          return;
        }
      }
      for (const Index index : all) {
        if (index < counts_.size()) ++counts_[index];
      }
    });
  }

  void require_known(std::span<const std::uint8_t> discriminators, std::uint64_t start) const {
    const std::uint64_t values = std::reduce(counts_.begin(), counts_.end());
    if (values + simd::count_equal(discriminators, variant_null) == discriminators.size()) return;
    const auto unknown = std::ranges::find_if(
        discriminators, [this](std::uint8_t index) { return index >= counts_.size() && index != variant_null; });
    fail_at(mode_ == compact ? start : start + (unknown - discriminators.begin()), ErrorCode::corrupt,
            "expected a discriminator below {} or {} for NULL, found {}", counts_.size(), variant_null, *unknown);
  }

  Type type_;
  Discriminators style_;
  unsigned width_;
  std::vector<ReaderPtr> alternatives_;
  std::uint64_t mode_ = basic;
  std::vector<std::uint64_t> counts_;
};

class AlternativesWriter final : public ColumnWriter {
 public:
  AlternativesWriter(Discriminators style, SharedBuffer discriminators, std::vector<WriterPtr> alternatives)
      : style_(style), discriminators_(std::move(discriminators)), alternatives_(std::move(alternatives)) {}

  void write_prefix(Output& out) const override {
    if (style_ == Discriminators::variant) out.fixed(basic);
    for (const WriterPtr& alternative : alternatives_) alternative->write_prefix(out);
  }

  void write_data(Output& out) const override {
    out.lend(discriminators_->view());
    for (const WriterPtr& alternative : alternatives_) alternative->write_data(out);
  }

 private:
  Discriminators style_;
  SharedBuffer discriminators_;
  std::vector<WriterPtr> alternatives_;
};

}  // namespace

ReaderPtr alternatives_reader(const Type& type, Discriminators style, std::vector<ReaderPtr> alternatives) {
  return std::make_unique<AlternativesReader>(type, style, std::move(alternatives));
}

WriterPtr alternatives_writer(Discriminators style, SharedBuffer discriminators, std::vector<WriterPtr> alternatives) {
  return std::make_unique<AlternativesWriter>(style, std::move(discriminators), std::move(alternatives));
}

ReaderPtr variant_reader(const Type& type, ReadContext& context) {
  std::vector<ReaderPtr> alternatives;
  for (const Type& alternative : type.children()) alternatives.push_back(make_reader(alternative, context));
  return alternatives_reader(type, variant_style(context.server), std::move(alternatives));
}

WriterPtr variant_writer(const Column& column, const WriteContext& context) {
  std::vector<WriterPtr> alternatives;
  for (const Column& alternative : column.children()) alternatives.push_back(make_writer(alternative, context));
  return alternatives_writer(variant_style(context.server), column.data().bytes, std::move(alternatives));
}

}  // namespace colwire::native
