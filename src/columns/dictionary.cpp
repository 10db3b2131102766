#include "columns/dictionary.hpp"

#include <unordered_map>

#include "columns/builder.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"

namespace colwire {

Column encode_dictionary(const Type& type, const Column& values) {
  const bool nullable = type.admits_null();
  const Column& plain = nullable ? values.child(0) : values;
  const std::span<const std::uint8_t> null_map = values.null_map();

  Builder entries(values.type());
  std::unordered_map<std::string_view, std::uint64_t> keys;
  const auto key_of = [&](std::string_view value) {
    const auto [entry, added] = keys.try_emplace(value, entries.size());
    if (added) (nullable ? entries.present() : entries).append_bytes(value);
    return entry->second;
  };
  if (nullable) entries.append_default();
  const Buffer default_value = Buffer::filled(plain.type().width(), 0);
  key_of(default_value.view());

  const Buffer wide = pack_indexes(values.size(), sizeof(std::uint64_t), [&](std::size_t row) {
    return nullable && null_map[row] != 0 ? 0 : key_of(bytes_at(plain, row));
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
