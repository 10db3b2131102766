// Decoding and encoding each dataset.

#include <fmt/core.h>

#include <array>

#include "peers.hpp"
#include "row.hpp"
#include "streams.hpp"

namespace colwire::bench {
namespace {

struct Targets {
  const char* dataset;
  std::optional<double> decode;
  std::optional<double> encode;
};

constexpr auto native_targets = std::to_array<Targets>({
    {"short_strings", 3, 3.5},
    {"nested", 3, 3.5},
    {"logs", 3, 3.5},
    {"long_strings", 2, 1.3},
    {"json", 2, 1.3},
    {"lowcard", 1.3, 1.3},
    {"numeric", {}, {}},
});

Result decode_against_peers(const Dataset& data, Touch touch) {
  const auto use = [&](Reader reader) {
    touch == Touch::nothing ? drain(std::move(reader)) : data.require_checksum(consume(std::move(reader)));
  };
  const auto from_memory = [&] { use(open(memory_source(data.bytes))); };
  const auto from_file = [&] { use(open(data.native.whole)); };
  const auto from_mapping = [&] { use(open(memory_source(MappedFile(data.native.whole).bytes()))); };
  return measure({data.bytes.size(),
                  {timing("colwire", from_memory), timing("colwire, read", from_file, Origin::file),
                   timing("colwire, mmap", from_mapping, Origin::file)},
                  decoding_peers(data, touch)});
}

Result encode_against(const Dataset& data, std::vector<Side> theirs) {
  data.require_checksum(consume(open(memory_source(encoded(data.blocks)))));
  CopyingSink sink;
  return measure({data.bytes.size(), {timing("colwire", [&] { encode(data.blocks, sink); })}, std::move(theirs)});
}

void add_memcpy_rows(Rows& rows) {
  const auto copy = [](const Dataset& data, Sink& sink) { return timing("memcpy", [&] { sink.write(data.bytes); }); };
  rows.push_back({"memcpy/decode", "decode `numeric`, no consumer", 0.9, [=] {
                    const Dataset& data = load("numeric");
                    CopyingSink sink;
                    const Side decode = timing("colwire", [&] { drain(open(memory_source(data.bytes))); });
                    return measure({data.bytes.size(), {decode}, {copy(data, sink)}});
                  }});
  rows.push_back({"memcpy/encode", "encode `numeric`", 0.9, [=] {
                    const Dataset& data = load("numeric");
                    CopyingSink sink;
                    return encode_against(data, {copy(data, sink)});
                  }});
}

}  // namespace

void add_native_rows(Rows& rows) {
  for (const Targets& targets : native_targets) {
    const std::string name = targets.dataset;
    rows.push_back({"decode/" + name, fmt::format("decode `{}`", name), targets.decode,
                    [=] { return decode_against_peers(load(name), Touch::every_value); }});
    rows.push_back({"read/" + name, fmt::format("decode `{}`, no consumer", name), {}, [=] {
                      return decode_against_peers(load(name), Touch::nothing);
                    }});
    rows.push_back({"encode/" + name, fmt::format("encode `{}`", name), targets.encode,
                    [=] { return encode_against(load(name), encoding_peers(load(name))); }});
  }
  add_memcpy_rows(rows);
}

}  // namespace colwire::bench
