#include "formats/arrow_files/int96.hpp"

#include <algorithm>
#include <span>

#include "arrow/node.hpp"
#include "base/fail.hpp"

namespace colwire::formats {
namespace {

/// Whether `holds` is true of some value that is not null. @pre Every scalar in `array` is a timestamp.
template <typename Test>
bool any_time(const ArrowArray& array, Test& holds) {
  if (array.n_children != 0) {
    const auto in_child = [&](const ArrowArray* child) { return any_time(*child, holds); };
    return std::ranges::any_of(std::span(array.children, array.n_children), in_child);
  }
  const auto* const validity = static_cast<const std::uint8_t*>(array.buffers[0]);
  const auto* const times = static_cast<const std::int64_t*>(array.buffers[1]);
  for (std::int64_t at = array.offset; at < array.offset + array.length; ++at) {
    if ((validity == nullptr || (validity[at / 8] >> (at % 8) & 1) != 0) && holds(times[at])) return true;
  }
  return false;
}

/// The batches of a file's INT96 columns, in one unit.
class Int96Batches {
 public:
  Int96Batches(const std::shared_ptr<FileBytes>& bytes, ReadSettings settings, bool as_microseconds) {
    settings.int96_as_microseconds = as_microseconds;
    reader_ = arrow_library().open(bytes, settings);
    groups_ = static_cast<int>(reader_->row_groups().size());
    reader_->select({.leaves = reader_->int96_leaves()});
  }

  /// Null at the end.
  const ArrowArray* next() {
    for (batch_.reset();; stream_.reset()) {
      if (stream_.release == nullptr) {
        if (group_ == groups_) return nullptr;
        reader_->read(group_++, 65'536, &stream_);
      }
      if (stream_.get_next(&stream_, &batch_) != 0) fail(ErrorCode::corrupt, "a batch cannot be read");
      if (batch_.release != nullptr) return &batch_;
    }
  }

 private:
  std::unique_ptr<BatchReader> reader_;
  int groups_ = 0;
  int group_ = 0;
  arrow::Owned<ArrowArrayStream> stream_;
  arrow::Owned<ArrowArray> batch_;
};

bool has_far_time(Int96Batches microseconds) {
  auto is_far = [](std::int64_t time) { return time <= INT64_MIN / 1000 || time >= INT64_MAX / 1000; };
  while (const ArrowArray* batch = microseconds.next()) {
    if (any_time(*batch, is_far)) return true;
  }
  return false;
}

/// Even nanoseconds that have wrapped differ from the microseconds by just the digits that those lack.
bool has_finer_time(Int96Batches microseconds, Int96Batches nanoseconds) {
  while (const ArrowArray* batch = microseconds.next()) {
    std::vector<std::uint64_t> cut;
    auto keep = [&cut](std::int64_t time) {
      cut.push_back(static_cast<std::uint64_t>(time) * 1000);
      return false;
    };
    any_time(*batch, keep);
    auto differs = [&cut, at = std::size_t{0}](std::int64_t time) mutable {
      return at == cut.size() || cut[at++] != static_cast<std::uint64_t>(time);
    };
    const ArrowArray* const exact = nanoseconds.next();
    if (exact == nullptr || any_time(*exact, differs)) return true;
  }
  return false;
}

}  // namespace

bool needs_microseconds(BatchReader& file, const std::shared_ptr<FileBytes>& bytes, ReadSettings settings) {
  if (file.int96_leaves().empty() || !has_far_time({bytes, settings, true})) return false;
  if (has_finer_time({bytes, settings, true}, {bytes, settings, false})) {
    fail(ErrorCode::unsupported,
         "the INT96 timestamps have both nanoseconds and years outside 1678 to 2262, which no 64-bit time holds");
  }
  return true;
}

}  // namespace colwire::formats
