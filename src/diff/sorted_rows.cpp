// A merge sort on disk. Memory holds the rows of one run, and a buffer for each run that is open.

#include "diff/sorted_rows.hpp"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "base/fail.hpp"
#include "io/ranged_source.hpp"

namespace colwire::diffing {
namespace {

bool comes_before(const EncodedRow& a, const EncodedRow& b) {
  const std::strong_ordering order = compare(a, b);
  return order != std::strong_ordering::equal ? order == std::strong_ordering::less : a.number < b.number;
}

/// Sorted rows in a file. All are written, and then all are read.
class Run {
 public:
  void write(const EncodedRow& row) {
    constexpr std::size_t worth_a_write = std::size_t{64} << 10;
    const Header header{row.bytes.size(), row.key_size, row.number, row.key_hash};
    bytes_.append(bytes_of(header.data(), header.size())).append(row.bytes);
    ++rows_left_;
    if (bytes_.size() >= worth_a_write) flush();
  }

  void rewind() {
    flush();
    source_ = file_.source();
  }

  /// Moves `row` on. False at the end.
  bool read() {
    if (rows_left_ == 0) return false;
    --rows_left_;
    const auto [size, key_size, number, key_hash] = load<Header>(take(sizeof(Header)).data());
    row_ = {take(size), key_size, number, key_hash};
    return true;
  }

  const EncodedRow& row() const { return row_; }

 private:
  using Header = std::array<std::uint64_t, 4>;

  void flush() {
    file_.sink().write(bytes_);
    bytes_.clear();
  }

  /// Valid until the next call.
  std::string_view take(std::size_t size) {
    for (bytes_.clear(); bytes_.size() < size;) {
      if (unread_.empty()) unread_ = source_->read();
      if (unread_.empty()) fail(ErrorCode::io, "a temporary file has lost some of its rows");
      const std::string_view part = unread_.substr(0, size - bytes_.size());
      bytes_.append(part);
      unread_.remove_prefix(part.size());
    }
    return bytes_;
  }

  SpoolFile file_;
  std::unique_ptr<Source> source_;
  std::string_view unread_;
  std::uint64_t rows_left_ = 0;
  std::string bytes_;  // Those still to be written, or the last that were read.
  EncodedRow row_;
};

using Runs = std::vector<std::unique_ptr<Run>>;

class Merge {
 public:
  explicit Merge(Runs runs) {
    for (std::unique_ptr<Run>& run : runs) {
      run->rewind();
      enter(std::move(run));
    }
  }

  const EncodedRow* next() {
    if (current_) enter(std::exchange(current_, nullptr));
    if (heap_.empty()) return nullptr;
    std::ranges::pop_heap(heap_, is_later);
    current_ = std::move(heap_.back());
    heap_.pop_back();
    return &current_->row();
  }

 private:
  static bool is_later(const std::unique_ptr<Run>& a, const std::unique_ptr<Run>& b) {
    return comes_before(b->row(), a->row());
  }

  void enter(std::unique_ptr<Run> run) {
    if (!run->read()) return;
    heap_.push_back(std::move(run));
    std::ranges::push_heap(heap_, is_later);
  }

  Runs heap_;
  std::unique_ptr<Run> current_;
};

}  // namespace

class SortedRows::Impl {
 public:
  explicit Impl(std::uint64_t memory_bytes) : memory_bytes_(memory_bytes) {}

  void add(EncodedRow row) {
    row.key_hash = std::hash<std::string_view>()(row.key());
    char* const copy = static_cast<char*>(arena_.allocate(row.bytes.size() + 1, 1));
    row.bytes = {copy, row.bytes.copy(copy, row.bytes.size())};
    rows_.push_back(row);
    used_bytes_ += row.bytes.size() + sizeof(row);
    if (used_bytes_ >= memory_bytes_) spill();
  }

  const EncodedRow* next() {
    if (!std::exchange(is_reading_, true)) start_reading();
    if (merge_) return merge_->next();
    return position_ < rows_.size() ? &rows_[position_++] : nullptr;
  }

 private:
  static constexpr std::size_t runs_per_merge = 32;

  void spill() {
    std::ranges::sort(rows_, comes_before);
    auto run = std::make_unique<Run>();
    for (const EncodedRow& row : rows_) run->write(row);
    rows_.clear();
    arena_.release();
    used_bytes_ = 0;
    keep(std::move(run), 0);
  }

  /// A level that is full becomes one run of the next, so few files are ever open.
  void keep(std::unique_ptr<Run> run, std::size_t level) {
    if (level == levels_.size()) levels_.emplace_back();
    levels_[level].push_back(std::move(run));
    if (levels_[level].size() < runs_per_merge) return;
    auto longer = std::make_unique<Run>();
    Merge merge(std::exchange(levels_[level], {}));
    while (const EncodedRow* row = merge.next()) longer->write(*row);
    keep(std::move(longer), level + 1);
  }

  void start_reading() {
    if (levels_.empty()) {
      std::ranges::sort(rows_, comes_before);
      return;
    }
    spill();
    Runs all;
    for (Runs& level : levels_) std::ranges::move(level, std::back_inserter(all));
    merge_.emplace(std::move(all));
  }

  std::uint64_t memory_bytes_;
  std::uint64_t used_bytes_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<EncodedRow> rows_;
  std::vector<Runs> levels_;
  bool is_reading_ = false;
  std::size_t position_ = 0;
  std::optional<Merge> merge_;
};

SortedRows::SortedRows(std::uint64_t memory_bytes) : impl_(std::make_unique<Impl>(memory_bytes)) {}
SortedRows::~SortedRows() = default;

void SortedRows::add(const EncodedRow& row) { impl_->add(row); }
const EncodedRow* SortedRows::next() { return impl_->next(); }

}  // namespace colwire::diffing
