// LowCardinality: a dictionary of the block's own, then a key for each value.

#include <bit>

#include "columns/column_data.hpp"
#include "native/families.hpp"
#include "native/indexes.hpp"
#include "types/make_type.hpp"

namespace colwire::native {
namespace {

constexpr std::uint64_t only_version = 1;

// The flags before each dictionary.
constexpr std::uint64_t key_width_bits = 0xff;
constexpr std::uint64_t needs_global_dictionary = 0x100;
constexpr std::uint64_t has_own_dictionary = 0x200;
constexpr std::uint64_t updates_dictionary = 0x400;

unsigned key_width_from(std::uint64_t flags, std::uint64_t offset) {
  if ((flags & needs_global_dictionary) != 0) {
    fail_at(offset, ErrorCode::corrupt, "found the flag for a global dictionary, which only MergeTree's files may use");
  }
  const std::uint64_t width_code = flags & key_width_bits;
  if (width_code > 3 || (flags & ~(key_width_bits | updates_dictionary)) != has_own_dictionary) {
    fail_at(offset, ErrorCode::corrupt, "expected LowCardinality flags from 0x600 to 0x603, found {:#x}", flags);
  }
  return 1U << width_code;
}

// The dictionary has no null map: if the type is nullable, entry 0 stands for NULL. Its strings keep their lengths at
// every revision.

class LowCardinalityReader final : public ColumnReader {
 public:
  LowCardinalityReader(Type type, const Limits& limits) : type_(std::move(type)) {
    const Type& entry = types::unwrapped(type_);
    entries_ = entry.width() != 0 ? fixed_reader(entry) : string_reader(entry, StringLayout::lengths, limits);
  }

  Task<> read_prefix(Input& in) override {
    const std::uint64_t start = in.offset();
    const auto version = co_await in.fixed<std::uint64_t>();
    if (version != only_version) {
      fail_at(start, ErrorCode::corrupt, "expected LowCardinality version {}, found {}", only_version, version);
    }
  }

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    // When every array in a block is empty, the server writes our prefix and nothing else, not even a key count.
    if (rows == 0) co_return Column::empty(type_);
    const std::uint64_t size = co_await read_dictionary_head(in);
    Column entries = co_await entries_->read_data(in, size);
    co_await read_key_count(in, rows);
    const std::uint64_t start = in.offset();
    Buffer keys;
    co_await in.read(keys, rows, key_width_);
    require_below(keys, key_width_, size, start, "a dictionary key");
    if (type_.admits_null()) entries = with_null_first(std::move(entries));
    co_return make_dictionary(type_, std::move(keys), key_width_, std::move(entries));
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    if (rows == 0) co_return;
    const std::uint64_t size = co_await read_dictionary_head(in);
    co_await entries_->skip_data(in, size);
    co_await read_key_count(in, rows);
    co_await in.skip(rows, key_width_);
  }

 private:
  /// Returns the number of entries.
  Task<std::uint64_t> read_dictionary_head(Input& in) {
    const std::uint64_t start = in.offset();
    const auto flags = co_await in.fixed<std::uint64_t>();
    key_width_ = key_width_from(flags, start);
    co_return co_await in.fixed<std::uint64_t>();
  }

  static Task<> read_key_count(Input& in, std::uint64_t rows) {
    const std::uint64_t start = in.offset();
    const auto count = co_await in.fixed<std::uint64_t>();
    if (count != rows) fail_at(start, ErrorCode::corrupt, "expected {} dictionary keys, found {}", rows, count);
  }

  Column with_null_first(Column entries) const {
    Buffer null_map = Buffer::filled(entries.size(), 0);
    *null_map.data() = 1;
    return make_nullable(type_.child(0), std::move(null_map), std::move(entries));
  }

  Type type_;
  ReaderPtr entries_;
  unsigned key_width_ = 1;
};

class LowCardinalityWriter final : public ColumnWriter {
 public:
  explicit LowCardinalityWriter(Column column) : column_(std::move(column)) {
    const Column& entries = column_.type().admits_null() ? column_.child(0).child(0) : column_.child(0);
    entries_ = entries.type().width() != 0 ? fixed_writer(entries) : string_writer(entries, StringLayout::lengths);
  }

  void write_prefix(Output& out) const override { out.fixed(only_version); }

  void write_data(Output& out) const override {
    if (column_.size() == 0) return;
    out.fixed<std::uint64_t>(has_own_dictionary | updates_dictionary | std::countr_zero(column_.indexes().width()));
    out.fixed<std::uint64_t>(column_.child(0).size());
    entries_->write_data(out);
    out.fixed<std::uint64_t>(column_.size());
    out.lend(column_.data().bytes->view());
  }

 private:
  Column column_;
  WriterPtr entries_;
};

}  // namespace

ReaderPtr low_cardinality_reader(const Type& type, ReadContext& context) {
  return std::make_unique<LowCardinalityReader>(type, context.limits);
}

WriterPtr low_cardinality_writer(const Column& column) { return std::make_unique<LowCardinalityWriter>(column); }

}  // namespace colwire::native
