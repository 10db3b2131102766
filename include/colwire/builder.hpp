#pragma once

#include <colwire/block.hpp>
#include <colwire/detail/push.hpp>
#include <colwire/value.hpp>
#include <colwire/view.hpp>

#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace colwire {

/// Appends values of any type to one column of a `BlockBuilder`, which must outlive it.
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

  /// A number that `T` cannot hold is refused; it does not wrap.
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
  Builder& builder(std::size_t index);

  Schema schema_;
  std::vector<std::unique_ptr<Builder>> columns_;
};

}  // namespace colwire
