#pragma once

#include <colwire/type.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace colwire {

/// A column's name, which may be any bytes, and its type.
struct Field {
  std::string name;
  Type type;

  friend bool operator==(const Field&, const Field&) = default;
};

/// The names and types of a block's columns. Columns are known by position, and names can repeat.
/// Immutable, cheap to copy and safe to share between threads.
class Schema {
 public:
  Schema() = default;
  explicit Schema(std::vector<Field> fields);

  /// Reads a structure such as `id UInt64, "user name" Nullable(String)`.
  static Schema parse(std::string_view text, const Limits& limits = {});

  /// The structure that `parse` reads back.
  std::string to_string() const;

  /// Valid while a copy of the schema lives. An index must be below `size()`.
  std::span<const Field> fields() const { return fields_ ? std::span(*fields_) : std::span<const Field>(); }
  std::size_t size() const { return fields().size(); }
  bool empty() const { return fields().empty(); }
  const Field& operator[](std::size_t index) const { return fields()[index]; }
  auto begin() const { return fields().begin(); }
  auto end() const { return fields().end(); }

  /// The position of the first column called `name`. `index_of` throws where `find` gives nothing.
  std::optional<std::size_t> find(std::string_view name) const;
  std::size_t index_of(std::string_view name) const;

  friend bool operator==(const Schema& a, const Schema& b);

 private:
  friend class Block;  // Its columns share their names.

  std::shared_ptr<const std::vector<Field>> fields_;
};

bool operator==(const Schema& a, const Schema& b);  // A friend that is declared only in its class is not exported.

}  // namespace colwire
#pragma GCC visibility pop
