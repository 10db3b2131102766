// From a file in Native to text, and from a file of text to Native.

#include <fmt/core.h>

#include <cstdlib>

#include "peers.hpp"
#include "row.hpp"
#include "streams.hpp"
#include "text.hpp"

namespace colwire::bench {
namespace {

namespace fs = std::filesystem;

Result print_against_clickhouse(const Dataset& data, const std::string& format) {
  const formats::OutputOptions options = text_options(format);
  require_same_text(data, options);
  const auto from_mapping = [&] { print(open(mapped_file_source(data.native.whole)), options); };
  return measure(
      {data.bytes.size(), {timing("colwire", from_mapping, Origin::file)}, converting_peers(data, "Native", format)});
}

Result parse_against_clickhouse(const Dataset& data, const std::string& format) {
  const auto parse = [&, file = data.in_format(format).whole] {
    return formats::open(file, parsing_options(data, format, 1));
  };
  data.require_checksum(consume(parse()));
  CopyingSink sink;
  const auto convert = [&] {
    Encoder encoder;
    for (Reader reader = parse(); const std::optional<Block> block = reader.next();) encoder.encode(*block, sink);
  };
  return measure(
      {data.bytes.size(), {timing("colwire", convert, Origin::file)}, converting_peers(data, format, "Native")});
}

/// The blocks are kept, as the peers keep their tables.
Result parse_against_all(const Dataset& data, const std::string& format) {
  const auto parse = [&, file = data.in_format(format).whole] {
    return formats::open(mapped_file_source(file), parsing_options(data, format, 2));
  };
  data.require_checksum(consume(parse()));
  const auto pass = [&] {
    std::vector<Block> blocks;
    return timed([&] { blocks = keep(parse()); });
  };
  return measure({data.bytes.size(), {{"colwire", pass, Origin::file}}, parsing_peers(data, format)});
}

/// Against the command of release 0.1.0, if BENCHMARK_RELEASE names it.
Result parse_documents() {
  const Dataset& data = load("json");
  const fs::path file = answer_file("documents", "SELECT doc FROM " + data.file_sql(data.native.whole), "JSONEachRow");
  const auto side = [&](const std::string& name, const std::string& command) {
    const auto convert = [=] {
      run_program({command, "convert", file, "/dev/null", "--format", "Native", "--input-format", "JSONEachRow",
                   "--structure", "doc JSON", "--threads", "1"});
    };
    return timing(name, convert, Origin::file);
  };
  const char* const release = std::getenv("BENCHMARK_RELEASE");
  return measure({fs::file_size(file),
                  {side("colwire", COLWIRE_COMMAND)},
                  release != nullptr ? std::vector{side("colwire 0.1.0", release)} : std::vector<Side>()});
}

fs::path gzipped(const fs::path& file) {
  fs::path packed = file.string() + ".gz";
  if (!fs::exists(packed)) run_program({"gzip", "-3", "--keep", file});
  return packed;
}

Result read_gzip(const Dataset& data) {
  const Files text = data.in_format("CSV");
  const Files files{gzipped(text.whole), gzipped(text.one_row)};
  data.require_checksum(consume(formats::open(files.whole, parsing_options(data, "CSV", 2))));
  const auto convert = [&] {
    run_program({COLWIRE_COMMAND, "convert", files.whole, "/dev/null", "--input-format", "CSV", "--structure",
                 data.schema().to_string(), "--format", "Native", "--threads", "2"});
  };
  return measure({data.bytes.size(),
                  {timing("colwire", convert, Origin::file)},
                  file_to_file_peers(data, files, "CSV", "/dev/null", "Native")});
}

Result write_gzip(const Dataset& data) {
  const auto convert = [&](const fs::path& to) {
    run_program({COLWIRE_COMMAND, "convert", data.native.whole, to, "--format", "CSV", "--threads", "2"});
  };
  const fs::path kept = COLWIRE_BENCH_OUTPUT "/written.csv.gz";
  convert(kept);
  data.require_checksum(consume(formats::open(kept, parsing_options(data, "CSV", 2))));
  const std::uintmax_t limit = fs::file_size(gzipped(data.in_format("CSV").whole));
  fmt::print(stderr, "  {} bytes, and {} with gzip -3\n", fs::file_size(kept), limit);
  if (fs::file_size(kept) > limit) throw std::runtime_error("colwire's file is larger than that of gzip -3");
  fs::remove(kept);

  const fs::path nowhere = COLWIRE_BENCH_OUTPUT "/null.csv.gz";  // The disk is no part of it.
  if (!fs::is_symlink(nowhere)) fs::create_symlink("/dev/null", nowhere);
  const auto discard = [&] { convert(nowhere); };
  return measure({data.bytes.size(),
                  {timing("colwire", discard, Origin::file)},
                  file_to_file_peers(data, data.native, "Native", nowhere, "CSV")});
}

}  // namespace

void add_text_rows(Rows& rows) {
  // ClickHouse would take minutes over all passes of the whole.
  rows.push_back({"print/json/JSONEachRow", "Native to JSONEachRow, `json`", 10,
                  [] { return print_against_clickhouse(load("json", Extent::first_block), "JSONEachRow"); }});
  rows.push_back({"parse/json", "JSON text into a JSON column", 2.5, parse_documents});
  for (const std::string format : {"TSV", "CSV", "JSONEachRow"}) {
    rows.push_back({"print/logs/" + format, fmt::format("Native to {}, `logs`", format), 3,
                    [=] { return print_against_clickhouse(load("logs"), format); }});
  }
  for (const std::string format : {"CSV", "JSONEachRow"}) {
    rows.push_back({"parse/logs/" + format, format + " to Native, `logs`", 2,
                    [=] { return parse_against_clickhouse(load("logs"), format); }});
  }
  rows.push_back({"gzip/in", "`.csv.gz` in, two threads, `logs`", 2.5, [] { return read_gzip(load("logs")); }});
  rows.push_back({"gzip/out", "`.csv.gz` out, two threads, `logs`", 2.5, [] { return write_gzip(load("logs")); }});
  for (const std::string format : {"CSV", "JSONEachRow"}) {
    rows.push_back({"parse/flat_logs/" + format, format + " in, two threads, `flat_logs`", 1.5,
                    [=] { return parse_against_all(load("flat_logs"), format); }});
  }
}

}  // namespace colwire::bench
