#include "native/kinds.hpp"

#include <algorithm>
#include <array>

#include "native/families.hpp"

namespace colwire::native {
namespace {

/// The stacks that have a code of one byte, at that code. The next code starts a stack that is spelled out.
constexpr std::array<Kinds, 5> short_stacks{
    {{}, {.sparse = true}, {.detached = true}, {.sparse = true, .detached = true}, {.replicated = true}}};
constexpr std::uint8_t combination = short_stacks.size();

/// In a combination, from the inside out, after the default kind 0. These are not the codes above.
struct StackEntry {
  std::uint8_t code;
  bool Kinds::*kind;
};
constexpr std::array<StackEntry, 3> stack_order{{{1, &Kinds::sparse}, {3, &Kinds::replicated}, {2, &Kinds::detached}}};

Task<Kinds> read_stack(Input& in) {
  const std::uint64_t start = in.offset();
  const auto code = co_await in.fixed<std::uint8_t>();
  if (code < combination) co_return short_stacks[code];
  if (code > combination) fail_at(start, ErrorCode::corrupt, "expected a serialization kind up to 5, found {}", code);

  const std::uint64_t size = co_await in.varuint();
  if (size < 3 || size > 1 + stack_order.size()) {
    fail_at(start, ErrorCode::corrupt, "expected a combination of 3 or 4 kinds, found {}", size);
  }
  Buffer stack;
  co_await in.read(stack, size);
  std::span<const std::uint8_t> rest = stack.as<std::uint8_t>().subspan(1);
  Kinds kinds;
  for (const StackEntry& entry : stack_order) {
    kinds.*entry.kind = !rest.empty() && rest.front() == entry.code;
    if (kinds.*entry.kind) rest = rest.subspan(1);
  }
  if (*stack.data() != 0 || !rest.empty()) {
    fail_at(start, ErrorCode::corrupt, "expected kinds in the order default, sparse, replicated, detached, found {}",
            excerpt(stack.view()));
  }
  co_return kinds;
}

Task<KindTree> read_tree(Input& in, const Type& type) {
  KindTree tree;
  tree.own = co_await read_stack(in);
  if (type.kind() != TypeKind::tuple) co_return tree;
  for (const Type& element : type.children()) {
    const std::uint64_t start = in.offset();
    KindTree kinds = co_await read_tree(in, element);
    if (kinds.own.detached) fail_at(start, ErrorCode::corrupt, "an element of a tuple cannot be detached");
    tree.elements.push_back(std::move(kinds));
  }
  co_return tree;
}

void write_tree(const KindTree& tree, Output& out) {
  const auto code = static_cast<std::uint8_t>(std::ranges::find(short_stacks, tree.own) - short_stacks.begin());
  out.fixed(code);
  if (code == combination) {
    std::string stack(1, '\0');
    for (const StackEntry& entry : stack_order) {
      if (tree.own.*entry.kind) stack += static_cast<char>(entry.code);
    }
    out.string(stack);
  }
  for (const KindTree& element : tree.elements) write_tree(element, out);
}

}  // namespace

Kinds KindTree::all() const {
  Kinds kinds = own;
  for (const KindTree& element : elements) {
    const Kinds inner = element.all();
    for (const StackEntry& entry : stack_order) kinds.*entry.kind |= inner.*entry.kind;
  }
  return kinds;
}

Task<KindTree> read_kinds(Input& in, const Type& type) {
  const auto has_kinds = co_await in.fixed<std::uint8_t>();
  if (has_kinds > 1) {
    fail_at(in.offset() - 1, ErrorCode::corrupt, "expected 0 or 1 for custom serialization, found {}", has_kinds);
  }
  if (has_kinds == 0) co_return KindTree();
  co_return co_await read_tree(in, type);
}

void write_kinds(const KindTree& kinds, Output& out) {
  out.fixed(!kinds.is_default());
  if (!kinds.is_default()) write_tree(kinds, out);
}

ReaderPtr make_reader(const Type& type, const KindTree& kinds, ReadContext& context) {
  ReaderPtr reader;
  if (kinds.elements.empty()) {
    reader = make_reader(kinds.own.sparse && type.kind() == TypeKind::nullable ? type.child(0) : type, context);
  } else {
    std::vector<ReaderPtr> elements;
    for (std::size_t i = 0; i < kinds.elements.size(); ++i) {
      elements.push_back(make_reader(type.child(i), kinds.elements[i], context));
    }
    reader = tuple_reader(type, std::move(elements), context);
  }
  if (kinds.own.sparse) reader = sparse_reader(type, std::move(reader));
  if (kinds.own.replicated) reader = replicated_reader(type, std::move(reader));
  if (kinds.own.detached) reader = detached_reader(std::move(reader), context.limits);
  return reader;
}

WriterPtr make_writer(const Column& column, const KindTree& kinds, const WriteContext& context) {
  if (kinds.is_default()) return make_writer(column, context);
  KindTree inner = kinds;
  if (std::exchange(inner.own.detached, false)) return detached_writer(*make_writer(column, inner, context));
  if (std::exchange(inner.own.replicated, false)) return replicated_writer(column, inner, context);
  if (kinds.own.sparse) return sparse_writer(column, context);
  std::vector<WriterPtr> elements;
  for (std::size_t i = 0; i < kinds.elements.size(); ++i) {
    elements.push_back(make_writer(column.child(i), kinds.elements[i], context));
  }
  return tuple_writer(column.size(), std::move(elements));
}

}  // namespace colwire::native
