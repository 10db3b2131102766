#include "arrow/values.hpp"

#include <colwire/cast.hpp>

#include <algorithm>
#include <cmath>
#include <string>

#include "arrow/field.hpp"
#include "base/fail.hpp"
#include "simd/checks.hpp"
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
  require_rows(array, first, count);
  look_through();
}

Values::Values(const ArrowSchema& schema, const ArrowArray& array, Buffer rows)
    : schema_(&schema),
      array_(&array),
      count_(rows.as<std::uint64_t>().size()),
      picked_(std::make_shared<const Buffer>(std::move(rows))) {
  for (const std::uint64_t row : picked_->as<std::uint64_t>()) {
    if (row != null_row) require_rows(array, row, 1);
  }
  look_through();
}

void Values::look_through() {
  if (array_->n_children != schema_->n_children ||
      (array_->dictionary == nullptr) != (schema_->dictionary == nullptr)) {
    fail(ErrorCode::corrupt, "an Arrow array does not have the parts that its format {} has", excerpt(format()));
  }
  const Type& row_type = types::plain(TypeKind::uint64);
  if (schema_->dictionary != nullptr) {
    const Buffer nulls = null_map();
    const Column keys = cast(without(nulls.as<std::uint8_t>()).scalars(), row_type);
    const std::uint64_t* key = keys.values<std::uint64_t>().data();
    *this = {*schema_->dictionary, *array_->dictionary,
             pack_indexes(count_, 8, [&](std::size_t row) { return nulls.data()[row] != 0 ? null_row : *key++; })};
  } else if (format() == "+r") {
    const ArrowArray& runs = *array_->children[0];
    const Column ends = cast(Values(*schema_->children[0], runs, 0, runs.length).scalars(), row_type);
    *this = {*schema_->children[1], *array_->children[1],
             pack_indexes(count_, 8, [&, all = ends.values<std::uint64_t>()](std::size_t row) -> std::uint64_t {
               if (picked_ && picked_->as<std::uint64_t>()[row] == null_row) return null_row;
               return std::ranges::upper_bound(all, position(row)) - all.begin();
             })};
  }
}

Buffer Values::null_map() const {
  if (format() == "n") return Buffer::filled(count_, 1);
  const bool has_bitmap =
      array_->null_count != 0 && array_->n_buffers != 0 && !format().starts_with("+u") && buffer(0) != nullptr;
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
  const std::uint64_t each = fixed ? std::stoull(std::string(format().substr(3))) : 0;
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
  }
  if (adjacent) return {std::move(offsets), Values(schema, array, first, total, owner_)};
  Buffer rows;
  for (std::size_t row = 0; row < count_; ++row) {
    const auto [start, length] = extent_of(row);
    for (std::uint64_t item = start; item < start + length; ++item) rows.append_fixed(item);
  }
  return {std::move(offsets), Values(schema, array, std::move(rows))};
}

Column Values::strings(const Type& type) const {
  constexpr std::uint32_t longest_inline = 12;
  const bool view = format().starts_with('v');
  const bool large = format() == "U" || format() == "Z";
  const bool adjacent = !view && !picked_ && count_ != 0;
  Buffer offsets = first_offset();
  Buffer bytes;
  std::uint64_t total = 0;
  for (std::size_t row = 0; row < count_; ++row) {
    if (view) {
      const char* entry = buffer(1) + 16 * position(row);
      const auto length = load<std::uint32_t>(entry);
      bytes.append({length <= longest_inline
                        ? entry + 4
                        : buffer(2 + load<std::uint32_t>(entry + 8)) + load<std::uint32_t>(entry + 12),
                    length});
      total += length;
    } else {
      const auto [start, length] = extent(position(row), large);
      if (!adjacent) bytes.append({buffer(2) + start, length});
      total += length;
    }
    offsets.append_fixed(total);
  }
  if (!adjacent) return make_string(type, std::move(offsets), std::move(bytes));
  const char* const end = buffer(2) + offset(1, array_->offset + array_->length, large);
  SharedBuffer run = borrow_or_copy({buffer(2) + offset(1, position(0), large), total}, end);
  return make_string_in_place(type, std::move(offsets), std::move(run), false);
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
  if (type.kind() == TypeKind::string) return strings(type);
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
