#pragma once

#include <colwire/detail/shapes.hpp>
#include <colwire/detail/slot.hpp>
#include <colwire/detail/to_value.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// How each shape of C++ value is appended to a column.

#pragma GCC visibility push(default)
namespace colwire::detail {

/// Writes rows of a column from C++ values: the mirror of `Access`. Its constructor checks the column's type.
/// Some have a short way too: `try_push` takes the common case, does nothing if it returns false, and cannot throw.
template <typename T>
class Push {
  static_assert(sizeof(T) == 0, "colwire cannot write this type to a column");
};

template <typename Pusher, typename U>
concept HasShortWay = requires(Pusher& push, const U& value) {
  push.try_push(value);
};

/// A range of `T`s that lie end to end.
template <typename Range, typename T>
concept ScalarsOf = Scalar<T> && requires(const Range& range) {
  requires std::same_as<decltype(std::data(range)), const T*>;
};

/// Pushes each of `values`, in one copy if they lie as the column holds them.
template <typename T, typename Range>
void push_all(Push<T>& push, const Range& values) {
  if constexpr (ScalarsOf<Range, T>) {
    if (push.copies()) return push.slot().push_copies(std::data(values), std::size(values));
  }
  for (const auto& value : values) push(value);
}

/// Throws if a `double` would overflow, or be another number where it must be `exact`.
double to_double(long double number, bool exact);

/// Implicitly, and without narrowing. So no pointer or optional is a `bool`.
template <typename From, typename To>
concept ConvertsWhole =
    std::convertible_to<const From&, To> && !std::is_pointer_v<std::decay_t<From>> && requires(const From& value) {
  To{value};
};

/// The number that `value` is, or stands for as an enum or an atomic does. A plain conversion to `T` could wrap.
template <typename T, typename U>
[[gnu::always_inline]] inline auto number_in(const U& value) {
  if constexpr (Scalar<U>) {
    return value;
  } else if constexpr (std::same_as<U, long double>) {
    return to_double(value, !Real<T>);
  } else if constexpr (std::is_enum_v<U>) {
    return static_cast<std::underlying_type_t<U>>(value);
  } else if constexpr (requires { requires std::is_arithmetic_v<decltype(+value)>; }) {
    return number_in<T>(+value);
  } else {
    static_assert(ConvertsWhole<U, T>, "colwire expected a number for this column");
    return static_cast<T>(value);
  }
}

class PushScalar {
 public:
  Slot& slot() { return slot_; }

 protected:
  explicit PushScalar(Slot slot) : slot_(std::move(slot)) {}
  Slot slot_;
};

template <Countable T>
class Push<T> : public PushScalar {
  using Count = typename Counted<T>::Count;

 public:
  explicit Push(Slot slot) : PushScalar(std::move(slot)), scaling_(slot_.scaling_from(Counted<T>::unit())) {
    if constexpr (is_word) {
      if (!scaling_.keeps_bytes || slot_.is_nullable()) return;
      least_copy_ = static_cast<Count>(scaling_.least);
      most_copy_ = static_cast<Count>(scaling_.most);
    }
  }

  bool copies() const { return scaling_.keeps_bytes && scaling_.covers_all; }

  [[gnu::always_inline]] bool try_push(std::same_as<Count> auto count) {
    if constexpr (is_word) {
      return count >= least_copy_ && count <= most_copy_ && slot_.try_copy(count);
    } else {
      return copies() && !slot_.is_nullable() && slot_.try_copy(count);
    }
  }

  template <typename U>
  [[gnu::always_inline]] void operator()(const U& value) {
    if constexpr (Integer<T>) {
      push(number_in<T>(value));
    } else {
      static_assert(std::same_as<U, T>, "colwire expected the very enum, decimal or time that the column was given");
      push(Counted<T>::count(value));
    }
  }

 private:
  static constexpr bool is_word = sizeof(Count) <= sizeof(std::uint64_t);

  template <Scalar N>
  [[gnu::always_inline]] void push(N number) {
    if constexpr (std::same_as<N, Count>) {
      if (try_push(number)) return;
    }
    push_converted(number);
  }

  template <Scalar N>
  [[gnu::noinline]] void push_converted(N number) {
    if constexpr (Integer<N>) {
      const std::optional<Wide> wide = exactly<Wide>(number);
      if (wide && scaling_.covers(*wide)) return slot_.push_count(scaling_(*wide));
      if constexpr (std::same_as<N, Count>) {
        if (copies()) return slot_.push_copies(&number, 1);
      }
      slot_.push_count(number, Counted<T>::unit());
    } else {
      slot_.push_value(number);
    }
  }

  Count least_copy_ = 1;  // The counts that need no more than a copy.
  Count most_copy_ = 0;
  Scaling scaling_;
};

template <Real T>
class Push<T> : public PushScalar {
 public:
  explicit Push(Slot slot) : PushScalar(std::move(slot)), copies_(slot_.type().kind() == kind_of<T>()) {
    slot_.require_real(kind_of<T>());
  }

  bool copies() const { return copies_; }

  [[gnu::always_inline]] bool try_push(std::same_as<T> auto number) {
    return copies_ && !slot_.is_nullable() && slot_.try_copy(number);
  }

  template <typename U>
  [[gnu::always_inline]] void operator()(const U& value) {
    const auto number = number_in<T>(value);
    using Number = std::remove_const_t<decltype(number)>;
    if constexpr (std::same_as<Number, T>) {
      if (!try_push(number)) slot_.push_real(number);
    } else if constexpr (Real<Number>) {
      slot_.push_real(number);
    } else if constexpr (Integer<Number>) {
      push_whole(number);
    } else {
      slot_.push_value(number);
    }
  }

 private:
  /// `cast` refuses a whole number that the float would change.
  template <Integer N>
  void push_whole(const N& number) {
    constexpr Wide surely_exact = Wide{1} << std::numeric_limits<T>::digits;
    const std::optional<Wide> wide = exactly<Wide>(number);
    if (!copies_ || !wide || *wide < -surely_exact || *wide > surely_exact) return slot_.push_value(number);
    slot_.push_real(static_cast<double>(static_cast<std::int64_t>(*wide)));
  }

  bool copies_;
};

template <Opaque T>
class Push<T> : public PushScalar {
 public:
  explicit Push(Slot slot) : PushScalar(std::move(slot)) { require_scalar(slot_.type(), kind_of<T>()); }

  bool copies() const { return true; }
  void operator()(const T& value) { slot_.push_copies(&value, 1); }
};

template <Text T>
class Push<T> {
 public:
  explicit Push(Slot slot) : slot_(std::move(slot)) { slot_.require_text(); }

  [[gnu::always_inline]] bool try_push(const Text auto& text) { return slot_.try_text(text); }

  [[gnu::always_inline]] void operator()(std::string_view text) {
    if (!try_push(text)) slot_.push_text(text);
  }

  template <std::convertible_to<const char*> Pointer>
  requires std::is_scalar_v<Pointer>
  void operator()(const Pointer& text) { (*this)(text_at(text)); }

 private:
  Slot slot_;
};

template <>
class Push<Value> {
 public:
  explicit Push(Slot slot) : slot_(std::move(slot)) {}

  void operator()(const Value& value) { slot_.push_value(value); }

  template <typename U>
  void operator()(const U& value) {
    slot_.push_value(to_value(value));
  }

 private:
  Slot slot_;
};

/// A number or string that `Push<T>` has a short way for.
template <typename U, typename T>
concept ShortValueOf = HasShortWay<Push<T>, U> &&(Scalar<T> || Text<T>);

template <typename T>
class Push<std::optional<T>> {
  static constexpr bool is_never_null = !std::same_as<T, Value> && !is_instance<T, std::optional>;

 public:
  explicit Push(const Slot& slot) : slot_(slot), inner_(is_never_null ? slot.without_nulls() : slot) {
    slot_.require_nullable();
  }

  /// With no branch on whether it is NULL, which is hard to predict.
  template <ShortValueOf<T> U>
  [[gnu::always_inline]] bool try_push(const std::optional<U>& value) {
    using Plain = std::conditional_t<Text<U>, std::string_view, U>;
    return slot_.try_nullable(!value, [&] { return inner_.try_push(value ? Plain(*value) : Plain()); });
  }

  template <typename U>
  [[gnu::always_inline]] void operator()(const U& value) {
    if constexpr (HasShortWay<Push, U>) {
      if (try_push(value)) return;
    }
    if constexpr (std::same_as<U, std::nullopt_t>) {
      slot_.push_null();
    } else if constexpr (requires { value.has_value(); }) {
      value.has_value() ? push_present(*value) : slot_.push_null();
    } else {
      push_present(value);
    }
  }

 private:
  template <typename U>
  void push_present(const U& value) {
    if constexpr (is_never_null) slot_.mark_present(1);
    inner_(value);
  }

  Slot slot_;
  Push<T> inner_;
};

template <Sequence T>
class Push<T> {
 public:
  explicit Push(const Slot& slot) : slot_(slot), items_(items_of(slot)) {}

  template <ScalarsOf<ItemOf<T>> Range>
  [[gnu::always_inline]] bool try_push(const Range& range) {
    return items_.copies() && slot_.try_array(items_.slot(), std::data(range), std::size(range));
  }

  template <typename Range>
  [[gnu::always_inline]] void operator()(const Range& range) {
    if constexpr (HasShortWay<Push, Range>) {
      if (try_push(range)) return;
    }
    push_all(items_, range);
    slot_.end_array();
  }

 private:
  static Slot items_of(const Slot& array) {
    if (array.type().layout() != Layout::array) fail_mismatch(array.type(), "a list");
    return array.child(0);
  }

  Slot slot_;
  Push<ItemOf<T>> items_;
};

template <typename... Ts>
class Push<std::tuple<Ts...>> {
 public:
  explicit Push(const Slot& slot) : slot_(slot), elements_(make(slot, std::index_sequence_for<Ts...>())) {}

  template <typename Tuple>
  void operator()(const Tuple& tuple) {
    std::apply([&](auto&... push) { std::apply([&](const auto&... value) { (push(value), ...); }, tuple); }, elements_);
    slot_.end_tuple();
  }

 private:
  template <std::size_t... I>
  static std::tuple<Push<Ts>...> make(const Slot& tuple, std::index_sequence<I...> /*positions*/) {
    require_tuple(tuple.type(), sizeof...(Ts));
    return std::tuple<Push<Ts>...>{Push<Ts>(tuple.child(I))...};
  }

  Slot slot_;
  std::tuple<Push<Ts>...> elements_;
};

template <typename K, typename V>
class Push<std::pair<K, V>> : public Push<std::tuple<K, V>> {
  using Push<std::tuple<K, V>>::Push;
};

/// Writes one alternative of a `std::variant` to a Variant or Dynamic.
template <typename T>
class PushAlternative {
 public:
  explicit PushAlternative(const Slot& variant) {
    if (variant.type().kind() == TypeKind::dynamic) return;
    const auto bind = [&](std::size_t index, Match match) {
      push_.emplace(variant.child(index).matching(match));
      index_ = index;
    };
    if (!bind_nearest(own_type<T>(), variant.type().children(), bind)) {
      fail_mismatch(variant.type(), "an alternative for " + own_type<T>().name());
    }
  }

  void operator()(Slot& variant, const T& value) {
    // A Dynamic's alternatives last only as long as its block.
    if (!push_) return Push<T>(variant.choose(own_type<T>()))(value);
    variant.choose(index_);
    (*push_)(value);
  }

 private:
  std::size_t index_ = 0;
  std::optional<Push<T>> push_;
};

template <>
class PushAlternative<std::monostate> {
 public:
  explicit PushAlternative(const Slot& /*variant*/) {}
  void operator()(Slot& variant, std::monostate /*null*/) { variant.push_null(); }
};

template <typename... Ts>
class Push<std::variant<Ts...>> {
 public:
  explicit Push(Slot slot) : slot_(checked(std::move(slot))), alternatives_{PushAlternative<Ts>(slot_)...} {}

  void operator()(const std::variant<Ts...>& value) {
    std::visit([&]<typename T>(const T& held) { std::get<PushAlternative<T>>(alternatives_)(slot_, held); }, value);
  }

 private:
  static Slot checked(Slot slot) {
    if (slot.type().layout() != Layout::variant) fail_mismatch(slot.type(), "a Variant or Dynamic");
    return slot;
  }

  Slot slot_;
  std::tuple<PushAlternative<Ts>...> alternatives_;
};

/// Writes each member of a struct to its column of a block, or to its element of a tuple.
template <Record T, typename = MemberIndexes<T>>
class PushMembers;

template <Record T, std::size_t... I>
class PushMembers<T, std::index_sequence<I...>> {
 public:
  /// `slot_at(position)` gives those of `whole`, which is a schema or a tuple's type.
  template <typename Whole, typename SlotAt>
  PushMembers(const Whole& whole, SlotAt slot_at)
      : PushMembers(slot_at, place_members(member_names<T>, whole, Others::refused)) {}

  void operator()(const T& row) { (push<I>(row), ...); }

 private:
  template <typename SlotAt>
  PushMembers(SlotAt slot_at, const std::vector<std::size_t>& places) : members_{bind<I>(slot_at(places[I]))...} {}

  template <std::size_t N>
  static auto bind(const Slot& slot) {
    return in_column(member_names<T>[N], [&] { return Push<MemberType<T, N>>(slot.matching(Match::member)); });
  }

  template <std::size_t N>
  [[gnu::always_inline]] void push(const T& row) try {
    std::get<N>(members_)(row.*std::get<N>(members_of<T>).pointer);
  } catch (const Error& error) {
    throw inside(member_names<T>[N], error);
  }

  std::tuple<Push<MemberType<T, I>>...> members_;
};

template <Record T>
class Push<T> {
 public:
  explicit Push(const Slot& slot)
      : slot_(slot), members_(slot.type(), [&](std::size_t position) { return slot.child(position); }) {}

  void operator()(const T& value) {
    members_(value);
    slot_.end_tuple();
  }

 private:
  Slot slot_;
  PushMembers<T> members_;
};

}  // namespace colwire::detail
#pragma GCC visibility pop
