// Decoding and encoding each dataset.

#include <fmt/core.h>

#include <array>
#include <numeric>

#include "peers.hpp"
#include "row.hpp"
#include "streams.hpp"

namespace colwire::bench {
namespace {

struct Targets {
  const char* dataset;
  std::optional<double> decode;
  std::optional<double> encode;
  std::optional<double> check{};
};

constexpr auto native_targets = std::to_array<Targets>({
    {"short_strings", 3, 3.5, 3},
    {"nested", 3, 3.5, 3},
    {"logs", 3, 3.5, 3},
    {"long_strings", 2, 1.3, 1.5},
    {"json", 2, 1.3},
    {"lowcard", 1.3, 1.3},
    {"numeric", {}, {}},
});

Result decode_against_peers(const Dataset& data) {
  const auto use = [&](std::unique_ptr<Source> source) { data.require_checksum(consume(open(std::move(source)))); };
  const auto from_memory = [&] { use(lasting_source(data.bytes)); };
  const auto from_file = [&] { use(file_source(data.native.whole)); };
  const auto from_mapping = [&] { use(mapped_file_source(data.native.whole)); };
  return measure({data.bytes.size(),
                  {timing("colwire", from_memory), timing("colwire, read", from_file, Origin::file),
                   timing("colwire, mmap", from_mapping, Origin::file)},
                  decoding_peers(data)});
}

Result check_against_clickhouse(const Dataset& data) {
  const auto check = [&] { run_program({COLWIRE_COMMAND, "check", data.native.whole, "--threads", "1"}); };
  return measure({data.bytes.size(), {timing("colwire", check, Origin::file)}, discarding_peers(data)});
}

Result encode_against_peers(const Dataset& data, const std::vector<Block>& blocks) {
  data.require_checksum(consume(open(memory_source(encoded(blocks)))));
  CopyingSink sink;
  return measure({data.bytes.size(), {timing("colwire", [&] { encode(blocks, sink); })}, encoding_peers(data)});
}

/// A decoded string still follows its length, which leaves an encoder nothing to do. One that a program built does not.
Result encode_built(const Dataset& data) {
  std::vector<Block> built;
  for (const Block& block : data.blocks) {
    std::vector<std::uint64_t> rows(block.rows());
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<Column> columns;
    for (const Column& column : block.columns()) columns.push_back(column.take(rows));
    built.emplace_back(block.schema(), std::move(columns));
  }
  return encode_against_peers(data, built);
}

Result copy_against_memcpy(const Dataset& data) {
  const auto copy = [&] {
    run_program({COLWIRE_COMMAND, "convert", data.native.whole, "/dev/null", "--format", "Native", "--threads", "1"});
  };
  CopyingSink sink;
  const auto copy_memory = [&] { sink.write(data.bytes); };
  return measure(
      {data.bytes.size(), {timing("colwire", copy, Origin::file)}, {timing("memcpy", copy_memory, Origin::file)}});
}

}  // namespace

void add_native_rows(Rows& rows) {
  for (const Targets& targets : native_targets) {
    const std::string name = targets.dataset;
    if (targets.check) {
      rows.push_back({"check/" + name, fmt::format("`colwire check`, `{}`", name), targets.check,
                      [=] { return check_against_clickhouse(load(name)); }});
    }
    rows.push_back({"decode/" + name, fmt::format("decode `{}`", name), targets.decode,
                    [=] { return decode_against_peers(load(name)); }});
    rows.push_back({"encode/" + name, fmt::format("encode `{}`", name), targets.encode,
                    [=] { return encode_against_peers(load(name), load(name).blocks); }});
  }
  rows.push_back({"encode/built", "encode `logs`, from built columns", {}, [] { return encode_built(load("logs")); }});
  rows.push_back({"copy/logs", "`colwire convert`, Native to Native, `logs`", 0.5,
                  [] { return copy_against_memcpy(load("logs")); }});
}

}  // namespace colwire::bench
