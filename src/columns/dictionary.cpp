#include "columns/dictionary.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "columns/builder.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"

namespace colwire {
namespace {

// Values are hashed and compared a piece at a time. They stand in padded buffers, so the last piece is read whole.
using Piece = std::array<std::uint64_t, 2>;

/// The first `size` bytes at `at`, and then zeros. @pre `size <= sizeof(Piece)`.
Piece last_piece(const char* at, std::size_t size) {
  static constexpr std::array<std::uint64_t, 4> ones_then_zeros{UINT64_MAX, UINT64_MAX, 0, 0};
  const auto mask = load<Piece>(reinterpret_cast<const char*>(ones_then_zeros.data()) + sizeof(Piece) - size);
  const auto piece = load<Piece>(at);
  return {piece[0] & mask[0], piece[1] & mask[1]};
}

std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = __uint128_t{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// Numbers distinct values in the order that they are met. An open table, since a node for each costs a cache miss.
class Numbering {
 public:
  std::uint32_t hash_of(std::string_view value) const {
    std::uint64_t hash = (seed_ + value.size()) * golden_ratio;
    const auto add = [&](Piece piece) { hash = folded_product(piece[0] ^ seed_, piece[1] ^ hash); };
    for (; value.size() > sizeof(Piece); value.remove_prefix(sizeof(Piece))) add(load<Piece>(value.data()));
    add(last_piece(value.data(), value.size()));
    return static_cast<std::uint32_t>(folded_product(hash, golden_ratio));
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  /// `value` must outlive this.
  [[gnu::always_inline]] std::size_t number_of(std::string_view value, std::uint32_t hash) {
    Slot& slot = probe(hash, [&](Slot other) { return other.hash == hash && same(values_[other.number], value); });
    return slot.number != vacant ? slot.number : add(slot, value, hash);
  }

 private:
  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  static constexpr std::uint32_t vacant = UINT32_MAX;

  struct Slot {
    std::uint32_t number = vacant;
    std::uint32_t hash = 0;
  };

  static bool same(std::string_view a, std::string_view b) {
    if (a.size() != b.size()) return false;
    std::uint64_t difference = 0;
    const auto compare = [&](Piece x, Piece y) { difference |= (x[0] ^ y[0]) | (x[1] ^ y[1]); };
    std::size_t at = 0;
    for (; a.size() - at > sizeof(Piece); at += sizeof(Piece)) compare(load<Piece>(&a[at]), load<Piece>(&b[at]));
    compare(last_piece(a.data() + at, a.size() - at), last_piece(b.data() + at, a.size() - at));
    return difference == 0;
  }

  /// The first slot for `hash` that is vacant or `matches`.
  template <typename Matches>
  Slot& probe(std::uint32_t hash, Matches matches) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number == vacant || matches(slot)) return slot;
    }
  }

  [[gnu::noinline]] std::size_t add(Slot& slot, std::string_view value, std::uint32_t hash) {
    if (values_.size() == vacant) fail(ErrorCode::unsupported, "a dictionary cannot have over {} entries", vacant);
    slot = {static_cast<std::uint32_t>(values_.size()), hash};
    values_.push_back(value);
    // A collision costs a mispredicted branch, which matters more than room only while the table is in the cache.
    constexpr std::size_t cached_slots = std::size_t{1} << 14;
    if (values_.size() * (slots_.size() < cached_slots ? 8 : 2) > slots_.size()) grow();
    return values_.size() - 1;
  }

  void grow() {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.number != vacant) probe(slot.hash, [](Slot) { return false; }) = slot;
    }
  }

  // An address differs between runs, so a file cannot be made of values that always collide.
  std::uint64_t seed_ = folded_product(reinterpret_cast<std::uintptr_t>(this), golden_ratio);
  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::vector<std::string_view> values_;
};

}  // namespace

Column encode_dictionary(const Type& type, const Column& values) {
  const bool nullable = type.admits_null();
  const Column& plain = nullable ? values.child(0) : values;
  const std::span<const std::uint8_t> null_map = values.null_map();

  Builder entries(values.type());
  Numbering numbering;
  if (nullable) entries.append_default();
  const auto key_of = [&](std::string_view value, std::uint32_t hash) {
    const std::uint64_t key = numbering.number_of(value, hash) + (nullable ? 1 : 0);
    if (key == entries.size()) (nullable ? entries.present() : entries).append_bytes(value);
    return key;
  };
  const Buffer default_value = Buffer::filled(plain.type().width(), 0);
  key_of(default_value.view(), numbering.hash_of(default_value.view()));

  const Cells cells = cells_of(plain);
  // Each row's hash, and then its key. Knowing the hashes ahead hides the cache misses of a large table.
  Buffer wide = pack_indexes(values.size(), sizeof(std::uint64_t),
                             [&](std::size_t row) { return numbering.hash_of(cells[row]); });
  const std::span<std::uint64_t> keys = wide.as<std::uint64_t>();
  for (std::size_t row = 0; row < keys.size(); ++row) {
    constexpr std::size_t rows_ahead = 16;
    if (row + rows_ahead < keys.size()) numbering.prefetch(keys[row + rows_ahead]);
    keys[row] = nullable && null_map[row] != 0 ? 0 : key_of(cells[row], static_cast<std::uint32_t>(keys[row]));
  }
  const unsigned width = index_width_for(entries.size());  // ClickHouse goes by the count, not the largest key.
  Buffer narrow = pack_indexes(values.size(), width, [keys](std::size_t row) { return keys[row]; });
  return make_dictionary(type, std::move(narrow), width, entries.finish());
}

Column decode_dictionary(const Column& column) {
  const Indexes keys = column.indexes();
  const Buffer rows = pack_indexes(keys.size(), sizeof(std::uint64_t), [&](std::size_t row) { return keys[row]; });
  return column.child(0).take(rows.as<std::uint64_t>());
}

}  // namespace colwire
