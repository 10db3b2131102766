#pragma once

#include <colwire/column.hpp>
#include <colwire/schema.hpp>
#include <colwire/view.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace colwire {

/// What servers tell each other about a block of partial aggregates. Revision 0 does not carry it.
struct BlockInfo {
  bool is_overflows = false;
  std::int32_t bucket = -1;
  std::vector<std::int32_t> out_of_order_buckets{};

  friend bool operator==(const BlockInfo&, const BlockInfo&) = default;
};

/// Named columns of equal length. Immutable; copies share their data, and threads may share one.
class Block {
 public:
  /// No columns and no rows: the end marker of the TCP protocol.
  Block() = default;

  /// Throws unless the columns have the schema's types and are equally long.
  Block(Schema schema, std::vector<Column> columns, BlockInfo info = {});

  /// No rows: a header.
  static Block empty(const Schema& schema);

  /// References and spans from a block are valid while it lives; a copy of a `Column` outlives it.
  const Schema& schema() const { return schema_; }
  const BlockInfo& info() const { return info_; }
  std::size_t rows() const { return columns_.empty() ? 0 : columns_.front().size(); }
  std::span<const Column> columns() const COLWIRE_DETAIL_BORROWS { return columns_; }

  /// These throw if there is no such column. A name that repeats means the first.
  const Column& column(std::size_t index) const COLWIRE_DETAIL_BORROWS;
  const Column& column(std::string_view name) const COLWIRE_DETAIL_BORROWS { return columns_[schema_.index_of(name)]; }

  /// The rows as structs, whose members find their columns by name; see structs.hpp. The types are checked here, once.
  template <detail::Record T>
  View<T> as() const {
    const auto kept = std::make_shared<const Block>(*this);
    return View<T>(detail::Access<T>(kept->schema(), kept->columns()), rows(), kept);
  }

  /// `count` rows, which share the values and so keep all of them alive. Throws if there are fewer.
  Block slice(std::size_t first, std::size_t count) const;

 private:
  Schema schema_;
  std::vector<Column> columns_;
  BlockInfo info_;
};

}  // namespace colwire
#pragma GCC visibility pop
