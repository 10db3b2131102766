#include "diff/comparison.hpp"

#include <algorithm>
#include <utility>

namespace colwire::diffing {
namespace {

/// Counts the rows that have no equal on the other side. Those of one key must come together.
class Tally {
 public:
  explicit Tally(std::uint64_t most_shown) : most_shown_(most_shown) {}

  void add(std::size_t side, const EncodedRow& row) {
    if (row.key() != key_) {
      end_key();
      key_ = row.key();
    }
    ++counts_[side];
    std::optional<RowDifference::Row>& first = firsts_.rows[side];
    if (!first || row.number < first->number) first = {row.number, std::string(row.bytes)};
  }

  Comparison finish() && {
    end_key();
    std::ranges::sort_heap(result_.first_differences, {}, position_of);
    return std::move(result_);
  }

 private:
  static std::pair<std::uint64_t, std::size_t> position_of(const RowDifference& difference) {
    const std::size_t side = difference.rows[0] ? 0 : 1;
    return {difference.rows[side].value().number, side};
  }

  void end_key() {
    const Both<std::uint64_t> counts = std::exchange(counts_, {});
    if (counts == Both<std::uint64_t>{}) return;
    const std::uint64_t pairs = std::min(counts[0], counts[1]);
    result_.changed += pairs;
    for (const std::size_t side : both_sides) result_.unmatched[side] += counts[side] - pairs;

    std::vector<RowDifference>& heap = result_.first_differences;
    heap.push_back(std::exchange(firsts_, {}));
    std::ranges::push_heap(heap, {}, position_of);
    if (heap.size() <= most_shown_) return;
    std::ranges::pop_heap(heap, {}, position_of);
    heap.pop_back();
  }

  std::uint64_t most_shown_;
  Comparison result_;
  std::string key_;
  Both<std::uint64_t> counts_{};
  RowDifference firsts_;
};

/// Two equal rows at the same position are a match at once, so inputs in one order need no sorting. Reading them in
/// step also keeps a server from waiting.
void sort_unmatched(Both<RowEncoder>& sides, Both<SortedRows>& sorted) {
  while (true) {
    const std::optional<EncodedRow> a = sides[0].next();
    const std::optional<EncodedRow> b = sides[1].next();
    if (!a && !b) return;
    if (a && b && a->bytes == b->bytes) continue;
    if (a) sorted[0].add(*a);
    if (b) sorted[1].add(*b);
  }
}

}  // namespace

Comparison compare_rows(Both<RowEncoder>& sides, const DiffOptions& options) {
  Both<SortedRows> sorted{SortedRows(options.max_sort_bytes / 2), SortedRows(options.max_sort_bytes / 2)};
  sort_unmatched(sides, sorted);

  Tally tally(options.max_shown_rows);
  const EncodedRow* a = sorted[0].next();
  const EncodedRow* b = sorted[1].next();
  while (a != nullptr || b != nullptr) {
    const std::strong_ordering order = a == nullptr   ? std::strong_ordering::greater
                                       : b == nullptr ? std::strong_ordering::less
                                                      : compare(*a, *b);
    if (std::is_lt(order)) tally.add(0, *a);
    if (std::is_gt(order)) tally.add(1, *b);
    if (std::is_lteq(order)) a = sorted[0].next();
    if (std::is_gteq(order)) b = sorted[1].next();
  }
  return std::move(tally).finish();
}

}  // namespace colwire::diffing
