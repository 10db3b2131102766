#include <colwire/column.hpp>
#include <colwire/view.hpp>

#include "base/fail.hpp"
#include "columns/builder.hpp"
#include "columns/column_data.hpp"
#include "types/kind_table.hpp"

namespace colwire {
namespace {

Buffer count_positions(const Column& variant) {
  Buffer positions = Buffer::uninitialized(variant.size(), sizeof(std::uint32_t));
  const std::size_t alternatives = variant.children().size();
  std::vector<std::uint32_t> seen(alternatives + 1);
  variant.indexes().visit([&](auto discriminators) {
    std::uint32_t* out = positions.as<std::uint32_t>().data();
    for (const std::size_t discriminator : discriminators) *out++ = seen[std::min(discriminator, alternatives)]++;
  });
  return positions;
}

}  // namespace

Column::Column() {
  static const Column nothing = empty(Type());
  data_ = nothing.data_;
}

Column Column::empty(const Type& type) { return Builder(type).finish(); }

const Type& Column::type() const { return data_->type; }
std::size_t Column::size() const { return data_->rows; }
std::span<const std::string> Column::paths() const { return data_->paths; }
std::span<const Column> Column::children() const { return data_->children; }

std::string_view Column::bytes() const {
  if (data_->packing) return packing_of(*this).bytes->view();
  const Layout layout = type().layout();
  return layout == Layout::fixed || layout == Layout::string ? data_->bytes->view() : std::string_view();
}

std::span<const std::uint64_t> Column::offsets() const {
  const SharedBuffer& offsets = data_->has_lengths ? packing_of(*this).offsets : data_->offsets;
  return offsets ? offsets->as<std::uint64_t>() : std::span<const std::uint64_t>();
}

std::span<const std::uint8_t> Column::null_map() const {
  return type().layout() == Layout::nullable ? data_->bytes->as<std::uint8_t>() : std::span<const std::uint8_t>();
}

Indexes Column::indexes() const {
  return data_->index_width != 0 ? Indexes(data_->bytes->data(), size(), data_->index_width) : Indexes();
}

std::span<const std::uint32_t> Column::positions() const {
  if (!data_->positions) return {};
  LazyPositions& lazy = *data_->positions;
  std::call_once(lazy.once, [&] { lazy.values = count_positions(*this); });
  return lazy.values.as<std::uint32_t>();
}

namespace detail {

Cells cells_of(const Column& column) {
  const ColumnData& data = column.data();
  if (!data.bytes) return {};
  return {data.bytes->data(), data.offsets ? data.offsets->as<std::uint64_t>().data() : nullptr, data.type.width(),
          data.has_lengths};
}

void fail_mismatch(const Type& type, std::string_view wanted) {
  std::string fitting;
  if (type.kind() == TypeKind::nullable) fitting = "; read it as a std::optional";
  if (type.kind() == TypeKind::decimal)
    fitting = fmt::format("; its C++ type is colwire::Decimal<{}, {}>", type.precision(), type.scale());
  fail(ErrorCode::type_mismatch, "expected {}, found {}{}", wanted, excerpt(type.name()), fitting);
}

void require_scalar(const Type& type, TypeKind kind, std::string_view column) {
  if (type.kind() == kind || type.stored_as() == kind) return;
  in_column(column, [&] { fail_mismatch(type, fmt::format("a type stored as {}", facts(kind).name)); });
}

}  // namespace detail
}  // namespace colwire
