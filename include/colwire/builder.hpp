#pragma once

#include <colwire/block.hpp>
#include <colwire/detail/push.hpp>
#include <colwire/value.hpp>
#include <colwire/view.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)
namespace colwire {

/// Appends values of any type to one column of a `BlockBuilder`. Once that is gone, an append throws.
/// An append that throws leaves the column as it was. One thread at a time, as for the builder.
class ColumnBuilder {
 public:
  const Type& type() const;
  std::size_t size() const;  ///< The rows since the last `finish`.

  /// Converts as `cast` does with its default options, and so throws where something would be lost.
  void append(const Value& value);

  /// Reads the value as ClickHouse prints it: `2024-03-15`, `1.50`, `[1,2]`, or a JSON document.
  /// Times without a zone are UTC. The first call prepares a parser, so keep this handle for many values.
  void append_text(std::string_view text);

  /// NULL where the type has it; or else zero, empty, or an Enum's first item.
  void append_default();

 protected:  // For the library's own use.
  friend class BlockBuilder;
  ColumnBuilder(std::shared_ptr<Builder> builder, const std::string& name)
      : builder_(std::move(builder)), name_(&name) {}

  /// Runs `append`, and undoes all of it if it throws. It stays out of the caller's loop, which would pay for that.
  template <typename Append>
  [[gnu::noinline]] void all_or_nothing(Append append) {
    const std::size_t rows = size_if_open();
    try {
      append();
    } catch (...) {
      undo_and_rethrow(rows);
    }
  }

 private:
  std::size_t size_if_open() const;
  [[noreturn]] void undo_and_rethrow(std::size_t rows);

  std::shared_ptr<Builder> builder_;
  const std::string* name_;
  std::shared_ptr<detail::TextParser> text_parser_;
};

/// The fast way to fill a column whose type the program knows. `T` is as for `Column::as`; a `List` is filled from
/// any range.
template <typename T>
class Appender : ColumnBuilder {
 public:
  using ColumnBuilder::size;

  /// A value that the column cannot show is refused; it does not wrap. Only a fraction in a float is rounded.
  template <typename U = T>
  [[gnu::always_inline]] void append(const U& value) {
    if constexpr (detail::HasShortWay<detail::Push<T>, U>) {
      if (push_.try_push(value)) return;  // Never once the builder is gone, as it then has no room.
    }
    all_or_nothing([&] { push_(value); });
  }

  /// Appends every item of `values`. Contiguous scalars that need no check are one copy.
  template <typename Range>
  void extend(const Range& values) {
    all_or_nothing([&] { detail::push_all(push_, values); });
  }

 private:
  friend class BlockBuilder;
  Appender(const std::shared_ptr<Builder>& builder, const std::string& name)
      : ColumnBuilder(builder, name),
        push_(detail::in_column(name, [&] { return detail::Push<T>(detail::Slot(*builder)); })) {}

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

  /// The bytes that the rows take here, with each LowCardinality value in full. It visits every column.
  std::size_t bytes() const;

  /// Makes room for so many rows in all, apart from the bytes of strings and the items of arrays. Only the first block
  /// gains by it: a later one gets the room of the block before.
  void reserve(std::size_t rows);

  /// Handles to a column. They are valid while the builder is, across `finish` too. They throw if there is no such
  /// column, and the typed ones check its type here, once.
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

  /// Cuts all columns to the length of the shortest: for when an append has thrown in the middle of a row.
  void drop_partial_row();

  /// The rows so far, after which the builder is empty. Throws, and keeps them, if the columns differ in length.
  Block finish();

 private:
  template <typename T>
  friend class StructBuilder;

  const std::shared_ptr<Builder>& builder(std::size_t index);
  void truncate(std::size_t rows);

  Schema schema_;
  std::vector<std::shared_ptr<Builder>> columns_;
};

}  // namespace colwire
#pragma GCC visibility pop
