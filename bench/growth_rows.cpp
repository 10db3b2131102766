// What ten times as much of something costs.

#include <fmt/core.h>

#include <array>

#include "dataset.hpp"
#include "peak_memory.hpp"
#include "row.hpp"
#include "streams.hpp"
#include "text.hpp"

namespace colwire::bench {
namespace {

/// One block with `count` of something.
struct Dimension {
  const char* id;
  const char* label;
  std::size_t count;  ///< The larger of the two.
  std::string (*sql)(std::size_t count);
  std::size_t (*found)(const Block& block);
};

std::string rows_sql(std::size_t count) { return fmt::format("{} LIMIT {}", dataset_sql("logs"), count); }

// With few rows, the cost of each column or path is not hidden by that of its values.
std::string columns_sql(std::size_t count) {
  constexpr std::array types{"UInt64", "String", "Nullable(Int32)", "Array(UInt8)"};
  std::string structure;
  for (std::size_t i = 0; i < count; ++i)
    structure += fmt::format("{}c{} {}", i == 0 ? "" : ",", i, types[i % types.size()]);
  // The sort joins the blocks that so wide a table comes in.
  return fmt::format("SELECT * FROM (SELECT * FROM generateRandom('{}', 1) LIMIT 20) ORDER BY c0", structure);
}

std::string paths_sql(std::size_t count, std::size_t dynamic_paths) {
  return fmt::format(
      "SELECT CAST(toJSONString(mapFromArrays(arrayMap(i -> concat('p', toString(i)), range({0})), "
      "range(number, number + {0}))), 'JSON(max_dynamic_paths = {1})') AS doc FROM numbers(20)",
      count, dynamic_paths);
}

std::string dynamic_types_sql(std::size_t count) {
  std::string values;
  for (std::size_t i = 0; i < count; ++i)
    values += fmt::format("{}tuple(number)::Tuple(t{} UInt64)::Dynamic(max_types = 254)", i == 0 ? "" : ",", i);
  return fmt::format("SELECT [{}][number % {} + 1]::Dynamic(max_types = 254) AS value FROM numbers({})", values, count,
                     count * 20);
}

std::string entries_sql(std::size_t count) {
  return fmt::format("SELECT toLowCardinality(hex(cityHash64(number))) AS entry FROM numbers({})", count);
}

// Not counted: JSON's shared paths are one more column, as is Dynamic's shared variant, and a dictionary starts with
// ''.
constexpr auto dimensions = std::to_array<Dimension>({
    {"rows", "rows", 60'000, rows_sql, [](const Block& block) { return block.rows(); }},
    {"columns", "columns", 10'000, columns_sql, [](const Block& block) { return block.columns().size(); }},
    {"paths", "JSON paths", 10'000, [](std::size_t count) { return paths_sql(count, 10'000); },
     [](const Block& block) { return block.column(0).paths().size(); }},
    {"shared_paths", "shared JSON paths", 10'000, [](std::size_t count) { return paths_sql(count, 0); },
     [](const Block& block) { return block.column(0).children().back().child(0).size() / block.rows(); }},
    {"types", "Dynamic types", 250, dynamic_types_sql,
     [](const Block& block) { return block.column(0).children().size() - 1; }},
    {"entries", "dictionary entries", 60'000, entries_sql,
     [](const Block& block) { return block.column(0).child(0).size() - 1; }},
});

struct Sample {
  std::string bytes;
  Block block;
};

Sample sample_of(const Dimension& dimension, std::size_t count) {
  std::string bytes = read_file(answer_file(fmt::format("{}-{}", dimension.id, count), dimension.sql(count), "Native"));
  std::vector<Block> blocks = keep(open(memory_source(bytes)));
  if (blocks.size() != 1) throw std::runtime_error(fmt::format("expected one block, found {}", blocks.size()));
  Block& block = blocks.front();
  if (dimension.found(block) != count)
    throw std::runtime_error(fmt::format("expected {} {}, found {}", count, dimension.label, dimension.found(block)));
  return {std::move(bytes), std::move(block)};
}

struct Operation {
  const char* name;
  void (*run)(const Sample& sample, Sink& sink);
};

constexpr auto operations = std::to_array<Operation>({
    {"decode", [](const Sample& sample, Sink&) { consume(open(lasting_source(sample.bytes))); }},
    {"encode", [](const Sample& sample, Sink& sink) { Encoder().encode(sample.block, sink); }},
    {"print",
     [](const Sample& sample, Sink&) {
       Writer writer = formats::create(file_sink("/dev/null"), sample.block.schema(), text_options("JSONEachRow"));
       writer.write(sample.block);
       writer.finish();
     }},
});

Result grow(const Dimension& dimension, const Operation& operation) {
  const Sample large = sample_of(dimension, dimension.count);
  // Ten copies take as much of the CPU's caches as the large one does.
  std::array<Sample, 10> small;
  for (Sample& sample : small) sample = sample_of(dimension, dimension.count / 10);
  CopyingSink sink;
  const auto each_small = [&] {
    return timed([&] {
             for (const Sample& sample : small) operation.run(sample, sink);
           }) /
           small.size();
  };
  return measure({0, {timing("colwire", [&] { operation.run(large, sink); })}, {{"a tenth", each_small}}},
                 Quantity::time);
}

/// After ten times the input: against the peak after once, or against a limit.
Result peak_memory(const std::string& format, std::optional<double> limit = std::nullopt) {
  const Dataset& data = load("logs");
  const auto peak = [&](int repeats) {
    return peak_memory_of(data.in_format(format).whole, format, data.schema(), repeats);
  };
  return {Quantity::memory,
          0,
          {{.name = "colwire", .cost = peak(10)}},
          {{.name = limit ? "the limit" : "a tenth", .cost = limit ? *limit : peak(1)}}};
}

/// A decoder that parsed each block's types again could not take less time than that parsing alone.
Result decode_one_row_blocks() {
  constexpr int blocks = 2000;
  std::string labels = "'label 0' = 0";
  for (int i = 1; i < 100; ++i) labels += fmt::format(", 'label {0}' = {0}", i);
  const std::string sql =
      fmt::format("SELECT *, CAST(status % 100, $$Enum8({})$$) AS label FROM ({}) SETTINGS max_block_size = 1", labels,
                  rows_sql(blocks));
  const std::string bytes = read_file(answer_file("one-row-blocks", sql, "Native"));
  if (keep(open(memory_source(bytes))).size() != blocks) throw std::runtime_error("expected a block for each row");

  std::vector<std::string> types;
  Reader reader = open(memory_source(bytes));
  for (const Field& field : reader.schema()) types.push_back(field.type.name());
  const auto parse_types = [&] {
    for (int block = 0; block < blocks; ++block) {
      for (const std::string& type : types) Type::parse(type);
    }
  };
  return measure({0,
                  {timing("colwire", [&] { drain(open(memory_source(bytes))); })},
                  {timing("parsing their types", parse_types)}},
                 Quantity::time);
}

}  // namespace

void add_growth_rows(Rows& rows) {
  for (const Dimension& dimension : dimensions) {
    for (const Operation& operation : operations) {
      rows.push_back({fmt::format("growth/{}/{}", dimension.id, operation.name),
                      fmt::format("10x the {}, {}", dimension.label, operation.name), 12,
                      [&] { return grow(dimension, operation); }});
    }
  }
  for (const std::string format : {"Native", "CSV"}) {
    rows.push_back({"growth/memory/" + format, fmt::format("10x the {} input, peak memory", format), 1.1,
                    [=] { return peak_memory(format); }});
    rows.push_back({"growth/memory/limit/" + format, "the same", 1, [=] { return peak_memory(format, 256 << 20); }});
  }
  rows.push_back({"growth/one_row_blocks", "one-row blocks, decode", 1, decode_one_row_blocks});
}

}  // namespace colwire::bench
