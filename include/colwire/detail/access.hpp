#pragma once

#include <colwire/column.hpp>
#include <colwire/detail/cells.hpp>
#include <colwire/detail/shapes.hpp>
#include <colwire/value.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

// How each shape of C++ value is read from a column.

#pragma GCC visibility push(default)
namespace colwire {

template <typename T>
class List;

namespace detail {

/// Reads rows of a column as `T`. Its constructor checks the column's type, and the column must outlive it.
/// A shape that owns memory also has `read(row, out)`, which uses the memory of `out` again.
template <typename T>
class Access {
  static_assert(sizeof(T) == 0, "colwire cannot read a column as this type");
};

template <typename T>
concept ReadsInPlace = requires(const Access<T>& access, T& out) {
  access.read(0, out);
};

template <typename T, typename Out>
[[gnu::always_inline]] inline void read_into(const Access<T>& access, std::size_t row, Out&& out) {
  if constexpr (ReadsInPlace<T>) {
    access.read(row, out);
  } else {
    out = access(row);
  }
}

template <typename T>
T read_new(const Access<T>& access, std::size_t row) {
  T value{};
  access.read(row, value);
  return value;
}

/// Only for the fixed and the string layout does the result mean anything.
Cells cells_of(const Column& column);

/// What turns the counts of `type` into those of `unit`, or 0 if only `cast` can. Throws `type_mismatch` unless `unit`
/// is of the same sort, and as fine. A number must also be as wide, though for a C++ enum only as an Enum's items.
std::int64_t widening_factor(const Type& type, const Type& unit, Match match, bool is_cpp_enum);

/// Each throws `type_mismatch` unless the type can be read so.
void require_real_within(const Type& type, TypeKind kind);
void require_string(const Type& type, Match match);

bool is_null_at(const Column& column, std::size_t row);  ///< For NULLs that no null map tells.

[[noreturn]] void fail_undeclared(const Type& enumeration, std::int16_t number);
[[noreturn]] void fail_length(std::size_t expected, std::size_t found);
[[noreturn]] void fail_repeated_key();
[[noreturn]] void fail_null_variant();

/// Follows a dictionary's keys, if the column has one.
class Keyed {
 protected:
  explicit Keyed(const Column& column)
      : keyed_(column.type().layout() == Layout::dictionary),
        keys_(column.indexes()),
        values_(keyed_ ? &column.child(0) : &column) {}

  bool is_keyed() const { return keyed_; }
  const Column& values() const { return *values_; }
  [[gnu::always_inline]] std::size_t position(std::size_t row) const { return keyed_ ? keys_[row] : row; }

 private:
  bool keyed_;
  Indexes keys_;
  const Column* values_;
};

/// A column of fixed width.
class Fixed : protected Keyed {
 public:
  /// The bytes of all rows, if they are those of the values that are read. Otherwise null.
  const char* copies() const { return is_copy_ && !is_keyed() ? bytes_ : nullptr; }

 protected:
  Fixed(const Column& column, TypeKind read_as)
      : Keyed(column),
        bytes_(cells_of(values()).bytes),
        stored_as_(values().type().stored_as()),
        is_copy_(stored_as_ == read_as) {}

  template <typename Stored>
  [[gnu::always_inline]] Stored load(std::size_t at) const {
    Stored value{};
    std::memcpy(static_cast<void*>(&value), bytes_ + at * sizeof(Stored), sizeof(Stored));
    return value;
  }

  const char* bytes_;
  TypeKind stored_as_;
  bool is_copy_;
};

/// Loads integers of up to 8 bytes with no branch on their width. What follows one is the next, or padding.
class Words {
 public:
  explicit Words(const Type& type);

  /// Sign-extended, unless it is unsigned.
  [[gnu::always_inline]] std::uint64_t operator()(const char* bytes, std::size_t at) const {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + at * width_, sizeof word);
    return ((word & mask_) ^ sign_bit_) - sign_bit_;
  }

  bool are_signed() const { return sign_bit_ != 0; }

 private:
  std::size_t width_;
  std::uint64_t mask_;
  std::uint64_t sign_bit_;
};

template <Countable T>
class Access<T> : public Fixed {
  using Count = typename Counted<T>::Count;

 public:
  Access(const Column& column, Match match)
      : Fixed(column, kind_of<Count>()),
        factor_(widening_factor(values().type(), Counted<T>::unit(), match, std::is_enum_v<T>)),
        words_(values().type()) {
    is_copy_ = is_copy_ && factor_ == 1;
    if (values().type().width() > sizeof(std::uint64_t)) factor_ = 0;
  }

  [[gnu::always_inline]] T operator()(std::size_t row) const {
    const std::size_t at = position(row);
    return Counted<T>::make(is_copy_ ? load<Count>(at) : widened(at));
  }

 private:
  [[gnu::always_inline]] Count widened(std::size_t at) const {
    const std::uint64_t word = words_(bytes_, at);
    if constexpr (Integer<T> && sizeof(T) <= sizeof word) {
      return static_cast<Count>(word);  // It needs no check, so a loop over a view can be vectorised.
    } else {
      const Wide stored = words_.are_signed() ? Wide{static_cast<std::int64_t>(word)} : Wide{word};
      const std::optional<Count> count = exactly<Count>(stored * factor_);
      return count && factor_ != 0 ? *count : by_cast(values(), at);
    }
  }

  [[gnu::noinline]] static Count by_cast(const Column& values, std::size_t at) {
    Count count{};
    values.at(at).to(Counted<T>::unit()).bytes().copy(reinterpret_cast<char*>(&count), sizeof count);
    return count;
  }

  std::int64_t factor_;
  Words words_;
};

/// A Bool's byte may be any number, which a `bool` must not be.
template <>
class Access<bool> : Fixed {
 public:
  Access(const Column& column, Match /*match*/) : Fixed(column, TypeKind::uint8) {
    require_scalar(values().type(), TypeKind::uint8);
  }

  bool operator()(std::size_t row) const { return load<std::uint8_t>(position(row)) != 0; }
};

template <Real T>
class Access<T> : public Fixed {
 public:
  Access(const Column& column, Match /*match*/) : Fixed(column, kind_of<T>()) {
    require_real_within(values().type(), kind_of<T>());
  }

  [[gnu::always_inline]] T operator()(std::size_t row) const {
    const std::size_t at = position(row);
    if (is_copy_) return load<T>(at);
    return stored_as_ == TypeKind::float32 ? load<float>(at) : load<BFloat16>(at).to_float();
  }
};

template <Opaque T>
class Access<T> : public Fixed {
 public:
  Access(const Column& column, Match /*match*/) : Fixed(column, kind_of<T>()) {
    require_scalar(values().type(), kind_of<T>());
  }

  T operator()(std::size_t row) const { return load<T>(position(row)); }
};

template <>
class Access<std::string_view> : Keyed {
 public:
  Access(const Column& column, Match match)
      : Keyed(column), cells_(cells_of(values())), items_(values().type().enum_items()) {
    require_string(values().type(), match);
  }

  [[gnu::always_inline]] std::string_view operator()(std::size_t row) const {
    const std::size_t at = position(row);
    if (cells_.width != 0 && !items_.empty()) [[unlikely]] {
      return label(at);
    }
    return cells_[at];
  }

 private:
  /// Inline, since a call that returns would slow every loop over strings.
  [[gnu::always_inline]] std::string_view label(std::size_t at) const {
    const char* const bytes = cells_.bytes + at * cells_.width;
    std::int16_t number = static_cast<std::int8_t>(*bytes);  // NOLINT(bugprone-signed-char-misuse): it is a number.
    if (cells_.width == sizeof number) std::memcpy(&number, bytes, sizeof number);
    const auto item = std::ranges::lower_bound(items_, number, {}, &EnumItem::value);
    if (item == items_.end() || item->value != number) fail_undeclared(values().type(), number);
    return item->label;
  }

  Cells cells_;
  std::span<const EnumItem> items_;
};

template <OwnedText T>
class Access<T> : Keyed {
 public:
  Access(const Column& column, Match match) : Keyed(column) {
    if (match == Match::closest || !is_spelled_out(values().type())) bytes_.emplace(column, match);
  }

  T operator()(std::size_t row) const { return read_new(*this, row); }

  [[gnu::always_inline]] void read(std::size_t row, T& out) const {
    if (!bytes_) return spell_out(row, out);
    // `assign` would first look whether the two overlap.
    out.clear();
    out.append((*bytes_)(row));
  }

 private:
  [[gnu::noinline]] void spell_out(std::size_t row, T& out) const { out = to_string(values().at(position(row))); }

  std::optional<Access<std::string_view>> bytes_;
};

template <>
class Access<Value> {
 public:
  Access(const Column& column, Match /*match*/) : column_(&column) {}
  Value operator()(std::size_t row) const { return column_->at(row); }

 private:
  const Column* column_;
};

template <typename T>
class Access<std::optional<T>> : Keyed {
 public:
  Access(const Column& column, Match match)
      : Keyed(column),
        null_map_(values().null_map().data()),
        inner_(values().type().layout() == Layout::nullable ? values().child(0) : values(), match) {}

  [[gnu::always_inline]] std::optional<T> operator()(std::size_t row) const {
    const std::size_t at = position(row);
    if (is_null(at)) return std::nullopt;
    return inner_(at);
  }

  [[gnu::always_inline]] void read(std::size_t row, std::optional<T>& out) const requires ReadsInPlace<T> {
    const std::size_t at = position(row);
    if (is_null(at)) return out.reset();
    inner_.read(at, out ? *out : out.emplace());
  }

 private:
  [[gnu::always_inline]] bool is_null(std::size_t at) const {
    if (null_map_ != nullptr) return null_map_[at] != 0;
    constexpr bool reads_variants = std::same_as<T, Value> || is_instance<T, std::variant>;
    return reads_variants && is_null_at(values(), at);
  }

  const std::uint8_t* null_map_;
  Access<T> inner_;
};

/// The items of an array, and where those of each row are.
template <typename Item>
class ArrayAccess {
 public:
  ArrayAccess(const Column& column, Match match) : offsets_(column.offsets().data()), items_(items_of(column), match) {}

 protected:
  const std::uint64_t* offsets_;
  Access<Item> items_;

 private:
  static const Column& items_of(const Column& column) {
    if (column.type().layout() != Layout::array) fail_mismatch(column.type(), "a list");
    return column.child(0);
  }
};

template <typename T>
class Access<List<T>> : public ArrayAccess<T> {
 public:
  using ArrayAccess<T>::ArrayAccess;
  List<T> operator()(std::size_t row) const { return {this->items_, this->offsets_[row], this->offsets_[row + 1]}; }
};

template <Sequence T>
class Access<T> : public ArrayAccess<ItemOf<T>> {
  using Item = ItemOf<T>;

 public:
  using ArrayAccess<Item>::ArrayAccess;

  T operator()(std::size_t row) const { return read_new(*this, row); }

  void read(std::size_t row, T& out) const {
    const std::size_t first = this->offsets_[row];
    const std::size_t count = this->offsets_[row + 1] - first;
    if constexpr (requires { out.resize(count); }) {
      out.resize(count);
      fill(first, out);
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      if (count != out.size()) fail_length(out.size(), count);
      fill(first, out);
    } else {
      static_assert(
          requires { out.clear(); }, "colwire cannot read into a range that does not own its items");
      out.clear();
      for (std::size_t i = 0; i < count; ++i) out.insert(out.end(), this->items_(first + i));
      if (out.size() != count) fail_repeated_key();
    }
  }

 private:
  void fill(std::size_t first, T& out) const {
    if constexpr (Scalar<Item> && !std::same_as<Item, bool> && std::ranges::contiguous_range<T>) {
      if (const char* const bytes = this->items_.copies(); bytes != nullptr && !out.empty()) {
        std::memcpy(static_cast<void*>(out.data()), bytes + first * sizeof(Item), out.size() * sizeof(Item));
        return;
      }
    }
    for (auto&& item : out) read_into(this->items_, first++, item);
  }
};

template <typename Result, typename... Ts>
class TupleAccess {
 public:
  TupleAccess(const Column& column, Match match) : elements_(make(column, match, std::index_sequence_for<Ts...>())) {}

  Result operator()(std::size_t row) const {
    return std::apply([&](const auto&... element) { return Result(element(row)...); }, elements_);
  }

 private:
  template <std::size_t... I>
  static std::tuple<Access<Ts>...> make(const Column& column, [[maybe_unused]] Match match,
                                        std::index_sequence<I...> /*positions*/) {
    require_tuple(column.type(), sizeof...(Ts));
    return std::tuple<Access<Ts>...>{Access<Ts>(column.child(I), match)...};
  }

  std::tuple<Access<Ts>...> elements_;
};

template <typename... Ts>
class Access<std::tuple<Ts...>> : public TupleAccess<std::tuple<Ts...>, Ts...> {
  using TupleAccess<std::tuple<Ts...>, Ts...>::TupleAccess;
};

template <typename K, typename V>
class Access<std::pair<K, V>> : public TupleAccess<std::pair<K, V>, K, V> {
  using TupleAccess<std::pair<K, V>, K, V>::TupleAccess;
};

template <typename... Ts>
class Access<std::variant<Ts...>> {
  using Variant = std::variant<Ts...>;
  using Read = std::function<Variant(std::size_t)>;

 public:
  Access(const Column& column, Match /*match*/) : indexes_(column.indexes()), positions_(column.positions().data()) {
    if (column.type().layout() != Layout::variant) fail_mismatch(column.type(), "a Variant or Dynamic");
    // A Dynamic may list types that none of its rows has.
    const bool is_dynamic = column.type().kind() == TypeKind::dynamic;
    std::vector<Read> reads;
    for (const Column& values : column.children()) {
      reads.push_back(is_dynamic && values.size() == 0 ? Read() : nearest(values));
    }
    alternatives_ = std::make_shared<const std::vector<Read>>(std::move(reads));
  }

  Variant operator()(std::size_t row) const {
    const std::uint64_t index = indexes_[row];
    if (index < alternatives_->size()) return (*alternatives_)[index](positions_[row]);
    if constexpr ((std::same_as<Ts, std::monostate> || ...)) return std::monostate();
    fail_null_variant();
  }

 private:
  static Read nearest(const Column& values) {
    if (values.type().layout() == Layout::variant) return Access(values, Match::member);  // The shared variant.
    static constexpr std::array binders{&bind<Ts>...};
    Read read;
    const auto try_one = [&](std::size_t index, Match match) { read = binders[index](values, match); };
    if (!bind_nearest(values.type(), own_types(std::type_identity<Variant>()), try_one)) {
      fail_mismatch(values.type(), "a type that the std::variant holds");
    }
    return read;
  }

  template <typename T>
  static Read bind(const Column& values, [[maybe_unused]] Match match) {
    if constexpr (std::same_as<T, std::monostate>) {
      fail_mismatch(values.type(), "NULL");
    } else {
      return [access = Access<T>(values, match)](std::size_t at) { return Variant(std::in_place_type<T>, access(at)); };
    }
  }

  Indexes indexes_;
  const std::uint32_t* positions_;
  std::shared_ptr<const std::vector<Read>> alternatives_;  // Shared, since each row of an array copies this.
};

/// Reads each member of a struct from its column of a block, or from its element of a tuple.
template <Record T, typename = MemberIndexes<T>>
class MemberAccess;

template <Record T, std::size_t... I>
class MemberAccess<T, std::index_sequence<I...>> {
 public:
  /// `whole` is the schema of `columns`, or the type of the tuple that they make.
  template <typename Whole>
  MemberAccess(const Whole& whole, std::span<const Column> columns)
      : MemberAccess(columns, place_members(member_names<T>, whole, Others::skipped)) {}

  void read(std::size_t row, T& out) const { (read_member<I>(row, out), ...); }

 private:
  MemberAccess(std::span<const Column> columns, const std::vector<std::size_t>& places)
      : members_{bind<I>(columns[places[I]])...} {}

  template <std::size_t N>
  static auto bind(const Column& column) {
    return in_column(member_names<T>[N], [&] { return Access<MemberType<T, N>>(column, Match::member); });
  }

  template <std::size_t N>
  [[gnu::always_inline]] void read_member(std::size_t row, T& out) const try {
    read_into(std::get<N>(members_), row, out.*std::get<N>(members_of<T>).pointer);
  } catch (const Error& error) {
    throw inside(member_names<T>[N], error);
  }

  std::tuple<Access<MemberType<T, I>>...> members_;
};

template <Record T>
class Access<T> : public MemberAccess<T> {
 public:
  Access(const Column& tuple, Match /*match*/) : MemberAccess<T>(tuple.type(), tuple.children()) {}
  Access(const Schema& schema, std::span<const Column> columns) : MemberAccess<T>(schema, columns) {}

  T operator()(std::size_t row) const { return read_new(*this, row); }
};

}  // namespace detail

}  // namespace colwire
#pragma GCC visibility pop
