#include "arrow/strings.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/fail.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "framing/json.hpp"
#include "simd/checks.hpp"

namespace colwire::arrow {
namespace {

/// Every byte of a length but its last has the high bit set too, so those are counted out.
bool is_ascii(const Column& strings) {
  const std::size_t high_bytes = simd::count_high_bytes(strings.data().bytes->view());
  const Cells cells = cells_of(strings);
  if (high_bytes == 0 || !cells.has_lengths) return high_bytes == 0;
  std::size_t text_bytes = 0;
  for (std::size_t row = 0; row < strings.size(); ++row) text_bytes += cells[row].size();
  return high_bytes == strings.data().bytes->size() - text_bytes - strings.size();
}

/// A view is a size, and then either up to 12 bytes and zeros, or 4 bytes, a buffer's number and an offset in that.
using StringView = std::array<std::uint64_t, 2>;
constexpr std::size_t longest_inline_string = 12;

/// Without a branch on the size. @pre `text` is padded.
StringView view_of(std::string_view text, std::uint64_t place) {
  static constexpr std::array<std::uint64_t, 4> ones_then_zeros{UINT64_MAX, UINT32_MAX, 0, 0};
  const char* const mask = reinterpret_cast<const char*>(ones_then_zeros.data()) + longest_inline_string -
                           std::min(text.size(), longest_inline_string);
  const std::uint64_t start = load<std::uint32_t>(text.data()) & load<std::uint32_t>(mask);
  const std::uint64_t rest = load<std::uint64_t>(text.data() + 4) & load<std::uint64_t>(mask + 4);
  const std::uint64_t if_long = 0 - std::uint64_t{text.size() > longest_inline_string};
  return {text.size() | start << 32, (place & if_long) | (rest & ~if_long)};
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  for (std::size_t size = 0; !bytes.empty(); bytes.remove_prefix(size)) {
    const bool ascii = bytes.size() >= 8 && (load<std::uint64_t>(bytes.data()) & 0x8080'8080'8080'8080) == 0;
    size = ascii ? 8 : framing::utf8_sequence_size(bytes);
    if (size == 0) return false;
  }
  return true;
}

void require_utf8(const Column& strings) {
  if (is_ascii(strings)) return;
  const Cells cells = cells_of(strings);
  for (std::size_t row = 0; row < strings.size(); ++row) {
    if (is_utf8(cells[row])) continue;
    throw Error(ErrorCode::type_mismatch, "expected UTF-8 text, found " + excerpt(cells[row]))
        .with({"to get the bytes", "binary_strings"});
  }
}

Node offsets_node(const Column& strings, bool binary) {
  const Column plain = packed(strings);
  return {.format = binary ? "Z" : "U",
          .rows = plain.size(),
          .buffers = {nullptr, lend(plain.data().offsets), lend(plain.data().bytes)}};
}

Node views_node(const Column& strings, bool binary) {
  const SharedBuffer& bytes = strings.data().bytes;
  const Cells cells = cells_of(strings);
  Buffer views = Buffer::uninitialized(strings.size(), sizeof(StringView));
  std::vector<const char*> starts{
      bytes->data()};  // An offset has 31 bits, so a large column counts as several buffers.
  const char* start = starts.back();
  std::uint64_t number = 0;
  for (std::size_t row = 0; StringView & view : views.as<StringView>()) {
    const std::string_view text = cells[row++];
    if (text.data() + text.size() - start > INT32_MAX) [[unlikely]] {
      if (text.size() > INT32_MAX) fail(ErrorCode::unsupported, "a string view cannot have {} bytes", text.size());
      number = starts.size();
      start = starts.emplace_back(text.data());
    }
    view = view_of(text, number | static_cast<std::uint64_t>(text.data() - start) << 32);
  }

  Node node{.format = binary ? "vz" : "vu", .rows = strings.size(), .buffers = {nullptr, lend(std::move(views))}};
  Buffer sizes;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    node.buffers.emplace_back(bytes, starts[i]);
    sizes.append_fixed<std::int64_t>((i + 1 < starts.size() ? starts[i + 1] : bytes->data() + bytes->size()) -
                                     starts[i]);
  }
  node.buffers.push_back(lend(std::move(sizes)));
  return node;
}

}  // namespace colwire::arrow
