#include "formats/arrow_files/file_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "arrow/field.hpp"
#include "base/fail.hpp"
#include "base/workers.hpp"
#include "formats/arrow_files/first_failure.hpp"
#include "formats/arrow_files/int96.hpp"
#include "io/ranged_source.hpp"

namespace colwire::formats {
namespace {

constexpr std::uint64_t most_batch_rows = 65'536;
constexpr std::uint64_t most_batch_bytes = std::uint64_t{32} << 20;
constexpr std::uint64_t column_buffer_bytes = std::uint64_t{4} << 20;
constexpr std::uint64_t column_overhead_bytes = 2048;

constexpr std::string_view arrow_file_magic = "ARROW1";

std::uint64_t bytes_per_row(RowGroup group) {
  return std::min(group.bytes / std::max<std::uint64_t>(group.rows, 1), most_batch_bytes) + 1;
}

int leaves_of(const ArrowSchema& field) {
  int leaves = 0;
  for (const ArrowSchema* child : arrow::fields_of(field)) leaves += leaves_of(*child);
  return field.n_children == 0 ? 1 : leaves;
}

}  // namespace

class ArrowFileReader::Bytes final : public FileBytes {
 public:
  explicit Bytes(std::unique_ptr<Source> source) : source_(std::move(source)) {}

  /// Both of Arrow's containers are saved under each other's extension, so the bytes decide between those.
  Container start(Family family) {
    if (family != Family::arrow_stream) use_ranges_of(*source_);
    head_.resize(arrow_file_magic.size());
    head_.resize(read(0, head_));
    if (head_.empty()) throw Error(ErrorCode::truncated, "the file is empty", {.source = source_->name()});
    has_ended_ = false;
    unread_head_ = head_;
    if (family != Family::parquet && head_ != arrow_file_magic) return Container::stream;
    if (ranges_ == nullptr) spool();
    return family == Family::parquet ? Container::parquet : Container::file;
  }

  std::uint64_t size() const override { return size_; }

  std::size_t read(std::uint64_t offset, std::span<char> room) override {
    const std::scoped_lock lock(reading_);
    return failure.guard(source_->name(), [&] {
      const std::size_t filled = ranges_ != nullptr ? read_range(offset, room) : read_in_order(room);
      has_ended_ |= filled < room.size();
      end_of_last_read_ = offset + filled;
      bytes_read_ += filled;
      return filled;
    });
  }

  void note(std::exception_ptr thrown) override { failure.note(std::move(thrown)); }

  std::uint64_t bytes_read() const { return bytes_read_; }

  void confirm_unchanged() {
    if (ranges_ != nullptr) ranges_->confirm_unchanged();
  }

  /// Arrow takes a stream that was cut between two batches for a whole one, and stops at the first of several.
  void check_end_of_stream() {
    if (has_ended_) fail(ErrorCode::truncated, "the Arrow stream ends without its end-of-stream marker");
    const std::uint64_t end = end_of_last_read_;
    if (char more = 0; read(end, {&more, 1}) != 0) {
      throw Error(ErrorCode::corrupt, "more bytes follow the end of the Arrow stream", {.offset = end});
    }
  }

  FirstFailure failure;

 private:
  void use_ranges_of(Source& source) {
    ranges_ = ranges_of(source);
    if (ranges_ != nullptr) size_ = *ranges_->size();
  }

  std::size_t read_range(std::uint64_t offset, std::span<char> room) {
    room = room.first(std::min<std::uint64_t>(room.size(), size_ - std::min(offset, size_)));
    if (!room.empty()) ranges_->read_at(offset, room);
    return room.size();
  }

  std::size_t read_in_order(std::span<char> room) {
    std::size_t filled = 0;
    while (filled < room.size()) {
      std::string_view& bytes = unread_head_.empty() ? unread_ : unread_head_;
      if (bytes.empty() && (bytes = next_bytes()).empty()) break;
      const std::size_t count = bytes.copy(room.data() + filled, room.size() - filled);
      bytes.remove_prefix(count);
      filled += count;
    }
    return filled;
  }

  std::string_view next_bytes() {
    const std::string_view bytes = is_drained_ ? std::string_view() : source_->read();
    is_drained_ = bytes.empty();
    return bytes;
  }

  void spool() {
    SpoolFile copy;
    copy.sink().write(unread_head_);
    copy.sink().write(unread_);
    for (std::string_view bytes; !(bytes = next_bytes()).empty();) copy.sink().write(bytes);
    spooled_ = copy.source();
    use_ranges_of(*spooled_);
  }

  std::unique_ptr<Source> source_;
  std::unique_ptr<Source> spooled_;
  RangedSource* ranges_ = nullptr;
  std::uint64_t size_ = 0;

  std::mutex reading_;
  std::string head_;
  std::string_view unread_head_;
  std::string_view unread_;
  std::uint64_t end_of_last_read_ = 0;
  std::uint64_t bytes_read_ = 0;
  bool is_drained_ = false;
  bool has_ended_ = false;  // Arrow has asked for more than there is.
};

int field_called(const std::string& name, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  const std::string present = fmt::format("{}", fmt::join(names, ", "));
  const std::string reason = fmt::format("the file has no column {}; it has {}", excerpt(name), excerpt(present));
  throw Error(ErrorCode::type_mismatch, reason).with(detail::Cause::missing_column);
}

ArrowFileReader::ArrowFileReader(std::unique_ptr<Source> source, const InputOptions& options) : name_(source->name()) {
  ArrowLibrary& library = arrow_library();
  bytes_ = std::make_shared<Bytes>(std::move(source));
  container_ = bytes_->start(options.format->family);
  bytes_->failure.guard(name_, [&] {
    ReadSettings settings{container_, thread_count(options.threads), options.limits.max_block_bytes,
                          column_buffer_bytes};
    reader_ = library.open(bytes_, settings);
    settings.int96_as_microseconds = container_ == Container::parquet && needs_microseconds(*reader_, bytes_, settings);
    if (settings.int96_as_microseconds) reader_ = library.open(bytes_, settings);
    reader_->schema(&schema_);
    groups_ = container_ == Container::parquet ? reader_->row_groups() : std::vector<RowGroup>(1);
  });
}

ArrowFileReader::~ArrowFileReader() = default;

std::vector<std::size_t> ArrowFileReader::select(const std::vector<int>& fields,
                                                 const std::vector<int>& as_dictionaries, bool checks_contents) {
  const std::set<int> chosen(fields.begin(), fields.end());
  const std::set<int> dictionaries(as_dictionaries.begin(), as_dictionaries.end());
  Selection selection{.fields = {chosen.begin(), chosen.end()}, .checks_contents = checks_contents};
  for (int field = 0, leaf = 0; field < schema_.n_children; ++field) {
    for (int left = leaves_of(*schema_.children[field]); left > 0; --left, ++leaf) {
      if (chosen.contains(field)) selection.leaves.push_back(leaf);
      if (dictionaries.contains(field)) selection.dictionaries.push_back(leaf);
    }
  }
  bytes_->failure.guard(name_, [&] {
    reader_->select(selection);
    start_group();
    if (batches_.get_schema(&batches_, &selected_) != 0) fail(ErrorCode::corrupt, "the file has no valid schema");
  });
  std::vector<std::size_t> places;
  places.reserve(fields.size());
  for (const int field : fields) {
    places.push_back(std::ranges::lower_bound(selection.fields, field) - selection.fields.begin());
  }
  return places;
}

void ArrowFileReader::start_group() {
  const RowGroup group = groups_.empty() ? RowGroup{} : groups_[group_];
  const std::uint64_t batch_rows =
      std::clamp<std::uint64_t>(most_batch_bytes / bytes_per_row(group), 1, most_batch_rows);
  reader_->read(groups_.empty() ? -1 : static_cast<int>(group_), batch_rows, &batches_);
}

void ArrowFileReader::end_group() {
  batches_.reset();
  if (container_ == Container::stream) bytes_->check_end_of_stream();
  const std::uint64_t found = std::exchange(rows_in_group_, 0);
  if (container_ == Container::parquet && found != groups_[group_].rows) {
    fail(ErrorCode::corrupt, "expected {} rows in row group {}, found {}", groups_[group_].rows, group_ + 1, found);
  }
  ++group_ < groups_.size() ? start_group() : bytes_->confirm_unchanged();
}

std::shared_ptr<arrow::Owned<ArrowArray>> ArrowFileReader::next() {
  return bytes_->failure.guard(name_, [this] {
    for (auto batch = std::make_shared<arrow::Owned<ArrowArray>>(); group_ < groups_.size(); end_group()) {
      const std::uint64_t read_before = bytes_->bytes_read();
      if (batches_.get_next(&batches_, batch.get()) != 0) fail(ErrorCode::corrupt, "a batch cannot be read");
      rows_in_group_ += batch->length;
      batch_bytes_ = std::max(bytes_->bytes_read() - read_before, batch->length * bytes_per_row(groups_[group_])) +
                     column_overhead_bytes * batch->n_children;
      if (batch->release != nullptr) return batch;
    }
    return std::shared_ptr<arrow::Owned<ArrowArray>>();
  });
}

}  // namespace colwire::formats
