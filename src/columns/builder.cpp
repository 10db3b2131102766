#include "columns/builder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/budget.hpp"
#include "base/fail.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "columns/dictionary.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire {

void Builder::fail_repeated_path(std::string_view path) {
  fail(ErrorCode::corrupt, "the JSON path {} appears twice in one value", excerpt(path));
}

Builder::Builder(Type type)
    : type_(std::move(type)),
      value_type_(type_.layout() == Layout::dictionary ? type_.child(0) : type_),
      width_(value_type_.width()),
      dimension_(value_type_.dimension()),
      max_paths_(value_type_.node().dynamic.max_paths) {
  const Layout layout = value_type_.layout();
  if (layout == Layout::string || layout == Layout::array) offsets_ = first_offset();
  if (layout == Layout::object) {
    shared_paths_ = std::make_unique<Builder>(types::shared_paths());
    for (std::size_t i = 0; i < type_.children().size(); ++i) add_child(type_.child_names()[i], type_.child(i));
  } else if (layout != Layout::string) {
    for (const Type& child : value_type_.children()) children_.push_back(std::make_unique<Builder>(child));
  }
}

void Builder::append_default() {
  const TypeKind kind = value_type_.kind();
  switch (value_type_.layout()) {
    case Layout::fixed:
      if (is_enum(kind)) return append_bytes(bytes_of(&value_type_.enum_items().front().value, 1).substr(0, width_));
      std::memset(extend_fixed(), kind == TypeKind::nothing ? '0' : 0, width_);
      return;
    case Layout::string:
      if (kind == TypeKind::string) return end_string();
      fail(ErrorCode::unsupported, "{} has no default value here", excerpt(type_.name()));
    case Layout::nullable:
      bytes_.push(1);
      ++size_;
      return child(0).append_default();
    case Layout::array:
      for (std::size_t i = 0; i < dimension_; ++i) child(0).append_default();
      return end_array();
    case Layout::tuple:
      for (const auto& element : children_) element->append_default();
      return end_tuple();
    case Layout::object: return end_object();
    default: ++size_;
  }
}

void Builder::check_dimension() {
  const std::size_t found = child(0).size() - size_ * dimension_;
  if (found != dimension_)
    fail(ErrorCode::type_mismatch, "expected {} values in a {}, found {}", dimension_, type_.name(), found);
}

void Builder::add_child(std::string_view name, const Type& type) {
  Budget::charge(sizeof(Builder) + 2 * name.size());
  children_.push_back(std::make_unique<Builder>(type));
  names_.add(name);
}

/// The number of children if there is none. Callers keep their types, so the first few are mostly known by address.
std::size_t Builder::find_alternative(const Type& type) const {
  constexpr std::size_t few = 8;
  for (std::size_t i = 0; i < std::min(children_.size(), few); ++i) {
    if (&children_[i]->type_.node() == &type.node()) return i;
  }
  return names_.find(type.name());
}

std::size_t Builder::find_or_add_alternative(const Type& type) {
  const std::size_t index = find_alternative(type);
  if (index == children_.size()) {
    if (!types::fits_in_variant(type)) {
      fail(ErrorCode::corrupt, "the type {} is not allowed in Dynamic", excerpt(type.name()));
    }
    add_child(type.name(), type);
  }
  return index;
}

bool Builder::is_typed_path(std::string_view name) const {
  return std::ranges::binary_search(type_.child_names(), name, std::less<>());
}

Builder& Builder::path(std::string_view name) {
  const std::size_t index = names_.find(name);
  if (index == children_.size()) {
    if (index - type_.children().size() >= max_paths_) {
      Builder& entry = shared_paths_->child(0);
      entry.child(0).append_bytes(name);
      entry.end_tuple();
      return entry.child(1);
    }
    add_child(name, types::dynamic(type_.node().dynamic.max_types));
  }
  return next_row_of(index);
}

void Builder::end_object() {
  for (std::size_t i = 0; i < type_.children().size(); ++i) {
    if (child(i).size() == size_) child(i).append_default();
  }
  sort_shared_paths(shared_paths_->offsets_.as<std::uint64_t>().back());
  shared_paths_->end_array();
  ++size_;
}

/// Notes the order of the entries from `first` on. ClickHouse finds a shared path by binary search.
void Builder::sort_shared_paths(std::size_t first) {
  const Builder& paths = shared_paths_->child(0).child(0);
  for (std::uint64_t entry = first; entry < paths.size(); ++entry) bytes_.append_fixed(entry);
  const auto path_at = [&paths, offsets = paths.offsets_.as<std::uint64_t>()](std::uint64_t entry) {
    return paths.bytes_.view().substr(offsets[entry], offsets[entry + 1] - offsets[entry]);
  };
  const std::span<std::uint64_t> order = bytes_.as<std::uint64_t>().subspan(first);
  if (std::ranges::adjacent_find(order, std::greater_equal(), path_at) == order.end())
    return;  // As a server wrote them.
  std::ranges::sort(order, {}, path_at);
  const auto repeat = std::ranges::adjacent_find(order, {}, path_at);
  if (repeat != order.end()) fail_repeated_path(path_at(*repeat));
}

std::size_t Builder::bytes() const {
  const std::size_t offsets = offsets_.empty() ? 0 : offsets_.size() - sizeof(std::uint64_t);
  std::size_t total = bytes_.size() + offsets + alike_ + (shared_paths_ ? shared_paths_->bytes() : 0);
  for (const auto& part : children_) total += part->bytes();
  return total;
}

void Builder::reserve(std::size_t rows) {
  if (rows <= size_) return;
  const std::size_t more = rows - size_;
  switch (value_type_.layout()) {
    case Layout::fixed: bytes_.room(Budget::require(more, width_)); return;
    case Layout::string:
    case Layout::array: offsets_.room(Budget::require(more, sizeof(std::uint64_t))); return;
    case Layout::nullable: bytes_.room(more); break;
    case Layout::tuple: break;
    default: return;
  }
  for (const auto& part : children_) part->reserve(rows);
}

/// Blocks are mostly alike, and growing step by step would copy each of them once more.
void Builder::grow_like_last_block(const detail::Extent& part, std::size_t more) {
  Buffer& buffer = &part == &bytes_ ? bytes_ : offsets_;
  const std::size_t last = &part == &bytes_ ? last_bytes_ : last_offsets_;
  buffer.room(std::max(more, last - std::min(last, buffer.size())));
}

void Builder::truncate(std::size_t rows) {
  size_ = rows;
  const auto truncate_offsets = [&] {
    offsets_.truncate((rows + 1) * sizeof(std::uint64_t));
    return offsets_.as<std::uint64_t>().back();
  };
  switch (value_type_.layout()) {
    case Layout::fixed: return bytes_.truncate(rows * width_);
    case Layout::string: return bytes_.truncate(truncate_offsets());
    case Layout::array: return child(0).truncate(truncate_offsets());
    case Layout::variant:
      for (auto choices = bytes_.as<Choice>(); !choices.empty() && choices.back().row >= rows;
           choices = bytes_.as<Choice>()) {
        child(choices.back().alternative).truncate(choices.back().position);
        bytes_.truncate(bytes_.size() - sizeof(Choice));
      }
      if (rows < alike_) child(0).truncate(alike_ = rows);
      return;
    case Layout::nullable: bytes_.truncate(rows); break;
    case Layout::object:
      shared_paths_->truncate(rows);
      bytes_.truncate(shared_paths_->child(0).size() * sizeof(std::uint64_t));
      break;
    default: break;
  }
  for (const auto& part : children_) part->truncate(std::min(rows, part->size()));
}

Column Builder::finish() {
  last_bytes_ = bytes_.size();
  last_offsets_ = offsets_.size();
  Column values = finish_values();
  size_ = 0;
  return type_.layout() == Layout::dictionary ? encode_dictionary(type_, values) : values;
}

void Builder::close() noexcept {
  closed_ = true;
  size_ = 0;
  bytes_ = Buffer();
  offsets_ = Buffer();
  for (const auto& part : children_) part->close();
}

Column Builder::finish_values() {
  switch (value_type_.layout()) {
    case Layout::fixed: return make_fixed(value_type_, std::move(bytes_));
    case Layout::string: return make_string(value_type_, std::exchange(offsets_, first_offset()), std::move(bytes_));
    case Layout::nullable: return make_nullable(value_type_, std::move(bytes_), child(0).finish());
    case Layout::array: return make_array(type_, std::exchange(offsets_, first_offset()), child(0).finish());
    case Layout::variant: return finish_variant();
    case Layout::object: return finish_object();
    default: break;
  }
  std::vector<Column> elements;
  for (const auto& element : children_) elements.push_back(element->finish());
  return make_tuple(type_, size_, std::move(elements));
}

/// Children that were added for rows since truncated are left out.
std::vector<std::size_t> Builder::used_children_by_name(std::size_t first) const {
  std::vector<std::size_t> order;
  for (std::size_t i = first; i < children_.size(); ++i) {
    const Builder& part = *children_[i];
    const bool is_variant = part.type().layout() == Layout::variant;
    if (is_variant ? part.alike_ != 0 || !part.bytes_.empty() : part.size() != 0) order.push_back(i);
  }
  std::ranges::sort(order, {}, [this](std::size_t i) { return names_[i]; });
  return order;
}

Column Builder::finish_variant() {
  const bool dynamic = type_.kind() == TypeKind::dynamic;
  std::vector<std::size_t> order(children_.size());
  std::iota(order.begin(), order.end(), 0);
  if (dynamic) order = used_children_by_name(0);

  std::vector<Column> alternatives;
  std::vector<std::uint64_t> discriminator_of(children_.size());
  for (const std::size_t i : order) {
    discriminator_of[i] = alternatives.size();
    alternatives.push_back(child(i).finish());
  }
  const unsigned width = index_width_for(alternatives.size());
  const Buffer chosen = std::move(bytes_);
  std::span<const Choice> choices = chosen.as<Choice>();
  const std::size_t alike = std::exchange(alike_, 0);
  const auto discriminator_at = [&](std::size_t row) {
    if (row < alike) return discriminator_of[0];
    if (choices.empty() || choices.front().row != row) return UINT64_MAX;
    return discriminator_of[std::exchange(choices, choices.subspan(1)).front().alternative];
  };
  const bool are_alike = alternatives.size() == 1 && alike + choices.size() == size_;
  Buffer discriminators = are_alike ? Buffer::filled(size_, 0) : pack_indexes(size_, width, discriminator_at);
  if (dynamic) *this = Builder(type_);
  return make_variant(type_, std::move(discriminators), width, std::move(alternatives));
}

Column Builder::finish_object() {
  const std::size_t typed = type_.children().size();
  std::vector<std::string> paths(type_.child_names().begin(), type_.child_names().end());
  std::vector<Column> columns;
  for (std::size_t i = 0; i < typed; ++i) columns.push_back(child(i).finish());
  for (const std::size_t i : used_children_by_name(typed)) {
    child(i).size_ = size_;
    paths.emplace_back(names_[i]);
    columns.push_back(child(i).finish());
  }
  const Column unsorted = shared_paths_->finish();
  const Buffer order = std::move(bytes_);
  columns.push_back(with_type(unsorted, unsorted.type(), {unsorted.child(0).take(order.as<std::uint64_t>())}));

  children_.resize(typed);
  names_.truncate(typed);
  return make_object(type_, std::move(paths), std::move(columns));
}

void append_row(Builder& builder, const Column& column, std::size_t row) {
  switch (column.type().layout()) {
    case Layout::fixed:
    case Layout::string: return builder.append_bytes(bytes_at(column, row));
    case Layout::dictionary: return append_row(builder, column.child(0), column.indexes()[row]);
    case Layout::nullable:
      if (column.null_map()[row] != 0) return builder.append_default();
      return append_row(builder.present(), column.child(0), row);
    case Layout::array:
      for (std::size_t item = column.offsets()[row]; item < column.offsets()[row + 1]; ++item) {
        append_row(builder.child(0), column.child(0), item);
      }
      return builder.end_array();
    case Layout::tuple:
      for (std::size_t i = 0; i < column.children().size(); ++i) append_row(builder.child(i), column.child(i), row);
      return builder.end_tuple();
    case Layout::variant: {
      const std::optional<Cell> value = alternative_at(column, row);
      if (!value) return builder.append_default();
      const bool dynamic = column.type().kind() == TypeKind::dynamic;
      return append_row(
          dynamic ? builder.alternative(value->column->type()) : builder.alternative(column.indexes()[row]),
          *value->column, value->row);
    }
    case Layout::object:
      for_each_member(column, row, [&](std::string_view path, Cell value) {
        append_row(builder.path(path), *value.column, value.row);
      });
      return builder.end_object();
  }
}

}  // namespace colwire
