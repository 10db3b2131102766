#pragma once

#include <colwire/native.hpp>

#include <vector>

#include "native/codec.hpp"

// The serializations that can wrap a whole column or an element of a tuple: sparse, replicated and detached.

namespace colwire::native {

/// The kinds of a column and, if it is a tuple, of each element.
struct KindTree {
  Kinds own{};
  std::vector<KindTree> elements{};

  /// Every kind that is used anywhere in the tree.
  Kinds all() const;
  bool is_default() const { return all() == Kinds{}; }
};

/// The byte that says whether a column has kinds, and its kind stacks if so.
Task<KindTree> read_kinds(Input& in, const Type& type);
void write_kinds(const KindTree& kinds, Output& out);

ReaderPtr make_reader(const Type& type, const KindTree& kinds, ReadContext& context);
WriterPtr make_writer(const Column& column, const KindTree& kinds, const WriteContext& context);

// Sparse: where the values that are not the default stand, then those values. A Nullable has no null map.

/// `values` reads the type inside a Nullable.
ReaderPtr sparse_reader(const Type& type, ReaderPtr values);
WriterPtr sparse_writer(const Column& column, const WriteContext& context);

bool can_be_sparse(const Type& type);

/// @pre `can_be_sparse(column.type())`.
bool is_smaller_sparse(const Column& column, const WriteContext& context);

// Replicated: an index for each row, then the elements that they point to.

ReaderPtr replicated_reader(const Type& type, ReaderPtr elements);

/// `inner` are the kinds of the elements.
WriterPtr replicated_writer(const Column& column, const KindTree& inner, const WriteContext& context);

// Detached: the prefix and the data, in compression frames of their own.

ReaderPtr detached_reader(ReaderPtr inner, const Limits& limits);
WriterPtr detached_writer(const ColumnWriter& inner);

}  // namespace colwire::native
