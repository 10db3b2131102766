#pragma once

#include <colwire/detail/shapes.hpp>

#include <algorithm>
#include <string_view>
#include <type_traits>

// What COLWIRE_FIELDS expands to.

#pragma GCC visibility push(default)
namespace colwire::detail {

template <auto member>
inline constexpr bool has_column_type = false;
template <typename Struct, typename T, T Struct::*member>
inline constexpr bool has_column_type<member> = is_mappable<std::remove_cv_t<T>>();

/// `member` itself. One that is refused gets a stand-in, so that no further errors follow the first.
template <typename Struct, auto member>
constexpr auto checked_member() {
  static_assert(has_column_type<member>, "colwire has no column for the type of this member");
  if constexpr (has_column_type<member>) {
    return member;
  } else {
    return static_cast<int Struct::*>(nullptr);
  }
}

constexpr bool fits_in_macro(std::string_view members) { return std::ranges::count(members, ',') < 128; }

}  // namespace colwire::detail
#pragma GCC visibility pop

#define COLWIRE_DETAIL_TEXT(...) #__VA_ARGS__

// A `Member` for each of up to 128 names. Lists are padded with empty arguments, which give nothing. The macros nest
// as little as they can, because g++ prints every level under an error.
// clang-format off
#define COLWIRE_DETAIL_EACH_1(S, ...) \
  __VA_OPT__(::colwire::Member{#__VA_ARGS__, ::colwire::detail::checked_member<S, &S::__VA_ARGS__>()},)

#define COLWIRE_DETAIL_FIRST_8(S, a, b, c, d, e, f, g, h, ...) \
  COLWIRE_DETAIL_EACH_1(S, a) COLWIRE_DETAIL_EACH_1(S, b) COLWIRE_DETAIL_EACH_1(S, c) COLWIRE_DETAIL_EACH_1(S, d) \
  COLWIRE_DETAIL_EACH_1(S, e) COLWIRE_DETAIL_EACH_1(S, f) COLWIRE_DETAIL_EACH_1(S, g) COLWIRE_DETAIL_EACH_1(S, h)
#define COLWIRE_DETAIL_AFTER_8(a, b, c, d, e, f, g, h, ...) __VA_ARGS__

#define COLWIRE_DETAIL_EACH_8(S, ...) COLWIRE_DETAIL_FIRST_8(S, __VA_ARGS__, , , , , , , , )
#define COLWIRE_DETAIL_DROP_8(...) COLWIRE_DETAIL_AFTER_8(__VA_ARGS__, , , , , , , , )

#define COLWIRE_DETAIL_EACH_32(S, ...) \
  COLWIRE_DETAIL_EACH_8(S, __VA_ARGS__) \
  COLWIRE_DETAIL_EACH_8(S, COLWIRE_DETAIL_DROP_8(__VA_ARGS__)) \
  COLWIRE_DETAIL_EACH_8(S, COLWIRE_DETAIL_DROP_8(COLWIRE_DETAIL_DROP_8(__VA_ARGS__))) \
  COLWIRE_DETAIL_EACH_8(S, COLWIRE_DETAIL_DROP_8(COLWIRE_DETAIL_DROP_8(COLWIRE_DETAIL_DROP_8(__VA_ARGS__))))
#define COLWIRE_DETAIL_DROP_32(...) \
  COLWIRE_DETAIL_DROP_8(COLWIRE_DETAIL_DROP_8(COLWIRE_DETAIL_DROP_8(COLWIRE_DETAIL_DROP_8(__VA_ARGS__))))

#define COLWIRE_DETAIL_EACH_128(S, ...) \
  COLWIRE_DETAIL_EACH_32(S, __VA_ARGS__) \
  COLWIRE_DETAIL_EACH_32(S, COLWIRE_DETAIL_DROP_32(__VA_ARGS__)) \
  COLWIRE_DETAIL_EACH_32(S, COLWIRE_DETAIL_DROP_32(COLWIRE_DETAIL_DROP_32(__VA_ARGS__))) \
  COLWIRE_DETAIL_EACH_32(S, COLWIRE_DETAIL_DROP_32(COLWIRE_DETAIL_DROP_32(COLWIRE_DETAIL_DROP_32(__VA_ARGS__))))
// clang-format on
