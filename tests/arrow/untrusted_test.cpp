// Arrays that break Arrow's specification, in ways that the C interface shows.

#include <colwire/arrow.hpp>
#include <colwire/view.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>

#include "arrow/node.hpp"
#include "support/bytes.hpp"

namespace colwire {
namespace {

using arrow::Node;
using test::error_from;
using test::mentions;

template <typename T>
std::shared_ptr<const void> buffer_of(std::initializer_list<T> values) {
  const auto kept = std::make_shared<const std::vector<T>>(values);
  return {kept, kept->data()};
}

std::shared_ptr<const void> int32s(std::initializer_list<std::int32_t> values) { return buffer_of(values); }
std::shared_ptr<const void> int8s(std::initializer_list<std::int8_t> values) { return buffer_of(values); }

Node numbers(std::initializer_list<std::int32_t> values) {
  return {.format = "i", .rows = values.size(), .buffers = {nullptr, int32s(values)}};
}

Node with_null_first(Node node) {
  node.nulls = 1;
  node.buffers[0] = int8s({~1});
  return node;
}

Node strings(std::initializer_list<std::int32_t> offsets) {
  return {.format = "u", .rows = offsets.size() - 1, .buffers = {nullptr, int32s(offsets), int8s({'a', 'b'})}};
}

/// One view, into a buffer of 16 bytes that are all 1.
Node view(std::int32_t length, std::int32_t number, std::int32_t start, std::int32_t prefix = 0x01010101) {
  const auto bytes = int32s({0x01010101, 0x01010101, 0x01010101, 0x01010101});
  return {.format = "vz",
          .rows = 1,
          .buffers = {nullptr, int32s({length, prefix, number, start}), bytes, buffer_of<std::int64_t>({16})}};
}

template <typename Key>
Node keyed(const std::string& format, Key key) {
  return {.format = format,
          .rows = 1,
          .nullable = true,
          .buffers = {nullptr, buffer_of({key})},
          .dictionary = {numbers({7, 8})}};
}

Node runs(std::size_t rows, Node ends) {
  return {.format = "+r", .rows = rows, .children = {std::move(ends), numbers({7, 8})}};
}

Node dense(const std::string& format, std::int8_t id, std::int32_t offset) {
  return {.format = format,
          .rows = 1,
          .buffers = {int8s({id}), int32s({offset})},
          .children = {numbers({7}), strings({0, 1})}};
}

Node parent(const std::string& format, std::size_t rows, std::vector<std::shared_ptr<const void>> buffers,
            std::vector<Node> children) {
  return {.format = format, .rows = rows, .buffers = std::move(buffers), .children = std::move(children)};
}

/// A table whose only column is `column`.
struct Batch {
  explicit Batch(Node column) {
    column.name = "c";
    const Node table = parent("+s", column.rows, {nullptr}, {column});
    fill(table, &schema);
    fill(table, &array);
  }

  Block import(const ArrowImportOptions& options = {}) const { return import_arrow(schema, array, options); }

  arrow::Owned<ArrowSchema> schema;
  arrow::Owned<ArrowArray> array;
};

TEST(UntrustedArrow, EachFaultIsRefusedWithItsCause) {
  const Node entries = parent("+s", 1, {nullptr}, {numbers({1}), numbers({2})});
  const std::vector<std::pair<Node, std::string_view>> faults{
      {strings({0, 2, 1}), "buffer of 1 bytes has no string of 2"},
      {strings({-1, 2}), "offsets that rise"},
      {with_null_first(strings({0, 0, 900, 2})), "buffer of 2 bytes has no string of 900"},
      {{.format = "u", .rows = 1, .buffers = {nullptr, int32s({0, 1}), nullptr}}, "buffer of 0 bytes"},
      {view(-1, 0, 0), "length of an Arrow string"},
      {view(13, 1, 0), "names buffer 1, but its array has 1"},
      {view(13, -1, 0), "names buffer -1"},
      {view(13, 0, 4), "no string of 13 from byte 4"},
      {view(13, 0, -1), "from byte -1"},
      {view(13, 0, 0, 0), "starts with"},
      {keyed<std::int8_t>("c", 2), "dictionary of 2 values, found 2"},
      {keyed<std::int8_t>("c", -1), "found -1"},
      {keyed<std::uint64_t>("L", UINT64_MAX), "found 18446744073709551615"},
      {keyed<float>("f", 1), "integers for the keys"},
      {runs(2, numbers({2, 1})), "found 1 after 2"},
      {runs(2, numbers({0, 2})), "found 0 after 0"},
      {runs(3, numbers({1, 2})), "runs of 3 rows, found 2"},
      {runs(3, numbers({1, 2, 3})), "array of 2 rows has no"},
      {runs(2, with_null_first(numbers({1, 2}))), "run is null"},
      {runs(1, strings({0, 1})), "integers for the ends"},
      {dense("+ud:3,4", 0, 0), "has no id 0"},
      {dense("+ud:3,4", -3, 0), "has no id -3"},
      {dense("+ud:3,4", 3, 1), "array of 1 rows has no"},
      {dense("+ud:3,4", 3, -1), "array of 1 rows has no"},
      {dense("+ud:3,3", 3, 0), "format of an Arrow type"},
      {dense("+ud:3,128", 3, 0), "format of an Arrow type"},
      {dense("+ud:3", 3, 0), "expected 1 children"},
      {parent("+us:0", 2, {int8s({0, 0})}, {numbers({7})}), "too short"},
      {parent("+s", 2, {nullptr}, {numbers({7})}), "too short"},
      {parent("+w:2", 1, {nullptr}, {numbers({7})}), "too short"},
      {parent("+w:x", 1, {nullptr}, {numbers({7})}), "format of an Arrow type"},
      {parent("+l", 1, {nullptr, int32s({0, 2})}, {numbers({7})}), "has no 2 rows"},
      {parent("+l", 1, {nullptr, int32s({0, 0})}, {}), "expected 1 children"},
      {parent("+vl", 1, {nullptr, int32s({1}), int32s({-1})}, {numbers({7})}), "array of 1 rows has no"},
      {parent("+vl", 1, {nullptr, int32s({0}), nullptr}, {numbers({7})}), "lacks its buffer 2"},
      {parent("+m", 1, {nullptr, int32s({0, 1})}, {numbers({7})}), "a key and a value"},
      {parent("+m", 1, {nullptr, int32s({0, 1})}, {with_null_first(entries)}), "map is null"},
      {{.format = "i", .rows = 1, .buffers = {nullptr}}, "expected 2 buffers"},
      {{.format = "i", .rows = 1, .buffers = {nullptr, nullptr}}, "lacks its buffer 1"},
      {{.format = "i", .rows = 1, .nulls = 1, .buffers = {nullptr, int32s({7})}}, "lacks its buffer 0"},
      {{.format = "n", .metadata = "\xff\xff\xff\xff"}, "size in the metadata"},
  };
  for (const auto& [column, cause] : faults) {
    const Error error = error_from([batch = std::make_shared<Batch>(column)] { batch->import(); });
    EXPECT_TRUE(mentions(error, cause)) << error.what();
    EXPECT_EQ(error.code(), ErrorCode::corrupt) << error.what();
    EXPECT_EQ(error.location().column, "c") << error.what();
  }
}

TEST(UntrustedArrow, TheNeighboursOfThoseFaultsAreRead) {
  EXPECT_EQ(Batch(view(13, 0, 3)).import().column(0).bytes(), std::string(13, '\1'));
  EXPECT_EQ(Batch(keyed<std::int8_t>("c", 1)).import().column(0).as<std::optional<int>>()[0], 8);
  EXPECT_EQ(Batch(with_null_first(keyed<std::int8_t>("c", 99))).import().column(0).null_map()[0], 1);
  EXPECT_EQ(Batch(runs(3, numbers({1, 3}))).import().column(0).values<std::int32_t>()[2], 8);
  EXPECT_EQ(Batch(dense("+ud:3,4", 4, 0)).import().column(0).child(1).bytes(), "a");
}

TEST(UntrustedArrow, AFormatIsReadToItsEnd) {
  for (const char* format : {"", "ix", "d:5,2,7", "tsu", "vx", "+x", "tiD"}) {
    const Batch batch({.format = format, .rows = 1, .buffers = {nullptr, int8s({0})}});
    EXPECT_EQ(error_from([&] { batch.import(); }).code(), ErrorCode::unsupported) << format;
  }
}

TEST(UntrustedArrow, CountsCannotBeNegative) {
  for (std::int64_t ArrowArray::*count : {&ArrowArray::length, &ArrowArray::offset, &ArrowArray::null_count}) {
    Batch batch(numbers({7}));
    batch.array.*count = -2;
    EXPECT_EQ(error_from([&] { batch.import(); }).code(), ErrorCode::corrupt);
  }
}

TEST(UntrustedArrow, TheLimitsHold) {
  const auto refusal = [](const Node& column, const Limits& limits) {
    return error_from([&] { Batch(column).import({.limits = limits}); });
  };
  const Node nulls{.format = "n", .rows = std::size_t{1} << 40};
  EXPECT_TRUE(mentions(refusal(nulls, {}), "max_block_bytes"));
  EXPECT_TRUE(
      mentions(refusal(runs(1'000'000, numbers({1, 1'000'000})), {.max_block_bytes = 1 << 20}), "max_block_bytes"));
  EXPECT_TRUE(mentions(refusal(strings({0, 2}), {.max_string_bytes = 1}), "max_string_bytes"));
  EXPECT_TRUE(mentions(refusal(numbers({7}), {.max_columns = 0}), "max_columns"));
  Node deep = keyed<std::int8_t>("c", 0);
  for (int level = 0; level < 9; ++level) deep.dictionary = {deep};
  EXPECT_TRUE(mentions(refusal(deep, {.max_depth = 5}), "max_depth"));
}

TEST(UntrustedArrow, AStreamsBatchIsCutIntoBlocksThatTheLimitAdmits) {
  Batch batch(runs(10'000, numbers({1, 10'000})));
  ArrowArrayStream stream{
      .get_schema =
          [](ArrowArrayStream* self, ArrowSchema* out) {
            return *out = std::exchange<ArrowSchema>(static_cast<Batch*>(self->private_data)->schema, {}), 0;
          },
      .get_next =
          [](ArrowArrayStream* self, ArrowArray* out) {
            return *out = std::exchange<ArrowArray>(static_cast<Batch*>(self->private_data)->array, {}), 0;
          },
      .get_last_error = nullptr,
      .release = [](ArrowArrayStream* self) { self->release = nullptr; },
      .private_data = &batch};
  Reader reader = import_arrow(&stream, {.limits = {.max_block_bytes = 40'000}});
  std::int64_t sum = 0;
  while (const std::optional<Block> block = reader.next()) {
    EXPECT_LT(block->rows(), 10'000U);
    for (const std::int32_t value : block->column(0).values<std::int32_t>()) sum += value;
  }
  EXPECT_EQ(sum, 7 + 8 * 9999);
}

}  // namespace
}  // namespace colwire
