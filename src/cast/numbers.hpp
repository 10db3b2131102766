#pragma once

#include <colwire/column.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/buffer.hpp"
#include "base/magnitude.hpp"
#include "cast/cast.hpp"
#include "types/kind_table.hpp"

// The integers behind numbers, dates and times: out of one type, and into another.

namespace colwire::casting {

using detail::Wide;

constexpr Wide power_of_ten(unsigned exponent) { return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1); }

inline bool fits_in_wide(const Type& type) {
  return is_integer(type.stored_as()) && type.width() <= (is_signed_integer(type.stored_as()) ? 16 : 8);
}

/// Calls `visit(row, number)` with each stored integer. @pre `fits_in_wide(values.type())`.
template <typename Visit>
void for_each_number(const Column& values, Visit&& visit) {
  const auto loop = [&]<typename Stored>(Stored) {
    const char* const bytes = detail::cells_of(values).bytes;
    const std::size_t rows = values.size();
    for (std::size_t row = 0; row < rows; ++row) visit(row, Wide{+load<Stored>(bytes + row * sizeof(Stored))});
  };
  const Type& type = values.type();
  if (type.width() == sizeof(Wide)) return loop(Wide{});
  Indexes(nullptr, 0, type.width()).visit([&]<typename Unsigned>(std::span<const Unsigned>) {
    is_signed_integer(type.stored_as()) ? loop(std::make_signed_t<Unsigned>{}) : loop(Unsigned{});
  });
}

struct Range {
  Wide least;
  Wide most;

  bool contains(Wide number) const { return number >= least && number <= most; }
  friend bool operator==(const Range&, const Range&) = default;
};

/// The integers that a type's bytes can hold, as far as a `Wide` reaches.
Range stored_range(const Type& type);

/// The stored integers that a type can show, as far as a `Wide` reaches. For a DateTime64 that is in UTC.
Range shown_range(const Type& type);

/// Those that need no closer look: a DateTime64 shows them in any zone, and an Enum has none.
Range surely_shown_range(const Type& type);

/// The column that a conversion makes. Put in each row once, in order; one that the type cannot show is a misfit.
class Numbers {
 public:
  /// The arguments must outlive this.
  Numbers(const Column& source, const Type& to, const Policy& policy);

  /// @pre `fits_in_wide` of the type.
  void put(std::size_t row, Wide number) {
    if (!surely_shown_.contains(number)) [[unlikely]] {
      check_closely(row, number);
    }
    store(out_.data() + row * width_, number);  // The next row, or the padding, takes what is too wide.
  }
  void put(std::size_t row, const Magnitude& number);

  /// For a value that lies between two of the type's. Throws unless the policy rounds.
  void allow_rounding(std::size_t row) const;

  Column finish();

 private:
  void check_closely(std::size_t row, Wide number) const;

  const Column& source_;
  const Type& to_;
  const Policy& policy_;
  std::size_t width_;
  Range surely_shown_;
  Buffer out_;
};

/// From integers that count steps of `from_step` to ones that count steps of `to_step`. One divides the other.
/// @pre `fits_in_wide` of both types.
Column rescale(const Column& values, Wide from_step, const Type& to, Wide to_step, const Policy& policy);

}  // namespace colwire::casting
