#pragma once

#include <colwire/block.hpp>
#include <colwire/value.hpp>
#include <colwire/view.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace colwire {

class Builder;

namespace detail {

struct TextParser;

/// One node of a column under construction. It passes over a Nullable around the values, and marks them present.
class Slot {
 public:
  explicit Slot(Builder& builder);

  const Type& type() const;
  Slot child(std::size_t index) const;
  void require_nullable() const;

  void push_null();
  void push_scalars(const void* values, std::size_t count);
  void push_string(std::string_view text);
  void push_value(const Value& value);
  void end_row();  ///< Of an array or a tuple.

 private:
  void mark_present(std::size_t count);

  Builder* outer_;
  Builder* values_;
};

/// Writes rows of a column from C++ values: the mirror of `Access`.
template <typename T>
struct Push;

template <Scalar T>
struct Push<T> {
  explicit Push(Slot target) : slot(target) { require_scalar(slot.type(), kind_of<T>()); }
  void operator()(const T& value) { slot.push_scalars(&value, 1); }

  /// Another number does not wrap: what an integer `T` cannot hold is refused as a `Value` is.
  template <Scalar U>
  requires std::integral<T>
  void operator()(const U& value) {
    if constexpr (std::integral<U>) {
      if (std::cmp_equal(+static_cast<T>(value), +value)) return (*this)(static_cast<T>(value));
    }
    slot.push_value(value);
  }

  Slot slot;
};

template <>
struct Push<std::string_view> {
  explicit Push(Slot target) : slot(target) {
    const Type& type = slot.type();
    const bool named = type.kind() == TypeKind::fixed_string || !type.enum_items().empty();
    if (!named && type.layout() != Layout::string) fail_mismatch(type, "a string");
  }
  void operator()(std::string_view text) { slot.push_string(text); }
  Slot slot;
};

template <>
struct Push<Value> {
  explicit Push(Slot target) : slot(target) {}
  void operator()(const Value& value) { slot.push_value(value); }
  Slot slot;
};

template <typename T>
struct Push<std::optional<T>> {
  explicit Push(Slot target) : slot(target), inner(target) { slot.require_nullable(); }

  template <typename U>
  void operator()(const U& value) {
    if constexpr (std::same_as<U, std::nullopt_t>) {
      slot.push_null();
    } else if constexpr (requires { value.has_value(); }) {
      value.has_value() ? inner(*value) : slot.push_null();
    } else {
      inner(value);
    }
  }

  Slot slot;
  Push<T> inner;
};

template <typename T>
struct Push<List<T>> {
  explicit Push(Slot target) : slot(target), items(items_of(target)) {}

  template <typename Range>
  void operator()(const Range& range) {
    for (const auto& item : range) items(item);
    slot.end_row();
  }

  static Slot items_of(Slot array) {
    if (array.type().layout() != Layout::array) fail_mismatch(array.type(), "a list");
    return array.child(0);
  }

  Slot slot;
  Push<T> items;
};

template <typename... Ts>
struct Push<std::tuple<Ts...>> {
  explicit Push(Slot target) : slot(target), elements(make(target, std::index_sequence_for<Ts...>())) {}

  template <typename Tuple>
  void operator()(const Tuple& tuple) {
    std::apply([&](auto&... push) { std::apply([&](const auto&... value) { (push(value), ...); }, tuple); }, elements);
    slot.end_row();
  }

  template <std::size_t... I>
  static std::tuple<Push<Ts>...> make(Slot tuple, std::index_sequence<I...> /*positions*/) {
    require_tuple(tuple.type(), sizeof...(Ts));
    return std::tuple<Push<Ts>...>(Push<Ts>(tuple.child(I))...);
  }

  Slot slot;
  std::tuple<Push<Ts>...> elements;
};

template <typename K, typename V>
struct Push<std::pair<K, V>> : Push<std::tuple<K, V>> {
  using Push<std::tuple<K, V>>::Push;
};

}  // namespace detail

/// Appends values of any type to one column of a `BlockBuilder`, which must outlive it.
/// An append that throws leaves the column as it was.
class ColumnBuilder {
 public:
  const Type& type() const;
  std::size_t size() const;

  /// Converts where nothing is lost, and throws where something would be; only a float is rounded. An integer
  /// fits any number type, and stands for the days, seconds or ticks of a date or time. A string fits an Enum.
  /// A Variant takes the value's own type if it has it, or else the first that fits. A Dynamic keeps the type.
  void append(const Value& value);

  /// Reads the value as ClickHouse prints it: `2024-03-15`, `1.50`, `[1,2]`, or a JSON document.
  /// Times without a zone are UTC. The first call prepares a parser, so keep this handle for many values.
  void append_text(std::string_view text);

  /// NULL where the type has it; or else zero, empty, or an Enum's first item.
  void append_default();

 protected:
  friend class BlockBuilder;
  ColumnBuilder(Builder& builder, const std::string& name) : builder_(&builder), name_(&name) {}

  /// Runs `append`, and undoes all of it if it throws.
  template <typename Append>
  void all_or_nothing(Append&& append) {
    const std::size_t rows = size();
    try {
      append();
    } catch (...) {
      undo_and_rethrow(rows);
    }
  }

 private:
  [[noreturn]] void undo_and_rethrow(std::size_t rows);

  Builder* builder_;
  const std::string* name_;
  std::shared_ptr<detail::TextParser> text_parser_;
};

/// The fast way to fill a column whose type the program knows. `T` is as for `Column::as`; a `List` is filled from
/// any range, and an Enum also from its labels.
template <typename T>
class Appender : ColumnBuilder {
 public:
  using ColumnBuilder::size;

  template <typename U = T>
  void append(const U& value) {
    all_or_nothing([&] { push_(value); });
  }

  /// Appends every item of `values`. Contiguous scalars are one copy.
  template <typename Range>
  void extend(const Range& values) {
    all_or_nothing([&] {
      if constexpr (Scalar<T> && requires { requires std::same_as<decltype(std::data(values)), const T*>; }) {
        push_.slot.push_scalars(std::data(values), std::size(values));
      } else {
        for (const auto& value : values) push_(value);
      }
    });
  }

 private:
  friend class BlockBuilder;
  Appender(Builder& builder, const std::string& name) : ColumnBuilder(builder, name), push_(detail::Slot(builder)) {}

  detail::Push<T> push_;
};

/// Makes blocks of one schema, by column or by row. One thread at a time.
class BlockBuilder {
 public:
  explicit BlockBuilder(Schema schema);
  BlockBuilder(BlockBuilder&&) noexcept;
  BlockBuilder& operator=(BlockBuilder&&) noexcept;
  ~BlockBuilder();

  const Schema& schema() const { return schema_; }

  /// The length of the first column.
  std::size_t rows() const;

  /// Handles to a column. They stay valid across `finish`. The typed ones check the type here, once.
  ColumnBuilder column(std::size_t index) { return {builder(index), schema_[index].name}; }
  ColumnBuilder column(std::string_view name) { return column(schema_.index_of(name)); }

  template <typename T>
  Appender<T> column(std::size_t index) {
    return {builder(index), schema_[index].name};
  }
  template <typename T>
  Appender<T> column(std::string_view name) {
    return column<T>(schema_.index_of(name));
  }

  /// One value for each column, or none at all if it throws.
  void append_row(const std::vector<Value>& values);

  /// The rows so far, after which the builder is empty. Throws, and keeps them, if the columns differ in length.
  Block finish();

 private:
  Builder& builder(std::size_t index);

  Schema schema_;
  std::vector<std::unique_ptr<Builder>> columns_;
};

}  // namespace colwire
