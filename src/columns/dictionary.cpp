#include "columns/dictionary.hpp"

#include <string_view>
#include <vector>

#include "columns/builder.hpp"

#include "columns/column_data.hpp"

namespace colwire {

namespace {

/// Numbers distinct values in the order that they are met. An open table, since a node for each costs a cache miss.
class Numbering {
 public:
  /// `value` must outlive this.
  std::size_t number_of(std::string_view value) {
    if (values_.size() * 4 >= slots_.size()) grow();
    std::size_t& slot = slot_of(value);
    if (slot == vacant) {
      slot = values_.size();
      values_.push_back(value);
    }
    return slot;
  }

 private:
  static constexpr std::size_t vacant = SIZE_MAX;

  std::size_t& slot_of(std::string_view value) {
    for (std::size_t at = std::hash<std::string_view>()(value);; ++at) {
      std::size_t& slot = slots_[at & (slots_.size() - 1)];
      if (slot == vacant || values_[slot] == value) return slot;
    }
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(2 * slots_.size(), 16), vacant);
    for (std::size_t number = 0; number < values_.size(); ++number) slot_of(values_[number]) = number;
  }

  std::vector<std::size_t> slots_;
  std::vector<std::string_view> values_;
};

}  // namespace

Column encode_dictionary(const Type& type, const Column& values) {
  const bool nullable = type.admits_null();
  const Column& plain = nullable ? values.child(0) : values;
  const std::span<const std::uint8_t> null_map = values.null_map();

  Builder entries(values.type());
  Numbering numbering;
  const auto key_of = [&](std::string_view value) {
    const std::uint64_t key = numbering.number_of(value) + (nullable ? 1 : 0);
    if (key == entries.size()) (nullable ? entries.present() : entries).append_bytes(value);
    return key;
  };
  if (nullable) entries.append_default();
  const Buffer default_value = Buffer::filled(plain.type().width(), 0);
  key_of(default_value.view());

  const auto value_at = [bytes = plain.bytes().data(), width = plain.type().width(),
                         offsets = plain.offsets()](std::size_t row) {
    if (width != 0) return std::string_view(bytes + row * width, width);
    return std::string_view(bytes + offsets[row], bytes + offsets[row + 1]);
  };
  const Buffer wide = pack_indexes(values.size(), sizeof(std::uint64_t), [&](std::size_t row) {
    return nullable && null_map[row] != 0 ? 0 : key_of(value_at(row));
  });
  const unsigned width = index_width_for(entries.size());  // ClickHouse goes by the count, not the largest key.
  Buffer narrow = pack_indexes(values.size(), width, [&](std::size_t row) { return wide.as<std::uint64_t>()[row]; });
  return make_dictionary(type, std::move(narrow), width, entries.finish());
}

Column decode_dictionary(const Column& column) {
  const Indexes keys = column.indexes();
  const Buffer rows = pack_indexes(keys.size(), sizeof(std::uint64_t), [&](std::size_t row) { return keys[row]; });
  return column.child(0).take(rows.as<std::uint64_t>());
}

}  // namespace colwire
