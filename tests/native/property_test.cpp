// Random blocks in random encodings. Each seed gives the same case on every machine. With --gtest_shuffle, the seeds
// follow --gtest_random_seed, so --gtest_repeat makes a longer search.

#include <colwire/value.hpp>

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "columns/row_form.hpp"
#include "native/blocks.hpp"
#include "native/families.hpp"
#include "native/kinds.hpp"
#include "types/binary_type.hpp"
#include "types/make_type.hpp"

namespace colwire::test {
namespace {

/// Two or three blocks of one schema, and one way to put them on the wire.
class RandomStream {
 public:
  explicit RandomStream(std::uint64_t seed) : random_(seed) {
    writing.revision = pick<std::uint64_t>({0, 0, 54336, 54404, 54454, 54465, 54473, 54482, 54488, 54492, 54493});
    writing.binary_types = one_in(3);
    if (one_in(4)) writing.compression = pick({Compression::none, Compression::lz4, Compression::zstd});
    writing.dynamic_layout =
        pick({DynamicLayout::by_revision, DynamicLayout::v1, DynamicLayout::v2, DynamicLayout::flattened});
    writing.json_as_string = one_in(6);
    writing.choose_sparse = one_in(3);
    writing.buffers = one_in(8);

    std::vector<Field> fields;
    for (const char* name : {"a", "b", "c"}) fields.push_back({name, type(3)});
    const Schema schema(fields);
    for (const Field& field : schema) choose_kinds(field.name, field.type, true);
    for (std::size_t left = 2 + below(2); left > 0; --left) blocks.push_back(block(schema));

    reading = {.revision = writing.revision,
               .binary_types = writing.binary_types,
               .compressed = writing.compression.has_value(),
               .buffers_schema = writing.buffers ? std::optional(schema) : std::nullopt};
  }

  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string encode(const std::vector<Block>& some) const {
    Encoder encoder(writing);
    std::string bytes;
    for (const Block& one : some) bytes += encoder.encode(one);
    return bytes;
  }

  EncodeOptions writing;
  DecodeOptions reading;
  std::vector<Block> blocks;

 private:
  std::string leaf_name() {
    if (one_in(3)) return "String";
    // clang-format off
    return pick({"UInt8", "UInt16", "UInt32", "UInt64", "UInt128", "UInt256", "Int8", "Int16", "Int32", "Int64",
                 "Int128", "Int256", "BFloat16", "Float32", "Float64", "Bool", "Date", "Date32", "DateTime('UTC')",
                 "DateTime64(3)", "Time", "Time64(6)", "IntervalDay", "UUID", "IPv4", "IPv6", "Decimal(9, 2)",
                 "Decimal(50, 7)", "Enum8('a' = 0, 'b' = 5)", "Enum16('x' = -300)", "FixedString(3)", "Tuple()",
                 "Nullable(Nothing)", "Point", "Ring", "MultiPoint", "Geometry", "QBit(Float32, 3)",
                 "QBit(Int8, 16, 8)", "QBit(BFloat16, 9)", "QBit(Float64, 8)", "SimpleAggregateFunction(sum, UInt64)",
                 "AggregateFunction(count)"});
    // clang-format on
  }

  std::string type_name(unsigned depth) {
    if (depth == 0) return leaf_name();
    const std::string a = type(depth - 1).name();
    const std::string b = type(below(depth)).name();
    const std::string leaf = leaf_name();
    const std::string few = std::to_string(below(3));
    const std::string typed = writing.json_as_string ? "Int64" : a;
    return pick<std::string>(
        {leaf, "Nullable(" + leaf + ")", "Nullable(" + a + ")", "LowCardinality(" + leaf + ")",
         "LowCardinality(Nullable(" + leaf + "))", "Array(" + a + ")", "Tuple(" + a + ", " + b + ")",
         "Tuple(x " + a + ", `y z` " + b + ")", "Map(" + leaf + ", " + a + ")", "Nested(x " + a + ", y " + b + ")",
         "Variant(" + a + ", " + b + ", " + leaf + ")", "Dynamic", "Dynamic(max_types=" + few + ")", "JSON",
         "JSON(max_dynamic_types=1, max_dynamic_paths=" + few + ", t " + typed + ")"});
  }

  Type type(unsigned depth) {
    const std::string name = type_name(depth);
    try {
      Type parsed = Type::parse(name);
      if (parsed.kind() == TypeKind::nullable) Builder(parsed).append_default();
      return parsed;
    } catch (const Error&) {
      return type(depth);  // Not every nesting is legal, and no NULL can be built around an aggregate state.
    }
  }

  void choose_kinds(const std::string& path, const Type& of, bool is_top) {
    if (writing.revision < 54488 || writing.buffers) return;
    writing.kinds[path] = {native::can_be_sparse(of) && one_in(2), one_in(3), is_top && one_in(4)};
    for (std::size_t i = 0; of.kind() == TypeKind::tuple && i < of.children().size(); ++i) {
      choose_kinds(path + '.' + native::element_name(of, i), of.child(i), false);
    }
  }

  std::string noise(std::size_t size) {
    std::string bytes(size, '\0');
    if (one_in(2)) std::ranges::generate(bytes, [this] { return static_cast<char>(random_()); });
    return bytes;
  }

  // Values are made in row form, which shares no code with the columnar layouts.

  std::string dynamic_value(unsigned depth) {
    const Type held = type(depth);
    if (!types::fits_in_variant(held)) return hex("00");
    Buffer encoding;
    write_binary_type(held, encoding);
    return std::string(encoding.view()) + value(held, depth == 0 ? 0 : depth - 1);
  }

  std::string json_value(const Type& of, unsigned depth) {
    Lines members;
    for (const char* path : {"k", "m.n", "m.o", "z"}) {
      if (one_in(2)) continue;
      // Text keeps only the types that are inferred from it.
      const std::string plain = one_in(2) ? hex("15") + str("text") : hex("0a") + u64s({below(9)});
      members.push_back(str(path) + (writing.json_as_string ? plain : dynamic_value(depth)));
    }
    for (const Type& typed : of.children()) members.push_back(str("t") + value(typed, depth));
    return std::accumulate(members.begin(), members.end(), varuint(members.size()));
  }

  /// `depth` bounds the types inside a Dynamic.
  std::string value(const Type& of, unsigned depth) {
    std::string bytes;
    switch (of.kind()) {
      case TypeKind::boolean: return hex(one_in(2) ? "00" : "01");
      case TypeKind::enum8:
      case TypeKind::enum16:
        return u64s({static_cast<std::uint64_t>(of.enum_items()[below(of.enum_items().size())].value)})
            .substr(0, of.width());
      case TypeKind::string: return str(noise(pick({0, 0, 0, 1, 1, 5, 5, 33, 130})));
      case TypeKind::aggregate_function: return varuint(below(300));
      case TypeKind::low_cardinality: return value(of.child(0), depth);
      case TypeKind::nullable:
        return of.child(0).kind() == TypeKind::nothing || one_in(2) ? hex("01") : hex("00") + value(of.child(0), depth);
      case TypeKind::array:
      case TypeKind::map:
      case TypeKind::qbit: {
        const std::size_t count = of.kind() == TypeKind::qbit ? of.dimension() : below(3);
        for (std::size_t i = 0; i < count; ++i) bytes += value(of.child(0), depth);
        return varuint(count) + bytes;
      }
      case TypeKind::tuple:
        for (const Type& element : of.children()) bytes += value(element, depth);
        return bytes;
      case TypeKind::variant: {
        const std::size_t index = below(of.children().size() + 1);
        return index == of.children().size() ? hex("ff") : varuint(index) + value(of.child(index), depth);
      }
      case TypeKind::dynamic: return dynamic_value(depth);
      case TypeKind::json: return json_value(of, depth);
      default: return noise(of.width());
    }
  }

  Block block(const Schema& schema) {
    const std::size_t rows = pick({0, 1, 3, 6});
    std::vector<Column> columns;
    for (const Field& field : schema) {
      Builder builder(field.type);
      RowFormReader reader({});
      std::string bytes;
      for (std::size_t row = 0; row < rows; ++row) {
        if (row == 0 || !one_in(4)) bytes = value(field.type, 1);
        Cursor in(bytes);
        reader.read(in, builder);
      }
      columns.push_back(builder.finish());
    }
    return {schema, columns};
  }

  std::mt19937_64 random_;
};

/// The structure, and the kind and bytes of each leaf. Type names would differ between revisions.
std::string anatomy_of(const Value& value) {
  std::string parts = std::to_string(static_cast<int>(value.type().kind())) + str(value.bytes());
  for (const std::string& name : value.names()) parts += str(name);
  for (const Value& item : value.items()) parts += str(anatomy_of(item));
  return parts;
}

Lines contents_of(const std::vector<Block>& blocks) {
  Lines lines;
  for (const Block& block : blocks) {
    for (const Column& column : block.columns()) {
      lines.push_back(std::to_string(column.size()));
      for (std::size_t row = 0; row < column.size(); ++row) lines.push_back(anatomy_of(column.at(row)));
      std::ranges::move(texts_of(column), std::back_inserter(lines));
    }
  }
  return lines;
}

template <typename Check>
void for_random_streams(std::uint64_t count, Check check) {
  const std::uint64_t round = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  for (std::uint64_t seed = round * count; seed < (round + 1) * count && !testing::Test::HasFailure(); ++seed) {
    RandomStream stream(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + stream.blocks[0].schema().to_string());
    EXPECT_NO_THROW(check(stream));
  }
}

TEST(Properties, ValuesSurviveInAnyChunkingAndAreRewrittenToTheSameBytes) {
  for_random_streams(80, [](RandomStream& stream) {
    const std::string bytes = stream.encode(stream.blocks);
    const Lines contents = contents_of(stream.blocks);
    for (const std::size_t size : {bytes.size(), std::size_t{1}, 2 + stream.below(90)}) {
      const std::vector<Block> blocks = decode(chunks_of(bytes, size), stream.reading);
      ASSERT_EQ(contents_of(blocks), contents) << "in chunks of " << size;
      ASSERT_EQ(stream.encode(blocks), bytes) << "in chunks of " << size;
    }
  });
}

TEST(Properties, ValuesSurviveFromOneLayoutToTheNext) {
  for_random_streams(40, [](RandomStream& stream) {
    const Lines contents = contents_of(stream.blocks);
    for (int step = 0; step < 3; ++step) {
      stream.blocks = decode({stream.encode(stream.blocks)}, stream.reading);
      ASSERT_EQ(contents_of(stream.blocks), contents) << "at step " << step;
      stream.writing.dynamic_layout = stream.pick({DynamicLayout::v1, DynamicLayout::v2, DynamicLayout::flattened});
      stream.writing.binary_types = stream.reading.binary_types = stream.one_in(2);
      stream.writing.json_as_string = false;
    }
  });
}

TEST(Properties, SelectedColumnsAreThoseOfTheFullDecode) {
  for_random_streams(60, [](RandomStream& stream) {
    const std::string bytes = stream.encode(stream.blocks);
    stream.reading.columns = stream.pick<Lines>({{"c"}, {"b"}, {"c", "a"}, {"a", "a"}});
    Lines wanted;
    for (const Block& block : stream.blocks) {
      for (const std::string& name : stream.reading.columns) {
        const Column& column = block.column(name);
        std::ranges::move(contents_of({Block(Schema({{name, column.type()}}), {column})}), std::back_inserter(wanted));
      }
    }
    for (const std::size_t size : {bytes.size(), 1 + stream.below(9)}) {
      ASSERT_EQ(contents_of(decode(chunks_of(bytes, size), stream.reading)), wanted);
    }
  });
}

TEST(Properties, ASliceHasTheRowsThatTakingThemGives) {
  for_random_streams(80, [](RandomStream& stream) {
    const Block block = decode({stream.encode(stream.blocks)}, stream.reading).front();
    const std::size_t first = stream.below(block.rows() + 1);
    std::vector<std::uint64_t> rows(stream.below(block.rows() - first + 1));
    std::iota(rows.begin(), rows.end(), first);
    std::vector<Column> columns;
    for (const Column& column : block.columns()) columns.push_back(column.take(rows));
    const Block taken(block.schema(), columns, block.info());
    const Block sliced = block.slice(first, rows.size());
    ASSERT_EQ(contents_of({sliced}), contents_of({taken}));
    ASSERT_EQ(stream.encode({sliced}), stream.encode({taken}));
  });
}

TEST(Properties, EveryCutInsideABlockIsAnError) {
  for_random_streams(10, [](RandomStream& stream) {
    const Block& block = stream.blocks[0];  // The work grows with the square of its size.
    const std::string bytes = stream.encode({block.slice(0, std::min<std::size_t>(block.rows(), 1))});
    if (stream.one_in(3)) stream.reading.columns = {"b"};
    for (std::size_t size = 1; size < bytes.size(); ++size) {
      const Error error = decode_error({bytes.substr(0, size)}, stream.reading);
      ASSERT_EQ(error.code(), ErrorCode::truncated) << error.what();
      ASSERT_EQ(error.location().block, 1U);
    }
  });
}

std::string damaged(std::string bytes, RandomStream& random) {
  do {
    const std::size_t at = random.below(bytes.size());
    const auto byte = static_cast<char>(random.pick<std::size_t>({0, 1, 2, 3, 0x7f, 0xff, random.below(256)}));
    switch (random.below(8)) {
      case 0: bytes.insert(at, 1, byte); break;
      case 1: bytes.erase(at, 1); break;
      case 2: bytes.replace(at, 8, bytes.substr(random.below(bytes.size()), 8)); break;
      case 3: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random.below(8)); break;
      default: bytes[at] = byte;
    }
  } while (random.one_in(3) && bytes.size() > 1);
  return bytes;
}

/// What was accepted must mean the same after it is written again, in any layout.
void expect_sound(const Block& block, DynamicLayout layout) {
  Lines texts;
  try {
    for (const Column& column : block.columns()) std::ranges::move(texts_of(column), std::back_inserter(texts));
  } catch (const Error&) {
    Encoder({.dynamic_layout = layout}).encode(block);  // An undeclared Enum value or an unknown zone has no text.
    return;
  }
  const std::string bytes = Encoder({.revision = 54492, .dynamic_layout = layout}).encode(block);
  Lines again;
  const Block read = decode({bytes}, {.revision = 54492}).at(0);
  for (const Column& column : read.columns()) std::ranges::move(texts_of(column), std::back_inserter(again));
  EXPECT_EQ(again, texts);
}

TEST(Properties, DamageGivesAnErrorOrASoundBlock) {
  std::size_t refused = 0;
  std::size_t accepted = 0;
  for_random_streams(50, [&](RandomStream& stream) {
    stream.writing.compression.reset();  // A checksum would catch it all.
    stream.reading.compressed = false;
    stream.reading.limits.max_block_bytes = 4 << 20;
    const std::string bytes = stream.encode({stream.blocks[0]});
    for (int attempt = 0; attempt < 20; ++attempt) {
      std::vector<Block> blocks;
      try {
        stream.reading.columns = stream.one_in(8) ? Lines{"c"} : Lines();
        decode_into(blocks, chunks_of(damaged(bytes, stream), stream.pick({7, 1 << 20})), stream.reading);
        ++accepted;
      } catch (const Error& error) {
        ++refused;
        EXPECT_TRUE(error.code() == ErrorCode::invalid_argument || (error.location().block && error.offset()));
      }
      for (const Block& block : blocks) expect_sound(block, stream.pick({DynamicLayout::v2, DynamicLayout::flattened}));
    }
  });
  EXPECT_GT(accepted, 50U);
  EXPECT_GT(refused, 50U);
}

}  // namespace
}  // namespace colwire::test
