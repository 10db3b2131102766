// From a file in Native to text, and from a file of text to Native.

#include <fmt/core.h>

#include "peers.hpp"
#include "row.hpp"
#include "streams.hpp"
#include "text.hpp"

namespace colwire::bench {
namespace {

Result print_against_clickhouse(const Dataset& data, const std::string& format) {
  const formats::OutputOptions options = text_options(format);
  require_same_text(data, options);
  const Side ours = timing(
      "colwire, read", [&] { print(open(data.native.whole), options); }, Origin::file);
  return measure({data.bytes.size(), {ours}, converting_peers(data, "Native", format)});
}

Result parse_against_clickhouse(const Dataset& data, const std::string& format) {
  const std::filesystem::path file = data.in_format(format).whole;
  const auto parse = [&] {
    return formats::open(file,
                         {.format = formats::Format::parse(format), .structure = data.schema(), .timezone = "UTC"});
  };
  data.require_checksum(consume(parse()));
  CopyingSink sink;
  const auto convert = [&] {
    Encoder encoder;
    for (Reader reader = parse(); const std::optional<Block> block = reader.next();) encoder.encode(*block, sink);
  };
  return measure(
      {data.bytes.size(), {timing("colwire, read", convert, Origin::file)}, converting_peers(data, format, "Native")});
}

}  // namespace

void add_text_rows(Rows& rows) {
  const auto add_printing = [&](const std::string& name, Extent extent, double target) {
    for (const std::string format : {"TSV", "CSV", "JSONEachRow"}) {
      rows.push_back({fmt::format("print/{}/{}", name, format), fmt::format("Native to {}, `{}`", format, name), target,
                      [=] { return print_against_clickhouse(load(name, extent), format); }});
    }
  };
  add_printing("json", Extent::first_block, 10);  // ClickHouse would take minutes over all passes of the whole.
  add_printing("logs", Extent::whole, 3);
  for (const std::string format : {"CSV", "JSONEachRow"}) {
    rows.push_back({"parse/logs/" + format, format + " to Native, `logs`", 2,
                    [=] { return parse_against_clickhouse(load("logs"), format); }});
  }
}

}  // namespace colwire::bench
