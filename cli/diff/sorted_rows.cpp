// A merge sort on disk. Memory holds the rows of one run, and a buffer for each run that is open.

#include "diff/sorted_rows.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory_resource>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "base/fail.hpp"

namespace colwire::cli {
namespace {

bool comes_before(const EncodedRow& a, const EncodedRow& b) {
  const std::strong_ordering order = compare(a, b);
  return order != std::strong_ordering::equal ? order == std::strong_ordering::less : a.number < b.number;
}

std::string temporary_folder() {
  const char* const named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

/// Sorted rows in a file. All are written, and then all are read.
class Run {
 public:
  Run() {
    std::string path = temporary_folder() + "/colwire-diff-XXXXXX";
    const int descriptor = ::mkstemp(path.data());
    require(descriptor >= 0 && ::unlink(path.c_str()) == 0);
    file_.reset(::fdopen(descriptor, "w+"));
    require(file_ && std::setvbuf(file_.get(), buffer_.data(), _IOFBF, buffer_.size()) == 0);
  }

  void write(const EncodedRow& row) {
    const Header header{row.bytes.size(), row.key_size, row.number, row.key_hash};
    require(std::fwrite(&header, sizeof(header), 1, file_.get()) == 1 &&
            std::fwrite(row.bytes.data(), 1, row.bytes.size(), file_.get()) == row.bytes.size());
    ++rows_left_;
  }

  void rewind() { require(std::fflush(file_.get()) == 0 && std::fseek(file_.get(), 0, SEEK_SET) == 0); }

  /// Moves `row` on. False at the end.
  bool read() {
    if (rows_left_ == 0) return false;
    --rows_left_;
    Header header{};
    require(std::fread(&header, sizeof(header), 1, file_.get()) == 1);
    const auto [size, key_size, number, key_hash] = header;
    bytes_.resize(size);
    require(std::fread(bytes_.data(), 1, size, file_.get()) == size);
    row_ = {bytes_, key_size, number, key_hash};
    return true;
  }

  const EncodedRow& row() const { return row_; }

 private:
  using Header = std::array<std::uint64_t, 4>;

  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  static void require(bool succeeded) {
    if (succeeded) return;
    const std::string cause = std::generic_category().message(errno);
    fail(ErrorCode::io, "cannot keep rows in {}: {}; TMPDIR names another folder", temporary_folder(), cause);
  }

  std::array<char, std::size_t{64} << 10> buffer_{};
  std::unique_ptr<std::FILE, Close> file_;
  std::uint64_t rows_left_ = 0;
  std::string bytes_;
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

}  // namespace colwire::cli
