#pragma once

#include <colwire/builder.hpp>
#include <colwire/cast.hpp>
#include <colwire/detail/fields.hpp>
#include <colwire/io.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// Rows as the program's own structs. docs/types.md has the types that a member can have, and the columns for each.

/// Gives each listed member of a struct the column of the same name. It stands after the struct, in its namespace, or
/// inside it after `friend`.
///
///     struct Event { std::uint64_t id; std::string note; };
///     COLWIRE_FIELDS(Event, id, note);
///
/// It defines a function, which you can write yourself to give the columns other names:
///
///     constexpr auto colwire_fields(std::type_identity<Event>) {
///       return std::tuple(colwire::Member{"event id", &Event::id}, colwire::Member{"note", &Event::note});
///     }
#define COLWIRE_FIELDS(Struct, ...)                                                 \
  constexpr auto colwire_fields(::std::type_identity<Struct>) {                     \
    return ::std::tuple{COLWIRE_DETAIL_EACH_128(Struct, __VA_ARGS__)};              \
  }                                                                                 \
  static_assert(::colwire::detail::fits_in_macro(COLWIRE_DETAIL_TEXT(__VA_ARGS__)), \
                "for over 128 members, write colwire_fields yourself")

#pragma GCC visibility push(default)
namespace colwire {

/// A member of a struct, and the name of its column.
template <typename Struct, typename T>
struct Member {
  std::string_view name;
  T Struct::*pointer;
};

template <typename Struct, typename T>
Member(std::string_view, T Struct::*) -> Member<Struct, T>;

/// The columns of a struct, in the order of its list: what `Client::insert` takes.
template <detail::Record T>
std::vector<std::string> column_names() {
  return {detail::member_names<T>.begin(), detail::member_names<T>.end()};
}

/// Those columns with the members' own types, for a file that has no schema yet.
template <detail::Record T>
Schema schema_of() {
  return detail::own_schema<T>(detail::MemberIndexes<T>());
}

/// Makes blocks of one schema from structs. One thread at a time.
template <typename T>
class StructBuilder {
  static_assert(detail::Record<T>, "list the members of this struct with COLWIRE_FIELDS");

 public:
  /// Throws a `type_mismatch` unless each member has a column that takes its type, and each column has a member.
  /// A time or decimal that is finer than its column needs `round`, and an optional for a column without NULL needs
  /// `null_as_default`.
  explicit StructBuilder(Schema schema, const CastOptions& options = {})
      : columns_(std::move(schema)), members_(bind(std::make_shared<const CastOptions>(options))) {}

  const Schema& schema() const { return columns_.schema(); }

  /// As those of `BlockBuilder`.
  std::size_t rows() const { return rows_; }
  std::size_t bytes() const { return columns_.bytes(); }
  void reserve(std::size_t rows) { columns_.reserve(rows); }

  /// If a value does not fit, it throws, and the builder holds exactly the rows before this one.
  void append(const T& row) {
    try {
      members_(row);
    } catch (...) {
      columns_.truncate(rows_);
      throw;
    }
    ++rows_;
  }

  /// The rows so far, after which the builder is empty.
  Block finish() {
    Block block = columns_.finish();
    rows_ = 0;
    return block;
  }

 private:
  detail::PushMembers<T> bind(const std::shared_ptr<const CastOptions>& options) {
    return {schema(),
            [&](std::size_t i) { return detail::Slot(*columns_.builder(i), detail::Match::member, options); }};
  }

  BlockBuilder columns_;
  detail::PushMembers<T> members_;
  std::size_t rows_ = 0;
};

/// The rows that a `Reader` has left, for one pass; see `Reader::rows`. Each is read into the same struct, which
/// may be moved from. A `std::string_view` in it is valid until the next row. One thread at a time.
template <typename T>
class StructRange {
  static_assert(detail::Record<T>, "list the members of this struct with COLWIRE_FIELDS");
  class Cursor;

 public:
  /// Valid while its range is.
  class Iterator {
   public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;

    /// Throws if a value does not fit its member. The rows after it can still be read.
    T& operator*() const { return cursor_->row(); }
    T* operator->() const { return &**this; }
    Iterator& operator++() { return cursor_->advance(), *this; }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !cursor_->find_row(); }

   private:
    friend class StructRange;
    explicit Iterator(Cursor& cursor) : cursor_(&cursor) {}
    Cursor* cursor_;
  };

  /// After the last row that was looked at.
  Iterator begin() { return cursor_->pass_seen_row(), Iterator(*cursor_); }
  std::default_sentinel_t end() const { return {}; }

 private:
  friend class Reader;
  explicit StructRange(Reader reader) : cursor_(std::make_unique<Cursor>(std::move(reader))) {}

  std::unique_ptr<Cursor> cursor_;
};

template <typename T>
class StructRange<T>::Cursor {
 public:
  explicit Cursor(Reader reader) : reader_(std::move(reader)) {
    // Here, so that a result without rows is checked too. An empty stream has no columns to check.
    if (!reader_.schema().empty()) enter(Block::empty(reader_.schema()));
  }

  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;

  ~Cursor() {
    pass_seen_row();
    if (at_ < size_) reader_.put_back(std::move(block_), at_);
  }

  /// False at the end. A block is waited for only here, so a loop that stops early does not wait.
  bool find_row() {
    if (at_ < size_) return true;
    std::optional<Block> next = reader_.next();
    if (!next) return false;
    enter(*std::move(next));
    return true;
  }

  T& row() {
    if (state_ != State::read) read();
    return row_;
  }

  void advance() {
    if (!find_row()) return;
    ++at_;
    state_ = State::unseen;
  }

  void pass_seen_row() {
    if (state_ != State::unseen) advance();
  }

 private:
  enum class State { unseen, refused, read };

  void enter(Block block) {
    try {
      members_.emplace(block.schema(), block.columns());
    } catch (...) {
      // Each block of a Dynamic has its own types. One that does not fit must not be passed over.
      if (block.rows() != 0) reader_.put_back(std::move(block), 0);
      throw;
    }
    block_ = std::move(block);  // Its columns stay where they are.
    rows_before_ += std::exchange(size_, block_.rows());
    at_ = 0;
  }

  void read() {
    if (!find_row()) throw Error(ErrorCode::invalid_argument, "there are no more rows");
    try {
      members_->read(at_, row_);
    } catch (const Error& error) {
      state_ = State::refused;
      throw error.within({.row = rows_before_ + at_ + 1});
    }
    state_ = State::read;
  }

  Reader reader_;
  Block block_;
  std::optional<detail::MemberAccess<T>> members_;
  std::uint64_t rows_before_ = 0;
  std::size_t size_ = 0;
  std::size_t at_ = 0;
  State state_ = State::unseen;
  T row_{};
};

template <typename T>
StructRange<T> Reader::rows() {
  return StructRange<T>(Reader(*this));
}

template <typename Range>
void Writer::write_rows(Range&& rows, const CastOptions& options) {
  StructBuilder<std::ranges::range_value_t<Range>> builder(schema(), options);
  if constexpr (std::ranges::sized_range<Range>) builder.reserve(std::ranges::size(rows));
  for (const auto& row : rows) {
    try {
      builder.append(row);
    } catch (const Error& error) {
      throw error.within({.row = builder.rows() + 1});
    }
  }
  if (builder.rows() != 0) write(builder.finish());
}

}  // namespace colwire
#pragma GCC visibility pop
