// A user's program, written against the headers of colwire 0.1.0. library.txt is what it printed with that release.
// Usage, in an empty folder: library TCP_URL HTTP_URL

#include <array>
#include <chrono>
#include <colwire/client.hpp>
#include <colwire/colwire.hpp>
#include <colwire/formats.hpp>
#include <filesystem>
#include <iostream>
#include <set>
#include <tuple>

namespace {

using namespace colwire;
using namespace std::chrono_literals;
using formats::Family;
using formats::Format;
using formats::Header;

template <typename... Items>
void say(std::string_view label, const Items&... items) {
  std::cout << label << ':';
  ((std::cout << ' ' << items), ...);
  std::cout << '\n';
}

template <typename Enum>
int number(Enum value) {
  return static_cast<int>(value);
}

template <typename Enum>
std::string numbers_of(std::initializer_list<Enum> values) {
  std::string text;
  for (const Enum value : values) text += std::to_string(number(value)) + ",";
  return text;
}

template <typename Range>
std::string joined(const Range& items) {
  std::string text;
  for (const auto item : items) text += std::to_string(item) + ",";
  return text;
}

std::string hex(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  return text;
}

std::string rows_of(const Block& block) {
  std::string text;
  for (std::size_t row = 0; row < block.rows(); ++row) {
    for (const Column& column : block.columns()) text += to_string(column.at(row)) + "|";
    text += ";";
  }
  return text;
}

void show(std::string_view label, Reader reader) {
  std::string text;
  while (const std::optional<Block> block = reader.next()) text += rows_of(*block);
  say(label, reader.schema().to_string(), "=", text);
}

/// The words of an error may change, so only its codes are printed.
void refused(std::string_view label, const std::function<void()>& action) {
  try {
    action();
    say(label, "no error");
  } catch (const Error& error) {
    say(label, "error", number(error.code()), error.server_code());
  }
}

Block block_of(std::string_view structure, const std::vector<std::vector<std::string_view>>& rows) {
  BlockBuilder builder(Schema::parse(structure));
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) builder.column(i).append_text(row[i]);
  }
  return builder.finish();
}

Block people() { return block_of("id UInt32, name String", {{"1", "Ada"}, {"2", "=Bo"}}); }

/// Gives its bytes three at a time.
class TrickleSource : public Source {
 public:
  explicit TrickleSource(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string_view read() override {
    const std::string_view piece = std::string_view(bytes_).substr(taken_, 3);
    taken_ += piece.size();
    return piece;
  }
  std::string_view read_into(std::span<char> /*room*/) override { return read(); }
  std::string name() const override { return "trickle"; }

 private:
  std::string bytes_;
  std::size_t taken_ = 0;
};

struct Recording {
  std::string bytes;
  bool flushed = false;
  bool finished = false;
};

class RecordingSink : public Sink {
 public:
  explicit RecordingSink(Recording& recording) : recording_(&recording) {}

  void write(std::string_view bytes) override { recording_->bytes += bytes; }
  void flush() override { recording_->flushed = true; }
  void finish() override { recording_->finished = true; }

 private:
  Recording* recording_;
};

class PeopleSource : public BlockSource {
 public:
  std::optional<Block> next() override {
    if (++calls_ > 2) return std::nullopt;
    return calls_ == 1 ? Block::empty(people().schema()) : people();
  }
  std::optional<Block> totals() override { return people().slice(0, 1); }
  std::optional<Block> extremes() override { return people(); }
  std::string name() const override { return "people"; }

 private:
  int calls_ = 0;
};

class PrintingSink : public BlockSink {
 public:
  void write(const Block& block) override { say("sink rows", rows_of(block)); }
  void write_totals(const Block& totals) override { say("sink totals", rows_of(totals)); }
  void write_extremes(const Block& extremes) override { say("sink extremes", rows_of(extremes)); }
  void finish() override { say("sink", "finished"); }
};

// These override only what they must.
struct EmptySource : Source {
  std::string_view read() override { return {}; }
};
struct DiscardingSink : Sink {
  void write(std::string_view /*bytes*/) override {}
};
struct EmptyBlockSource : BlockSource {
  std::optional<Block> next() override { return std::nullopt; }
};
struct DiscardingBlockSink : BlockSink {
  void write(const Block& /*block*/) override {}
  void finish() override {}
};

std::unique_ptr<Source> trickle(std::string bytes) { return std::make_unique<TrickleSource>(std::move(bytes)); }

void write_all(Writer writer, const Block& block) {
  writer.write(block);
  writer.finish();
}

void types() {
  for (const char* name : {"Bool", "BIGINT", "Decimal(10, 2)", "DateTime64(3, 'Asia/Tokyo')", "FixedString(3)", "Point",
                           "LowCardinality(Nullable(String))", "Map(String, UInt8)", "Variant(UInt8, String)",
                           "JSON(a UInt8)", "QBit(Float32, 4)", "AggregateFunction(sum, UInt8)"}) {
    const Type type = Type::parse(name, Limits{});
    say(type.name(), number(type.kind()), number(type.layout()), type.width(), number(type.stored_as()),
        type.admits_null(), type.children().size(), type.child_names().size(), type.precision(), type.scale(),
        type.dimension(), type.timezone());
  }
  const Type color = Type::parse("Array(Enum8('red' = 1, 'blue' = 2))").child(0);
  for (const auto& [label, value] : color.enum_items()) say("enum item", label, value);
  say("enum", *color.enum_label(2), *color.enum_value("red"), color == Type(), EnumItem{"green", 3}.label);
  refused("unknown type", [] { Type::parse("Wrong"); });
}

void type_kinds_and_layouts() {
  using enum TypeKind;
  // clang-format off
  say("kinds", numbers_of({nothing, boolean, uint8, uint16, uint32, uint64, uint128, uint256, int8, int16, int32, int64,
                           int128, int256, bfloat16, float32, float64, decimal, date, date32, datetime, datetime64,
                           time, time64, interval, uuid, ipv4, ipv6, enum8, enum16, string, fixed_string, nullable,
                           array, tuple, map, low_cardinality, variant, dynamic, json, qbit, aggregate_function}));
  // clang-format on
  say("layouts", numbers_of({Layout::fixed, Layout::string, Layout::nullable, Layout::array, Layout::tuple,
                             Layout::dictionary, Layout::variant, Layout::object}));
}

void schemas() {
  const Schema schema({Field{"id", Type::parse("UInt8")}, {.name = "user name", .type = Type::parse("String")}});
  for (const auto& [name, type] : schema) say("field", name, type.name());
  say("schema", schema.to_string(), schema.size(), schema.empty(), Schema().empty(), schema[0] == schema.fields()[0],
      schema.find("none").has_value(), schema.index_of("user name"), schema == Schema::parse(schema.to_string(), {}));
}

void scalars() {
  const Int128 negative = -5;
  say("wide", to_string(negative), negative.negative(), negative.limbs[1], to_string(UInt128(7U)),
      to_string(Int256(-1)), UInt256() == WideInt<256, false>(0));
  say("bfloat16", BFloat16::from_float(1.5F).bits, BFloat16{0x4000}.to_float());
  const Uuid id{0x550e8400e29b41d4, 0xa716446655440000};
  say("uuid", to_string(Value(id)), id == Uuid{.high = id.high, .low = id.low});
  say("ipv6", to_string(Value(Ipv6{.bytes = {0x20, 0x01}})), Scalar<Ipv6>, Scalar<std::string>);
}

void values() {
  const Value object = Value::object({{"a.b", 1}, {"c", "text"}});
  for (const Value& value : {Value(), Value(std::nullopt), Value(std::string("s")), Value(std::string_view("v")),
                             Value(true), Value(1.5), Value::array({1, "x"}), Value::tuple({1, "x"}),
                             Value::map({{"k", 2}}), Value(19000).to(Type::parse("Date")), object}) {
    say("value", value.type().name(), to_string(value), value.is_null(), value.items().size(), hex(value.bytes()));
  }
  say("object", object.names()[0], object.find("c")->string(), object.find("a.b")->get<double>(),
      Value(1) == Value(1.0));
  refused("narrowing", [] { Value(300).get<std::uint8_t>(); });
}

Block appenders() {
  BlockBuilder builder(
      Schema::parse("n UInt16, s Nullable(String), a Array(Int32), t Tuple(UInt8, String), "
                    "m Map(String, UInt8), e Enum8('a' = 1, 'b' = 2)"));
  Appender<std::uint16_t> numbers = builder.column<std::uint16_t>(0);
  numbers.append(1);
  numbers.extend(std::vector<std::uint16_t>{2});
  refused("append", [&] { numbers.append(70'000); });
  auto strings = builder.column<std::optional<std::string_view>>("s");
  strings.append("x");
  strings.append(std::nullopt);
  builder.column<List<std::int32_t>>("a").extend(std::vector<std::vector<int>>{{1, 2}, {}});
  builder.column<std::tuple<std::uint8_t, std::string_view>>("t").append({1, "one"});
  builder.column<Value>("t").append(Value::tuple({2, "two"}));
  builder.column<List<std::pair<std::string_view, std::uint8_t>>>("m").append(std::map<std::string, int>{{"k", 3}});
  builder.column("m").append_default();
  builder.column<std::string_view>("e").append("b");
  builder.column<std::int8_t>("e").append(1);
  say("appended", numbers.size(), builder.rows(), builder.schema().size());
  return builder.finish();
}

void column_builders() {
  BlockBuilder builder(Schema::parse("day Date, price Decimal(9, 2)"));
  builder.append_row({19000, 3});
  ColumnBuilder day = builder.column("day");
  day.append_text("2024-03-15");
  builder.column(1).append_text("1.50");
  day.append(Value(1));
  say("column builder", day.type().name(), day.size());
  refused("uneven", [&] { builder.finish(); });
  builder.drop_partial_row();
  BlockBuilder moved = std::move(builder);
  say("built", rows_of(moved.finish()));
}

void views(const Block& block) {
  const View<std::uint16_t> numbers(block.column(0));
  say("numbers", joined(numbers), joined(block.column("n").values<std::uint16_t>()), numbers[1], numbers.empty());
  for (const auto text : block.column("s").as<std::optional<std::string_view>>()) say("text", text.value_or("null"));
  for (const auto& list : block.column("a").as<List<std::int32_t>>()) say("list", list.size(), joined(list));
  for (const auto [id, name] : block.column("t").as<std::tuple<std::uint8_t, std::string_view>>()) say(name, +id);
  const auto maps = block.column("m").as<List<std::pair<std::string_view, std::uint8_t>>>();
  say("map", maps[0][0].first, to_string(block.column("e").as<Value>()[0]));
  List<std::uint16_t>::Iterator place = numbers.begin();
  say("first", *place++);
  say("end", ++place == numbers.end());
  refused("wrong view", [&] { block.column("s").as<double>(); });
}

void parts_of_columns() {
  const Block block =
      block_of("s Nullable(String), d LowCardinality(String), v Variant(String, UInt8), j JSON(a UInt8)",
               {{"ab", "x", "7", R"({"a":1})"}, {"c", "x", "text", R"({"a":2})"}});
  const Column& text = block.column(0);
  say("nullable", joined(text.null_map()), text.child(0).bytes(), joined(text.child(0).offsets()));
  const Indexes keys = block.column(1).indexes();
  say("dictionary", keys.size(), keys.width() > 0, to_string(block.column(1).child(0).at(keys[1])), Indexes().size(),
      keys.visit([](auto all) { return all[0] == all[1]; }));
  say("variant", block.column(2).children().size(), block.column(2).indexes()[0], joined(block.column(2).positions()));
  say("object", block.column(3).paths()[0]);
  say("rows", to_string(text.take(std::array<std::uint64_t, 3>{1, 1, 0}).at(2)), to_string(text.slice(1, 1).at(0)),
      Column().type().name(), Column::empty(text.type()).size());
}

void blocks() {
  const Block source = people();
  const Block block(source.schema(), {source.column(0), source.column("name")}, BlockInfo{true, 3, {1, 2}});
  say("block", rows_of(block.slice(1, 1)), Block().rows(), Block::empty(block.schema()).columns().size(),
      block.info() == BlockInfo{.is_overflows = true, .bucket = 3, .out_of_order_buckets = {1, 2}});
  say("matched", rows_of(match_columns(block, Schema::parse("name Nullable(String), id UInt64"))));
  refused("unmatched", [&] { match_columns(block, Schema::parse("id UInt64")); });
}

void errors() {
  const Error error(ErrorCode::server, "why", Location{"file", 1, 2, "column", 3, 4}, 60);
  const Location& at = error.location();
  say("error", error.reason(), error.server_code(), *error.offset(), at.source, *at.block, *at.line, at.column,
      *at.offset, *at.frame_offset,
      std::string_view(static_cast<const std::exception&>(error).what()).ends_with("why"));
  const Location outer{.source = "outer", .block = 5, .line = 6, .column = "c", .offset = 7, .frame_offset = 8};
  say("within", Error(ErrorCode::io, "why").within(outer).location().source);
  using enum ErrorCode;
  say("codes", numbers_of({invalid_argument, type_mismatch, corrupt, truncated, unsupported, limit_exceeded, io,
                           timeout, cancelled, server}));
}

void limits() {
  const Limits by_place{1, 2, 3, 4, 5, 6};
  say("limits", by_place.max_block_bytes, by_place.max_string_bytes, by_place.max_frame_bytes, by_place.max_type_bytes,
      by_place.max_line_bytes, by_place.max_depth);
  const Limits by_name{.max_block_bytes = 1 << 20,
                       .max_string_bytes = 2,
                       .max_frame_bytes = 1 << 20,
                       .max_type_bytes = 100,
                       .max_line_bytes = 100,
                       .max_depth = 2};
  refused("deep type", [&] { Type::parse("Array(Array(Array(UInt8)))", by_name); });
  refused("long string", [&] { open(trickle(Encoder().encode(people())), {.limits = by_name}).next(); });
}

void encoder_and_decoder() {
  std::string bytes;
  StringSink sink(bytes);
  Encoder().encode(people(), sink);
  say("native", hex(bytes), newest_revision >= 54493);
  bytes += "rest";
  Decoder decoder;
  say("before any bytes", decoder.next().has_value());
  say("room", decoder.room().size() <= Limits().max_block_bytes);
  decoder.feed(bytes);
  say("decoded", rows_of(*decoder.next()));
  for (const auto& [size, kinds] : decoder.extents()) say("extent", size, kinds == ColumnExtent{0, {}}.kinds);
  say("offset", decoder.offset());
  say("unread", decoder.take_unread());
  decoder.finish();
}

void native_options() {
  const EncodeOptions encode_by_place{
      54493, true, Compression::zstd, DynamicLayout::v2, false, "UTC", {{"id", Kinds{true, false, false}}}, true,
      false, 2};
  const DecodeOptions decode_by_place{54493, true, true, true, {"id"}, std::nullopt, Limits{}, 2};
  show("options by place", open(trickle(Encoder(encode_by_place).encode(people())), decode_by_place));

  Encoder encoder({.revision = 54493,
                   .binary_types = false,
                   .compression = std::nullopt,
                   .dynamic_layout = DynamicLayout::by_revision,
                   .json_as_string = false,
                   .timezone = "UTC",
                   .kinds = {{"name", {.sparse = false, .replicated = true, .detached = false}}},
                   .choose_sparse = false,
                   .buffers = false,
                   .threads = 1});
  const std::string bytes = encoder.encode(people());
  Decoder decoder({.revision = 54493,
                   .binary_types = false,
                   .compressed = false,
                   .from_client = false,
                   .columns = {"name"},
                   .buffers_schema = std::nullopt,
                   .limits = {},
                   .threads = 1});
  decoder.feed(bytes);
  say("options by name", hex(bytes), rows_of(*decoder.next()));
  say("replicated", decoder.extents()[1].kinds.replicated, decoder.extents()[1].bytes);
  show("buffers", open(trickle(Encoder({.buffers = true}).encode(people())), {.buffers_schema = people().schema()}));
}

void dynamic_layouts() {
  const Block block = block_of("j JSON", {{R"({"a":1})"}});
  for (const DynamicLayout layout : {DynamicLayout::v1, DynamicLayout::v2, DynamicLayout::flattened}) {
    show("layout", open(trickle(Encoder({.dynamic_layout = layout}).encode(block))));
  }
  say("json as string", hex(Encoder({.json_as_string = true}).encode(block)));
}

void compression_frames() {
  for (const Compression method : {Compression::none, Compression::lz4, Compression::zstd}) {
    Recording recording;
    RecordingSink sink(recording);
    FrameEncoder encoder(sink, method, 0, 2);
    encoder.write("hello");
    encoder.flush();
    FrameEncoder(sink, method).finish();
    FrameDecoder decoder(Limits{}, 100, 2);
    decoder.feed(recording.bytes);
    const auto [data, name, offset, wire_bytes] = decoder.next().value();
    say("frame", data, name, offset, wire_bytes == recording.bytes.size(), recording.flushed, recording.finished);
    say("after the frame", decoder.take_unread().size());
    decoder.finish();
  }
  FrameDecoder cut;
  cut.feed(std::string_view("abc"));
  const std::optional<Frame> frame = cut.next();
  refused(frame ? "a frame" : "a cut frame", [&] { cut.finish(); });
}

void files() {
  write_all(create("people.native", people().schema()), people());
  show("file", open("people.native"));
  show("file with empty options", open(std::string("people.native"), {}));
  write_all(create(std::filesystem::path("framed"), people().schema(), {.compression = Compression::lz4}), people());
  show("framed file", open(file_source("framed"), {.compressed = true}));
  for (const char* name : {"people.gz", "people.zst", "people.lz4"}) {
    write_all(create(file_sink(name, 2), people().schema(), {}), people());
    show(name, open(name));
  }
  file_sink("unfinished")->write("lost");
  say("unfinished", std::filesystem::exists("unfinished"), memory_source("bytes")->read());
  refused("missing file", [] { open("missing.native").next(); });
}

void damaged_files() {
  const std::string whole = Encoder().encode(people());
  const std::string cut = whole + whole.substr(0, whole.size() - 2);
  try {
    show("cut", open(trickle(cut)));
  } catch (const Error& error) {
    const Location& at = error.location();
    say("cut", number(error.code()), at.source, *at.block, at.column, *at.offset);
  }
  show("salvaged", salvage(memory_source(cut), {},
                           [](const Loss& loss) { say("loss", loss.begin, loss.end, number(loss.cause.code())); }));
}

void own_sources_and_sinks() {
  Reader reader(std::make_unique<PeopleSource>());
  Writer writer(reader.schema(), std::make_unique<PrintingSink>());
  while (const auto block = reader.next_including_empty()) writer.write(*block);
  refused("another schema", [&] { writer.write(block_of("x UInt8", {{"1"}})); });
  writer.write_totals(*reader.totals());
  writer.write_extremes(*reader.extremes());
  writer.finish();

  Recording recording;
  write_all(create(std::make_unique<RecordingSink>(recording), writer.schema()), people());
  say("own sink", recording.bytes.size(), recording.finished);
  show("least source", open(std::make_unique<EmptySource>()));
  show("least block source", Reader(std::make_unique<EmptyBlockSource>()));
  write_all(create(std::make_unique<DiscardingSink>(), writer.schema()), people());
  write_all(Writer(writer.schema(), std::make_unique<DiscardingBlockSink>()), people());
}

void format_names() {
  for (const Family family :
       {Family::native, Family::buffers, Family::tsv, Family::tsv_raw, Family::csv, Family::json_each_row,
        Family::json_compact_each_row, Family::json, Family::json_compact, Family::row_binary, Family::values,
        Family::raw_blob, Family::null, Family::pretty, Family::vertical}) {
    const Format format{family, Header::none};
    say(format.name(), number(family), format.content_type(), format.is_binary());
  }
  say("formats", Format::parse("csvwithnames") == Format{.family = Family::csv, .header = Header::names},
      Format{Family::tsv, Header::names_and_types}.name(), Format::find("Wrong").has_value(),
      Format::for_path("a.jsonl.gz")->name(), Format::all().size() >= 25);
  refused("unknown format", [] { Format::parse("Wrong"); });
  refused("spreadsheet", [] { Format::for_path("a.xlsx"); });
}

void text_input() {
  const Schema schema = Schema::parse("day Date, price Float64, n UInt8");
  const std::string text = "day;price;other;n\n01/02/2024;1,5;x;\n";
  const Format format = Format::parse("CSVWithNames");
  const auto ignore = [](const std::string& /*message*/) {};
  show("input by place", formats::open(trickle(text), {format,
                                                       schema,
                                                       {{"n", "7"}},
                                                       {"n", "day", "price"},
                                                       "UTC",
                                                       ';',
                                                       true,
                                                       true,
                                                       true,
                                                       ignore,
                                                       DecodeOptions{},
                                                       Limits{},
                                                       1}));
  show("input by name", formats::open(trickle(text), {.format = format,
                                                      .structure = schema,
                                                      .optional_columns = {{"n", "8"}},
                                                      .columns = {},
                                                      .timezone = "UTC",
                                                      .csv_delimiter = ';',
                                                      .decimal_comma = true,
                                                      .day_first = false,
                                                      .skip_unknown_columns = true,
                                                      .on_doubt = ignore,
                                                      .native = {},
                                                      .limits = {},
                                                      .threads = 1}));
  formats::InputOptions options;
  options.format = Format{Family::csv};
  options.on_doubt = [](const std::string& message) { say("doubt", !message.empty()); };
  show("inferred", formats::open(trickle("name,2023,2024\na,1,2\n"), options));
}

void text_files() {
  write_all(formats::create("people.jsonl", people().schema()), people());
  show("jsonl", formats::open("people.jsonl"));
  write_all(formats::create("people.unknown", people().schema(), {}), people());
  show("tsv by default", formats::open("people.unknown", {.format = Format{}}));
  show("native by default", formats::open(trickle(Encoder().encode(people())), {}));
}

void print_with(std::string_view label, const formats::OutputOptions& options) {
  std::string text;
  Writer writer = formats::create(std::make_unique<StringSink>(text), people().schema(), options);
  writer.write(people());
  writer.write_totals(people().slice(0, 1));
  writer.write_extremes(people());
  writer.finish();
  std::cout << label << ":\n" << text;
}

void text_output() {
  using formats::Part;
  using formats::Statistics;
  const auto on_part = [](Part part) { say("part", part == Part::data, part == Part::totals, part == Part::extremes); };
  const auto by_place = [] { return Statistics{1ms, 2, 3, 4, 5}; };
  const auto by_name = [] {
    return Statistics{
        .elapsed = 2s, .rows_read = 6, .bytes_read = 7, .rows_before_limit = 8, .rows_before_aggregation = 9};
  };
  print_with("output by place",
             {Format{Family::csv}, "UTC", ';', true, EncodeOptions{}, on_part, by_place, Limits{}, 2});
  print_with("output by name", {.format = Format{Family::json_compact},
                                .timezone = "UTC",
                                .csv_delimiter = ',',
                                .defuse_formulas = false,
                                .native = {},
                                .on_part = {},
                                .statistics = by_name,
                                .limits = {},
                                .threads = 1});
  print_with("json", {.format = Format{Family::json}, .statistics = by_place});
}

void arrow_arrays() {
  ArrowSchema schema;
  ArrowArray array;
  const Block block = block_of("d LowCardinality(String), t DateTime, n Nullable(UInt8)", {{"x", "0", "1"}});
  for (const ArrowExportOptions& options : {ArrowExportOptions{}, ArrowExportOptions{true, true, true, "UTC", nullptr},
                                            ArrowExportOptions{.lossless = false,
                                            .binary_strings = true,
                                            .dictionaries = false,
                                            .timezone = "Asia/Tokyo",
                                            .on_error = {}}}) {
    export_arrow(block.schema(), &schema, options);
    export_arrow(block, &array, options);
    say("arrow", schema.children[0]->format, schema.children[1]->format,
        schema.children[2]->flags & ARROW_FLAG_NULLABLE, array.length, import_arrow(schema).to_string(),
        rows_of(import_arrow(schema, array)));
    array.release(&array);
    schema.release(&schema);
  }
  export_arrow(block.schema(), &schema);
  export_arrow(block, &array);
  say("arrow with default options", import_arrow(schema, Limits{}).size(), import_arrow(schema, array, {}).rows());
  array.release(&array);
  schema.release(&schema);
}

void arrow_streams() {
  const Schema structure = Schema::parse("name String, id Int64");
  ArrowArrayStream stream;
  for (const ArrowImportOptions& options :
       {ArrowImportOptions{structure, true, 1, Limits{}},
        ArrowImportOptions{.structure = structure, .null_as_default = false, .block_rows = 2, .limits = {}}}) {
    export_arrow(Reader(std::make_unique<PeopleSource>()), &stream);
    say("arrow stream", rows_of(*import_arrow(&stream, options).next()));
  }
  const std::string whole = Encoder().encode(people());
  const auto on_error = [](const std::exception_ptr& error) {
    refused("on_error", [&] { std::rethrow_exception(error); });
  };
  export_arrow(open(trickle(whole + whole.substr(0, 5))), &stream, {.on_error = on_error});
  refused("failed stream", [&] { show("failed stream", import_arrow(&stream)); });
}

void events() {
  say("progress", Progress{1, 2, 3, 4, 5, 6, 7, 8, 9, 10} == Progress{.read_rows = 1,
                                                                      .read_bytes = 2,
                                                                      .written_rows = 3,
                                                                      .written_bytes = 4,
                                                                      .total_rows_to_read = 5,
                                                                      .total_bytes_to_read = 6,
                                                                      .elapsed_ns = 7,
                                                                      .result_rows = 8,
                                                                      .result_bytes = 9,
                                                                      .memory_usage = 10});
  say("log entry", LogEntry{"t", "h", "q", 1, LogPriority::debug, "s", "x"} == LogEntry{.event_time = "t",
                                                                                        .host_name = "h",
                                                                                        .query_id = "q",
                                                                                        .thread_id = 1,
                                                                                        .priority = LogPriority::debug,
                                                                                        .source = "s",
                                                                                        .text = "x"});
  say("profile event",
      ProfileEvent{"h", "t", 1, ProfileEvent::Kind::gauge, "n", 2} == ProfileEvent{.host_name = "h",
                                                                                   .current_time = "t",
                                                                                   .thread_id = 1,
                                                                                   .kind = ProfileEvent::Kind::gauge,
                                                                                   .name = "n",
                                                                                   .value = 2});
  const ServerException exception = ServerException::from_message("Code: 60. No table\n");
  say("exception", exception == ServerException{.code = 60, .message = "Code: 60. No table"},
      exception.to_error().server_code());
  using enum LogPriority;
  for (const LogPriority priority :
       {unknown, fatal, critical, error, warning, notice, information, debug, trace, test}) {
    say("priority", number(priority), to_string(priority));
  }
}

std::string packets_in(Framing framing) {
  std::string text;
  StringSink sink(text);
  PacketEncoder encoder(sink, framing);
  encoder.write(Payload{Payload::Kind::data, "1\n"});
  encoder.write_piece({.kind = Payload::Kind::totals, .bytes = "2"});
  encoder.write(Payload{.kind = Payload::Kind::totals, .bytes = "\n"});
  encoder.write(Payload{.kind = Payload::Kind::extremes, .bytes = "3\n"});
  encoder.write(Progress{.read_rows = 1});
  encoder.write(LogEntry{.priority = LogPriority::trace, .text = "a line"});
  encoder.write(ProfileEvents{{.kind = ProfileEvent::Kind::increment, .name = "Query", .value = 1}});
  encoder.finish({.result_rows = 1});
  return text;
}

void packets() {
  for (const Framing framing :
       {Framing::event_stream, Framing::json_each_packet_base64, Framing::json_each_packet_string}) {
    say(to_string(framing), content_type(framing), parse_framing(to_string(framing)) == framing,
        framing_of_content_type(content_type(framing)) == framing);
    const std::string text = packets_in(framing);
    std::cout << text;
    PacketDecoder decoder = PacketDecoder::for_content_type(content_type(framing), Limits{});
    decoder.feed(text);
    std::vector<std::size_t> alternatives;
    while (const std::optional<Packet> packet = decoder.next()) alternatives.push_back(packet->index());
    say("packets", joined(alternatives), decoder.finish() == Ending::confirmed);
  }
  say("no framing", hex(packets_in(Framing::none)));
}

void failed_packets() {
  std::string text;
  StringSink sink(text);
  PacketEncoder(sink, Framing::event_stream).fail(ServerException{60, "Code: 60. No table"});
  PacketDecoder decoder(Framing::event_stream, Limits{});
  decoder.feed(text);
  say("exception packet", std::get<ServerException>(*decoder.next()).code);
  say("after it", decoder.next().has_value());
  refused("failed packets", [&] { decoder.finish(); });
}

void unframed_sources() {
  const auto drain = [](UnframedSource source) {
    std::string text;
    for (std::string_view piece; !(piece = source.read()).empty();) text += piece;
    say("unframed", source.name(), hex(text), source.ending() == Ending::unconfirmed);
  };
  const Framing framing = Framing::event_stream;
  int seen = 0;
  const auto count = [&](const Packet& /*packet*/) { ++seen; };
  drain({*trickle(packets_in(framing)), framing});
  drain({*trickle(packets_in(framing)), framing, UnframedSource::Options{true, count, Limits{}}});
  drain({*trickle(packets_in(framing)), framing, {.data_only = false, .on_packet = count, .limits = {}}});
  say("packets seen", seen);
}

void print_options(std::string_view label, const ClientOptions& options) {
  say(label, options.transport == Transport::http, options.endpoints.size(), options.endpoints[0].host,
      options.endpoints[0].port, options.user, options.password.value_or("unset"), options.database,
      options.settings.size(), options.tls, options.verify_tls, options.ca_file, options.connect_timeout.count(),
      options.read_timeout.count(), options.idle_timeout.count(), number(options.compression), options.chunked,
      options.framing, options.max_connections, options.session, options.limits.max_depth);
}

// None of these connects.
void client_options() {
  print_options("default options", {});
  print_options("client by place", {Transport::http,
                                    {Endpoint{"a", 1}},
                                    "me",
                                    "secret",
                                    "db",
                                    Settings{{"k", "v"}},
                                    true,
                                    false,
                                    "ca.pem",
                                    1s,
                                    2s,
                                    3s,
                                    Compression::zstd,
                                    true,
                                    false,
                                    4,
                                    true,
                                    Limits{}});
  print_options("client by name", {.transport = Transport::tcp,
                                   .endpoints = {{.host = "b", .port = 2}},
                                   .user = "me",
                                   .password = "secret",
                                   .database = "db",
                                   .settings = {},
                                   .tls = true,
                                   .verify_tls = false,
                                   .ca_file = "ca.pem",
                                   .connect_timeout = 1s,
                                   .read_timeout = 2s,
                                   .idle_timeout = 3s,
                                   .compression = Compression::none,
                                   .chunked = true,
                                   .framing = false,
                                   .max_connections = 4,
                                   .session = true,
                                   .limits = {}});
  ClientOptions options = ClientOptions::from_url(
      "https://me:secret@a:1,b/db?verify_tls=0&ca_file=ca.pem&connect_timeout=1&read_timeout=2&idle_timeout=3"
      "&compression=zstd&chunked=1&framing=0&max_connections=4&session=1&max_threads=1");
  options.set("max_connections", "5");
  print_options("client by url", options);
}

void print_server(const ServerInfo& server) {
  say("server", server.endpoint.port != 0, server.version.empty(), server.display_name.empty(), server.timezone.empty(),
      server.revision != 0, server.framing);
}

void information_by_place() {
  const ServerInfo server{{"a", 1}, "26.9", "name", "UTC", 54492, true};
  const QueryInfo query{server, "id", "CSV", "UTC", Progress{}, 1, 2};
  const TableInfo table{people().schema(), {{"id", "1"}}, "UTC"};
  print_server(query.server);
  say("information", query.query_id, query.format, *query.rows_before_limit, *query.rows_before_aggregation,
      table.with_default.at("id"), table.timezone,
      Login{.user = "me", .password = "secret", .database = "db"}.database);
}

void queries(const Client& client) {
  print_server(client.server());
  show("empty options", client.query("SELECT 1 AS n", {}));
  Result result = client.query("SELECT number % 2 AS k, count() AS n FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k",
                               {.settings = {{"extremes", "1"}, {"session_timezone", "Asia/Tokyo"}}});
  while (const auto block = result.next()) say("groups", rows_of(*block));
  say("totals and extremes", rows_of(*result.totals()), rows_of(*result.extremes()));
  say("query", result.info().timezone, result.info().progress.read_rows, result.info().query_id.empty());
  const QueryInfo info = client.execute("SELECT number FROM numbers(5) ORDER BY -number LIMIT 1 FORMAT CSV");
  say("executed", info.format, info.rows_before_limit.value_or(0), info.rows_before_aggregation.has_value());
  refused("unknown table", [&] { client.query("SELECT * FROM missing").next(); });
}

void query_options(const Client& client) {
  std::set<std::string> calls;
  const auto on_start = [&](const QueryInfo& info) { calls.insert("start " + info.query_id); };
  const auto on_progress = [&](const Progress& /*progress*/) { calls.insert("progress"); };
  const auto on_log = [&](const LogEntry& /*entry*/) { calls.insert("log"); };
  const auto on_events = [&](const ProfileEvents& /*events*/) { calls.insert("profile events"); };
  const auto on_wait = [&] { calls.insert("wait"); };
  const Settings settings{{"send_logs_level", "trace"}};
  const char* sql = "SELECT {s:String} AS s, currentDatabase() AS db, sleep(0.2) AS z";
  show("query by place", client.query(sql, {{{"s", "a\\x41"}},
                                            true,
                                            settings,
                                            "by_place",
                                            Login{"default", "", "system"},
                                            {},
                                            on_start,
                                            on_progress,
                                            on_log,
                                            on_events,
                                            on_wait,
                                            std::stop_token()}));
  show("query by name", client.query(sql, {.params = {{"s", "a\\x41"}},
                                           .escaped_params = false,
                                           .settings = settings,
                                           .query_id = "by_name",
                                           .login = std::nullopt,
                                           .external_tables = {},
                                           .on_start = on_start,
                                           .on_progress = on_progress,
                                           .on_log = on_log,
                                           .on_profile_events = on_events,
                                           .on_wait = on_wait,
                                           .stop = {}}));
  for (const std::string& call : calls) say("called", call);
}

void cancelling(const Client& client) {
  const std::stop_source stop;
  Result result = client.query("SELECT * FROM system.numbers", {.stop = stop.get_token()});
  stop.request_stop();
  refused("cancelled", [&] {
    while (result.next()) {
    }
  });
}

void inserts(const Client& client) {
  client.execute("CREATE OR REPLACE TABLE release_cpp (id UInt32, name String, n UInt8 DEFAULT 7) ENGINE = Memory");
  const TableInfo table = client.describe("release_cpp", {});
  say("table", table.schema.to_string(), table.with_default.at("n"), table.timezone.empty());
  Insert insert = client.insert("default.release_cpp", {"id", "name"}, {.query_id = "an_insert"});
  insert.write(people());
  insert.finish();
  say("inserted", insert.info().query_id);
  write_all(client.insert("release_cpp"), block_of(table.schema.to_string(), {{"3", "Cy", "1"}}));
  write_all(client.insert("release_cpp", {}), block_of(table.schema.to_string(), {{"4", "Di", "2"}}));
  write_all(client.insert("release_cpp", {"id"}), block_of("id UInt32", {{"5"}}));
  show("run", std::get<Result>(client.run("SELECT * FROM release_cpp ORDER BY id")));
  client.execute("DROP TABLE release_cpp");
}

void session_over_tcp(const std::string& url) {
  ClientOptions options = ClientOptions::from_url(url);
  options.session = true;
  options.chunked = true;
  options.compression = Compression::zstd;
  const Client client(options);
  client.execute("CREATE TEMPORARY TABLE kept (id UInt32, name String)");
  write_all(std::get<Insert>(client.run("INSERT INTO kept VALUES", {})), people());
  show("session", client.query("SELECT * FROM kept WHERE id IN (SELECT id FROM given)",
                               {.external_tables = {{"given", {people().slice(1, 1)}}}}));
}

void without_a_server() {
  types();
  type_kinds_and_layouts();
  schemas();
  scalars();
  values();
  views(appenders());
  column_builders();
  parts_of_columns();
  blocks();
  errors();
  limits();
  encoder_and_decoder();
  native_options();
  dynamic_layouts();
  compression_frames();
  files();
  damaged_files();
  own_sources_and_sinks();
  format_names();
  text_input();
  text_files();
  text_output();
  arrow_arrays();
  arrow_streams();
  events();
  packets();
  failed_packets();
  unframed_sources();
  client_options();
  information_by_place();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  without_a_server();
  for (const char* url : {argv[1], argv[2]}) {
    const Client client(url);
    queries(client);
    query_options(client);
    cancelling(client);
    inserts(client);
  }
  session_over_tcp(argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
