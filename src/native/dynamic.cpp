// Dynamic: a list of types, then a Variant of them. In V1 and V2 the list is short, and values of all other types go
// into one more alternative, the shared variant. FLATTENED lists every type. So does the first V1, of 24.5 to 24.7, in
// the name of a Variant.

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "columns/builder.hpp"
#include "columns/column_data.hpp"
#include "native/families.hpp"
#include "native/shared_values.hpp"
#include "native/variant.hpp"
#include "types/make_type.hpp"

namespace colwire::native {
namespace {

enum Version : std::uint64_t { v1 = 1, v2 = 2, flattened = 3 };

constexpr std::string_view variant_of_nothing = "Variant()";  // No type, but what the first V1 says of NULLs alone.

/// No Dynamic holds a Dynamic, so that type is free to stand for the shared variant.
bool is_shared(const Type& alternative) { return alternative.kind() == TypeKind::dynamic; }

/// The alternatives of V1 and V2: the `listed` types as a Variant orders them, and `shared` where its name sorts.
std::vector<Type> in_discriminator_order(std::vector<Type> listed, const Type& shared) {
  if (listed.size() > 1) {
    const Type variant = types::announced_variant(listed);
    std::ranges::copy(variant.children(), listed.begin());
  }
  const auto is_earlier = [](const Type& type) { return type.name() < "SharedVariant"; };
  listed.insert(std::stable_partition(listed.begin(), listed.end(), is_earlier), shared);
  return listed;
}

class DynamicReader final : public ColumnReader {
 public:
  DynamicReader(Type type, ReadContext& context) : type_(std::move(type)), context_(&context), depth_(context.depth) {}

  Task<> read_prefix(Input& in) override {
    const std::uint64_t start = in.offset();
    const auto version = co_await in.fixed<std::uint64_t>();
    if (version < v1 || version > flattened) {
      fail_at(start, ErrorCode::corrupt, "expected Dynamic version 1, 2 or 3, found {}", version);
    }
    const bool names_variant = version == v1 && !context_->server.has(Change::shared_variant);
    std::optional<std::uint64_t> limit;
    std::vector<Type> listed;
    if (names_variant) {
      listed = co_await read_variant_name(in);
    } else {
      if (version == v1) limit = co_await in.varuint();
      listed = co_await read_types(in, version);
    }
    const bool full = limit == listed.size();

    if (depth_ > context_->limits.max_depth) {
      fail_limit("the nesting of types in a Dynamic", "max_depth", context_->limits.max_depth, start);
    }
    if (!values_ || version != version_ || full != full_ || listed != listed_) {
      version_ = version;
      full_ = full;
      listed_ = listed;
      const bool has_shared = version != flattened && !names_variant;
      prepare(has_shared ? in_discriminator_order(std::move(listed), type_) : listed_);
    }
    co_await values_->read_prefix(in);
  }

  Task<Column> read_data(Input& in, std::uint64_t rows) override { return values_->read_data(in, rows); }
  Task<> skip_data(Input& in, std::uint64_t rows) override { return values_->skip_data(in, rows); }

 private:
  Task<std::vector<Type>> read_types(Input& in, std::uint64_t version) {
    std::uint64_t start = in.offset();
    const std::uint64_t count = co_await in.varuint();
    if (version != flattened && count > DynamicSettings::most_types) {
      fail_at(start, ErrorCode::corrupt, "expected at most {} types in a Dynamic, found {}",
              DynamicSettings::most_types, count);
    }
    std::vector<Type> listed;
    std::unordered_set<std::string_view> names;
    while (listed.size() < count) {
      start = in.offset();
      Type type = co_await context_->types.read(in);
      if (!types::fits_in_variant(type)) {
        fail_at(start, ErrorCode::corrupt, "the type {} is not allowed in Dynamic", excerpt(type.name()));
      }
      if (!names.insert(type.name()).second) {
        fail_at(start, ErrorCode::corrupt, "the type {} appears twice in a Dynamic", excerpt(type.name()));
      }
      listed.push_back(std::move(type));
    }
    co_return listed;
  }

  Task<std::vector<Type>> read_variant_name(Input& in) {
    const std::uint64_t start = in.offset();
    const std::string name = co_await in.string(context_->limits.max_type_bytes, "max_type_bytes");
    if (name == variant_of_nothing) co_return std::vector<Type>();
    const Type variant = context_->types.from_text(name, start);
    if (variant.kind() != TypeKind::variant) {
      fail_at(start, ErrorCode::corrupt, "expected the Variant type of a Dynamic, found {}", excerpt(name));
    }
    co_return std::vector<Type>(variant.children().begin(), variant.children().end());
  }

  void prepare(const std::vector<Type>& alternatives) {
    const AtDepth here(*context_, depth_);
    std::vector<ReaderPtr> readers;
    readers.reserve(alternatives.size());
    for (const Type& type : alternatives) {
      readers.push_back(is_shared(type) ? shared_values_reader(string_layout(context_->string_offsets), *context_)
                                        : make_reader(type, *context_));
    }
    const Discriminators style = version_ == flattened ? Discriminators::flattened : variant_style(context_->server);
    values_ = alternatives_reader(full_ ? types::came_full(type_) : type_, style, std::move(readers));
  }

  Type type_;
  ReadContext* context_;
  std::uint64_t depth_;

  // Kept for the next block, which mostly has the same types.
  std::uint64_t version_ = 0;
  bool full_ = false;
  std::vector<Type> listed_;
  ReaderPtr values_;
};

/// The alternatives of a column as one layout wants them.
struct Arrangement {
  std::vector<Column> alternatives;
  SharedBuffer discriminators;
};

/// `new_index` has an entry for each child of `column`, and a last one for NULL.
SharedBuffer renumber(const Column& column, const std::vector<std::uint64_t>& new_index, unsigned width) {
  const std::span<const Column> children = column.children();
  if (const auto only = std::ranges::find(children, column.size(), &Column::size);
      only != children.end() && width == 1) {
    const auto index = static_cast<char>(new_index[only - children.begin()]);  // As in most paths of a JSON column.
    return std::make_shared<const Buffer>(Buffer::filled(column.size(), index));
  }
  return column.indexes().visit([&](auto old) {
    return std::make_shared<const Buffer>(pack_indexes(old.size(), width, [&](std::size_t row) {
      return new_index[std::min<std::uint64_t>(old[row], new_index.size() - 1)];
    }));
  });
}

/// Gives the values of the shared variant alternatives of their own. An empty shared variant may stay.
Column unshared(const Column& column) {
  const auto holds_shared = [](const Column& child) { return is_shared(child.type()) && child.size() != 0; };
  if (std::ranges::none_of(column.children(), holds_shared)) return column;
  Builder builder(column.type());
  for (std::size_t row = 0; row < column.size(); ++row) append_row(builder, column, row);
  return builder.finish();
}

Arrangement arrange_flattened(const Column& source) {
  const Column column = unshared(source);
  Arrangement result;
  std::vector<std::uint64_t> new_index;
  for (const Column& child : column.children()) {
    new_index.push_back(result.alternatives.size());
    if (!is_shared(child.type())) result.alternatives.push_back(child);
  }
  new_index.push_back(result.alternatives.size());
  result.discriminators = renumber(column, new_index, index_width_for(result.alternatives.size()));
  return result;
}

/// The values of the children that are not `kept`, in the order of their rows.
Column gather_shared(const Column& column, std::span<const std::size_t> kept) {
  Builder shared(types::dynamic());
  if (kept.size() == column.children().size()) return shared.finish();
  std::vector<bool> is_kept(column.children().size());
  for (const std::size_t child : kept) is_kept[child] = true;
  const Indexes indexes = column.indexes();
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (indexes[row] < is_kept.size() && !is_kept[indexes[row]]) append_row(shared, column, row);
  }
  return shared.finish();
}

Arrangement arrange_with_shared_variant(const Column& column) {
  const std::span<const Column> children = column.children();
  // Only reading V1 or V2 makes a shared variant, so such a column is already arranged.
  if (std::ranges::any_of(children, is_shared, &Column::type)) {
    return {{children.begin(), children.end()}, column.data().bytes};
  }

  // The most frequent types keep a column of their own.
  std::vector<std::size_t> kept(children.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::stable_sort(kept, std::greater(), [&](std::size_t child) { return children[child].size(); });
  kept.resize(std::min<std::size_t>(kept.size(), column.type().node().dynamic.max_types));

  std::vector<Type> order;
  order.reserve(kept.size() + 1);
  for (const std::size_t child : kept) order.push_back(children[child].type());
  std::ranges::sort(order, {}, spelling);  // Where servers differ in their order, that of the types' sender.
  const Column shared = gather_shared(column, kept);
  order = in_discriminator_order(std::move(order), shared.type());

  const auto position_of = [&](const Column& child) -> std::uint64_t {
    return std::ranges::find(order, child.type()) - order.begin();
  };
  Arrangement result{std::vector(order.size(), shared), nullptr};
  std::vector<std::uint64_t> new_index(children.size(), position_of(shared));
  for (const std::size_t child : kept) {
    new_index[child] = position_of(children[child]);
    result.alternatives[new_index[child]] = children[child];
  }
  new_index.push_back(UINT64_MAX);
  result.discriminators = renumber(column, new_index, 1);
  return result;
}

/// A server before 24.8 keeps one place for String, and itself turns values into text when the others are taken.
void require_room_before_shared_variant(const Type& dynamic, std::span<const Type> held) {
  const std::uint64_t most = std::max<std::uint64_t>(dynamic.node().dynamic.max_types, 1) - 1;
  const std::uint64_t count = held.size() - std::ranges::count(held, types::plain(TypeKind::string));
  if (count <= most) return;
  fail(ErrorCode::unsupported,
       "before ClickHouse 24.8, {} holds String and at most {} other types in a block, found {}", dynamic.name(), most,
       count);
}

Arrangement arrange_as_variant(const Column& source) {
  const Column column = unshared(source);
  std::vector<Type> order;
  for (const Column& child : column.children()) {
    if (child.size() != 0) order.push_back(child.type());
  }
  require_room_before_shared_variant(column.type(), order);
  std::ranges::sort(order, {}, spelling);

  Arrangement result{std::vector<Column>(order.size()), nullptr};
  std::vector<std::uint64_t> new_index;
  for (const Column& child : column.children()) {
    new_index.push_back(std::ranges::find(order, child.type()) - order.begin());
    if (new_index.back() < order.size()) result.alternatives[new_index.back()] = child;
  }
  new_index.push_back(UINT64_MAX);
  result.discriminators = renumber(column, new_index, 1);
  return result;
}

class DynamicWriter final : public ColumnWriter {
 public:
  DynamicWriter(const Column& column, const WriteContext& context)
      : layout_(context.dynamic_layout),
        binary_types_(context.binary_types),
        names_variant_(layout_ == DynamicLayout::v1 && !context.server.has(Change::shared_variant)) {
    const bool flat = layout_ == DynamicLayout::flattened;
    Arrangement arrangement = arrange(column);
    std::vector<WriterPtr> writers;
    bool has_shared = false;
    for (const Column& alternative : arrangement.alternatives) {
      if (is_shared(alternative.type())) {
        writers.push_back(shared_values_writer(alternative, string_layout(context.string_offsets)));
        has_shared = alternative.size() != 0;
      } else {
        writers.push_back(make_writer(alternative, context));
        listed_.push_back(alternative.type());
      }
    }
    limit_ = context.v1_limit(column.type(), listed_.size(), column.type().node().dynamic.max_types, has_shared);
    values_ = alternatives_writer(flat ? Discriminators::flattened : variant_style(context.server),
                                  std::move(arrangement.discriminators), std::move(writers));
  }

  void write_prefix(Output& out) const override {
    out.fixed(layout_ == DynamicLayout::v1 ? v1 : layout_ == DynamicLayout::v2 ? v2 : flattened);
    if (names_variant_) {
      out.string(variant_name());
    } else {
      if (layout_ == DynamicLayout::v1) out.varuint(limit_);
      out.varuint(listed_.size());
      for (const Type& type : listed_) write_type(type, binary_types_, out);
    }
    values_->write_prefix(out);
  }

  void write_data(Output& out) const override { values_->write_data(out); }

 private:
  Arrangement arrange(const Column& column) const {
    if (layout_ == DynamicLayout::flattened) return arrange_flattened(column);
    return names_variant_ ? arrange_as_variant(column) : arrange_with_shared_variant(column);
  }

  std::string variant_name() const {
    std::string names;
    for (const Type& type : listed_) names.append(names.empty() ? "" : ", ").append(spelling(type));
    return "Variant(" + names + ')';
  }

  DynamicLayout layout_;
  bool binary_types_;
  bool names_variant_;
  std::uint64_t limit_ = 0;
  std::vector<Type> listed_;
  WriterPtr values_;
};

}  // namespace

ReaderPtr dynamic_reader(const Type& type, ReadContext& context) {
  return std::make_unique<DynamicReader>(type, context);
}

WriterPtr dynamic_writer(const Column& column, const WriteContext& context) {
  return std::make_unique<DynamicWriter>(column, context);
}

}  // namespace colwire::native
