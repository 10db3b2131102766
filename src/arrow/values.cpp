#include "arrow/values.hpp"

#include <colwire/cast.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <type_traits>

#include "arrow/field.hpp"
#include "arrow/shape.hpp"
#include "base/budget.hpp"
#include "base/fail.hpp"
#include "simd/checks.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire::arrow {
namespace {

void require_rows(const ArrowArray& array, std::uint64_t first, std::uint64_t count) {
  const auto length = static_cast<std::uint64_t>(array.length);
  if (first > length || count > length - first) {
    fail(ErrorCode::corrupt, "an Arrow array of {} rows has no {} rows from row {}", length, count, first);
  }
}

float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  float magnitude = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits >> 15) != 0 ? -magnitude : magnitude;
}

/// Of an interval of months, days and nanoseconds, which is how DuckDB exports each of its own.
std::int64_t microseconds_of(const char* interval) {
  constexpr std::int64_t day = 86'400'000'000;
  const auto nanoseconds = load<std::int64_t>(interval + 8);
  std::int64_t total = 0;
  if (load<std::int32_t>(interval) != 0 || nanoseconds % 1000 != 0 ||
      __builtin_mul_overflow(load<std::int32_t>(interval + 4), day, &total) ||
      __builtin_add_overflow(total, nanoseconds / 1000, &total)) {
    fail(ErrorCode::type_mismatch, "an interval of {} months, {} days and {} ns does not fit in IntervalMicrosecond",
         load<std::int32_t>(interval), load<std::int32_t>(interval + 4), nanoseconds);
  }
  return total;
}

}  // namespace

Values::Values(const ArrowSchema& schema, const ArrowArray& array, std::size_t first, std::size_t count, Owner owner)
    : schema_(&schema), array_(&array), first_(first), count_(count), owner_(std::move(owner)) {
  check_array(schema, array);
  require_rows(array, first, count);
  look_through();
}

Values::Values(const ArrowSchema& schema, const ArrowArray& array, Buffer rows)
    : schema_(&schema),
      array_(&array),
      count_(rows.as<std::uint64_t>().size()),
      picked_(std::make_shared<const Buffer>(std::move(rows))) {
  check_array(schema, array);
  for (const std::uint64_t row : picked_->as<std::uint64_t>()) {
    if (row != null_row) require_rows(array, row, 1);
  }
  look_through();
}

void Values::look_through() {
  if (schema_->dictionary != nullptr) {
    *this = {*schema_->dictionary, *array_->dictionary, dictionary_rows()};
  } else if (format() == "+r") {
    *this = {*schema_->children[1], *array_->children[1], run_rows()};
  }
}

Buffer Values::dictionary_rows() const {
  const Buffer nulls = null_map();
  const Type type = scalar_type(*schema_);
  const std::size_t width = type.width();
  // A negative key is read as a large one.
  const std::uint64_t keys = std::uint64_t{1}
                             << std::min<std::size_t>(8 * width - (is_signed_integer(type.kind()) ? 1 : 0), 63);
  const std::uint64_t bound = std::min<std::uint64_t>(keys, array_->dictionary->length);
  Buffer rows;
  Indexes(nullptr, 0, width).visit([&]<typename Key>(std::span<const Key>) {
    rows = pack_indexes(count_, 8, [&](std::size_t row) -> std::uint64_t {
      if (nulls.data()[row] != 0) return null_row;
      const auto key = load<Key>(buffer(1) + sizeof(Key) * position(row));
      if (key < bound) return key;
      const auto as_signed = static_cast<std::make_signed_t<Key>>(key);
      fail(ErrorCode::corrupt, "expected a key of an Arrow dictionary of {} values, found {}",
           array_->dictionary->length,
           is_signed_integer(type.kind()) ? std::to_string(as_signed) : std::to_string(key));
    });
  });
  return rows;
}

Buffer Values::run_rows() const {
  const ArrowArray& runs = *array_->children[0];
  const Values stored(*schema_->children[0], runs, 0, runs.length);
  if (stored.has_nulls()) fail(ErrorCode::corrupt, "the end of an Arrow run is null");
  const Column wide = cast(stored.scalars(), types::plain(TypeKind::int64));
  const std::span<const std::int64_t> ends = wide.values<std::int64_t>();
  std::int64_t last = 0;
  for (const std::int64_t end : ends) {
    if (end <= last) fail(ErrorCode::corrupt, "expected ends of Arrow runs that rise, found {} after {}", end, last);
    last = end;
  }
  if (array_->length != 0 && last < array_->offset + array_->length) {
    fail(ErrorCode::corrupt, "expected Arrow runs of {} rows, found {}", array_->offset + array_->length, last);
  }
  return pack_indexes(count_, 8, [&](std::size_t row) -> std::uint64_t {
    if (picked_ && picked_->as<std::uint64_t>()[row] == null_row) return null_row;
    return std::ranges::upper_bound(ends, static_cast<std::int64_t>(position(row))) - ends.begin();
  });
}

Buffer Values::null_map() const {
  if (format() == "n") return Buffer::filled(count_, 1);
  const bool has_bitmap = array_->null_count != 0 && !is_union(format()) && buffer(0) != nullptr;
  if (!has_bitmap && !picked_) return Buffer::filled(count_, 0);
  return pack_indexes(count_, 1, [&](std::size_t row) {
    return (picked_ && picked_->as<std::uint64_t>()[row] == null_row) || (has_bitmap && !bit(0, position(row)));
  });
}

Values Values::without(std::span<const std::uint8_t> gaps) const {
  Values kept = *this;
  kept.count_ = simd::count_equal(gaps, 0);
  if (kept.count_ == count_) return kept;
  std::size_t row = 0;
  kept.picked_ = std::make_shared<const Buffer>(pack_indexes(kept.count_, 8, [&](std::size_t) {
    while (gaps[row] != 0) ++row;
    return position(row++) - array_->offset;
  }));
  return kept;
}

std::optional<std::pair<Values, std::span<const std::uint64_t>>> Values::as_picks() const {
  const auto length = static_cast<std::size_t>(array_->length);
  if (!picked_ || length >= count_ / 2) return std::nullopt;
  return std::pair(Values(*schema_, *array_, 0, length), picked_->as<std::uint64_t>());
}

Values Values::field(std::size_t index) const {
  const ArrowSchema& schema = *schema_->children[index];
  const ArrowArray& array = *array_->children[index];
  if (!picked_) return {schema, array, position(0), count_, owner_};
  return {schema, array, pack_indexes(count_, 8, [&](std::size_t row) { return position(row); })};
}

std::uint64_t Values::offset(std::size_t index, std::uint64_t at, bool large) const {
  return large ? load<std::int64_t>(buffer(index) + 8 * at) : load<std::int32_t>(buffer(index) + 4 * at);
}

/// The start and the length of a string or list that has offsets.
std::pair<std::uint64_t, std::uint64_t> Values::extent(std::uint64_t at, bool large) const {
  const auto start = static_cast<std::int64_t>(offset(1, at, large));
  const auto end = static_cast<std::int64_t>(offset(1, at + 1, large));
  if (start < 0 || end < start) fail(ErrorCode::corrupt, "expected Arrow offsets that rise, found {}, {}", start, end);
  return {start, end - start};
}

std::pair<Buffer, Values> Values::items() const {
  const bool large = format().ends_with('L');
  const bool view = format().starts_with("+v");
  const bool fixed = format().starts_with("+w:");
  const std::uint64_t each = fixed ? fixed_list_size(format()) : 0;
  const auto extent_of = [&](std::size_t row) {
    const std::uint64_t at = position(row);
    if (fixed) return std::pair(at * each, each);
    return view ? std::pair(offset(1, at, large), offset(2, at, large)) : extent(at, large);
  };

  const ArrowSchema& schema = *schema_->children[0];
  const ArrowArray& array = *array_->children[0];
  const std::uint64_t first = count_ == 0 ? 0 : extent_of(0).first;
  Buffer offsets = first_offset();
  std::uint64_t total = 0;
  bool adjacent = true;
  for (std::size_t row = 0; row < count_; ++row) {
    const auto [start, length] = extent_of(row);
    require_rows(array, start, length);
    adjacent = adjacent && start == first + total;
    offsets.append_fixed(total += length);
    if (total > most_array_rows) fail(ErrorCode::corrupt, "Arrow lists cannot have {} items", total);
  }
  if (adjacent) return {std::move(offsets), Values(schema, array, first, total, owner_)};
  Buffer rows;
  rows.room(Budget::require(total, sizeof(std::uint64_t)));
  for (std::size_t row = 0; row < count_; ++row) {
    const auto [start, length] = extent_of(row);
    for (std::uint64_t item = start; item < start + length; ++item) rows.append_fixed(item);
  }
  return {std::move(offsets), Values(schema, array, std::move(rows))};
}

std::pair<Buffer, std::vector<Values>> Values::members() const {
  constexpr std::uint8_t no_child = UINT8_MAX;
  std::array<std::uint8_t, UINT8_MAX + 1> child_of_id{};
  child_of_id.fill(no_child);
  const std::vector<std::uint8_t> ids = union_ids(format());
  for (std::size_t child = 0; child < ids.size(); ++child) child_of_id[ids[child]] = static_cast<std::uint8_t>(child);

  const bool dense = format().starts_with("+ud");
  std::vector<Buffer> rows(ids.size());
  Buffer children = pack_indexes(count_, 1, [&](std::size_t row) {
    const std::uint64_t at = position(row);
    const auto id = load<std::int8_t>(buffer(0) + at);
    const std::uint8_t child = child_of_id[static_cast<std::uint8_t>(id)];
    if (child == no_child) fail(ErrorCode::corrupt, "the Arrow union {} has no id {}", excerpt(format()), id);
    const std::uint64_t place = dense ? offset(1, at, /*large=*/false) : at;
    require_rows(*array_->children[child], place, 1);
    rows[child].append_fixed(place);
    return child;
  });
  std::vector<Values> members;
  for (std::size_t child = 0; child < ids.size(); ++child) {
    members.push_back(Values(*schema_->children[child], *array_->children[child], std::move(rows[child])));
  }
  return {std::move(children), std::move(members)};
}

/// A view is a length, and then either the string, or its first bytes, a buffer's number and an offset in that.
/// Those buffers follow the views, and the array's last buffer has their sizes.
std::string_view Values::viewed_string(std::uint64_t at) const {
  constexpr std::int32_t longest_inline = 12;
  constexpr std::size_t prefix_bytes = 4;
  const char* const view = buffer(1) + 16 * at;
  const auto length = load<std::int32_t>(view);
  if (length < 0) fail(ErrorCode::corrupt, "expected the length of an Arrow string, found {}", length);
  if (length <= longest_inline) return {view + 4, static_cast<std::size_t>(length)};

  const std::int64_t number = load<std::int32_t>(view + 8);
  const std::int64_t start = load<std::int32_t>(view + 12);
  const char* const sizes = buffer(array_->n_buffers - 1);
  const std::int64_t buffers = sizes == nullptr ? 0 : array_->n_buffers - 3;
  if (number < 0 || number >= buffers) {
    fail(ErrorCode::corrupt, "an Arrow string view names buffer {}, but its array has {}", number, buffers);
  }
  const char* const bytes = buffer(2 + number);
  const std::int64_t size = bytes == nullptr ? 0 : load<std::int64_t>(sizes + 8 * number);
  if (start < 0 || start + length > size) {
    fail(ErrorCode::corrupt, "an Arrow buffer of {} bytes has no string of {} from byte {}", size, length, start);
  }
  if (std::memcmp(view + 4, bytes + start, prefix_bytes) != 0) {
    fail(ErrorCode::corrupt, "an Arrow string view starts with {}, but its string with {}",
         excerpt({view + 4, prefix_bytes}), excerpt({bytes + start, prefix_bytes}));
  }
  return {bytes + start, static_cast<std::size_t>(length)};
}

Column Values::viewed_strings(const Type& type) const {
  Buffer offsets = first_offset();
  Buffer bytes;
  for (std::size_t row = 0; row < count_; ++row) {
    bytes.append(viewed_string(position(row)));
    offsets.append_fixed(std::uint64_t{bytes.size()});
  }
  return make_string(type, std::move(offsets), std::move(bytes));
}

Column Values::strings(const Type& type) const {
  const bool large = format() == "U" || format() == "Z";
  // The array's last offset is all that tells how many bytes there are.
  const auto last = static_cast<std::int64_t>(offset(1, array_->offset + array_->length, large));
  const std::uint64_t size = buffer(2) == nullptr ? 0 : std::max<std::int64_t>(last, 0);
  const std::uint64_t first = extent(position(0), large).first;
  Buffer offsets = first_offset();
  Buffer bytes;
  std::uint64_t total = 0;
  for (std::size_t row = 0; row < count_; ++row) {
    const auto [start, length] = extent(position(row), large);
    if (start + length > size) {
      fail(ErrorCode::corrupt, "an Arrow buffer of {} bytes has no string of {} from byte {}", size, length, start);
    }
    if (picked_) bytes.append({buffer(2) + start, length});
    offsets.append_fixed(total += length);
  }
  if (picked_) return make_string(type, std::move(offsets), std::move(bytes));
  return make_string_in_place(type, std::move(offsets), borrow_or_copy({buffer(2) + first, total}, buffer(2) + size),
                              false);
}

/// Arrow promises no padding, so the last rows of an array are copied.
SharedBuffer Values::borrow_or_copy(std::string_view bytes, const char* buffer_end) const {
  const std::ptrdiff_t following = buffer_end - (bytes.data() + bytes.size());
  if (owner_ && following >= static_cast<std::ptrdiff_t>(buffer_padding)) return Buffer::borrow(bytes, owner_);
  const auto copy = std::make_shared<Buffer>();
  copy->append(bytes);
  return copy;
}

Column Values::scalars() const {
  const Type type = scalar_type(*schema_);
  if (count_ == 0) return Column::empty(type);
  if (type.kind() == TypeKind::string) return format().starts_with('v') ? viewed_strings(type) : strings(type);
  const std::size_t width = type.width();
  const auto converted = [&](auto value_at) {
    return make_fixed(type, pack_indexes(count_, width, [&](std::size_t row) { return value_at(position(row)); }));
  };
  if (format() == "b") return converted([&](std::uint64_t at) { return bit(1, at); });
  if (format() == "tin") return converted([&](std::uint64_t at) { return microseconds_of(buffer(1) + 16 * at); });
  if (format() == "e") {
    return converted([&](std::uint64_t at) {
      return std::bit_cast<std::uint32_t>(from_half(load<std::uint16_t>(buffer(1) + 2 * at)));
    });
  }
  if (format() == "tts" || format() == "ttm" || format() == "tiM") {
    return converted([&](std::uint64_t at) { return std::int64_t{load<std::int32_t>(buffer(1) + 4 * at)}; });
  }
  if (!picked_) {
    const char* const end = buffer(1) + (array_->offset + array_->length) * width;
    return make_fixed_in_place(type, borrow_or_copy({buffer(1) + position(0) * width, count_ * width}, end));
  }
  Buffer bytes;
  for (std::size_t row = 0; row < count_; ++row) bytes.append({buffer(1) + position(row) * width, width});
  return make_fixed(type, std::move(bytes));
}

}  // namespace colwire::arrow
