#include "promises.hpp"

#include <colwire/arrow.hpp>
#include <colwire/formats.hpp>
#include <colwire/value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "formats/format_table.hpp"
#include "types/kind_table.hpp"

namespace colwire::fuzz {
namespace {

/// What our own output is read back with. A block that just fitted may not fit twice.
constexpr Limits roomy{.max_block_bytes = 32 * limits.max_block_bytes};

/// Dictionaries and runs let a few bytes stand for more text than is worth the fuzzer's time.
class ShortText final : public Sink {
 public:
  explicit ShortText(std::string& text, std::size_t most_bytes) : text_(&text), most_bytes_(most_bytes) {}

  void write(std::string_view bytes) override {
    if (text_->size() + bytes.size() > most_bytes_) throw Error(ErrorCode::limit_exceeded, "enough text");
    text_->append(bytes);
  }

 private:
  std::string* text_;
  std::size_t most_bytes_;
};

std::string written(const Block& block, formats::Format format, std::size_t most_bytes = limits.max_block_bytes) {
  std::string text;
  Writer writer = formats::create(std::make_unique<ShortText>(text, most_bytes), block.schema(),
                                  {.format = format, .timezone = "UTC", .limits = limits});
  writer.write(block);
  writer.finish();
  return text;
}

/// Runs `step`, which may fail only at a limit or for one of the documented `excuses`. True if it did not fail.
template <typename Step>
bool succeeds(std::string_view what, std::initializer_list<std::string_view> excuses, Step&& step) {
  const std::optional<Error> error = refusal_of(step);
  if (!error || hit_limit(error)) return !error;
  const auto applies = [&](std::string_view excuse) { return error->reason().find(excuse) != std::string::npos; };
  require(std::ranges::any_of(excuses, applies), fmt::format("{} failed: {}", what, error->reason()));
  return false;
}

enum class Types { same, may_differ };

bool same_value(const Value& a, const Value& b, Types types) {
  if (types == Types::same && a.type() != b.type()) return false;
  if (a.type().kind() == TypeKind::boolean) return a.get<bool>() == b.get<bool>();
  if (is_float(a.type().kind()) && std::isnan(a.get<double>())) return std::isnan(b.get<double>());
  const auto same_item = [types](const Value& x, const Value& y) { return same_value(x, y, types); };
  return a.is_null() == b.is_null() && a.bytes() == b.bytes() && std::ranges::equal(a.names(), b.names()) &&
         std::ranges::equal(a.items(), b.items(), same_item);
}

void require_same(const Block& before, const Block& after, std::string_view what, Types types = Types::same) {
  require(before.rows() == after.rows() && before.columns().size() == after.columns().size(),
          fmt::format("{} changed the size of a block", what));
  for (std::size_t i = 0; i < before.columns().size(); ++i) {
    const Column& a = before.column(i);
    const Column& b = after.column(i);
    if (a.type() != b.type()) {
      require(types == Types::may_differ, fmt::format("{} changed {} to {}", what, a.type().name(), b.type().name()));
      // The bytes of a state follow its version, which follows the revision.
      if (a.type().name().find("AggregateFunction") != std::string::npos) continue;
    }
    for (std::size_t row = 0; row < a.size(); ++row) {
      if (same_value(a.at(row), b.at(row), types)) continue;
      throw Finding(fmt::format("{} changed row {} of a {}", what, row, a.type().name()));
    }
  }
}

Block decoded(std::string_view bytes, const EncodeOptions& options) {
  Decoder decoder({.revision = options.revision, .binary_types = options.binary_types, .limits = roomy});
  decoder.feed(bytes);
  const std::optional<Block> block = decoder.next();
  require(block && decoder.take_unread().empty(), "the encoder did not write one whole block");
  return *block;
}

void check_native(const Block& block, Case& choices) {
  const EncodeOptions options{.revision = choices.one_of(revisions),
                              .binary_types = choices.flag(),
                              .dynamic_layout = static_cast<DynamicLayout>(choices.pick(4)),
                              .choose_sparse = choices.flag()};
  std::string bytes;
  if (!succeeds("encoding", {"become the same type"}, [&] { bytes = Encoder(options).encode(block); })) return;
  succeeds("decoding again", {}, [&] { require_same(block, decoded(bytes, options), "Native", Types::may_differ); });
}

void check_row_binary(const Block& block) {
  const formats::Format format{formats::Family::row_binary};
  succeeds("RowBinary", {}, [&] {
    const std::string bytes = written(block, format);
    if (bytes.empty()) return;  // Rows of Nothing leave no trace.
    Reader reader =
        formats::open(memory_source(bytes), {.format = format, .structure = block.schema(), .limits = roomy});
    require_same(block, reader.next().value_or(Block()), "RowBinary");
  });
}

template <typename Struct>
struct Released : Struct {
  Released() : Struct{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

void check_arrow(const Block& block, Case& choices) {
  const ArrowExportOptions options{.lossless = !choices.flag(), .dictionaries = !choices.flag()};
  Released<ArrowSchema> schema;
  Released<ArrowArray> array;
  const bool exported = succeeds("exporting to Arrow",
                                 {"UTF-8", "is not text", "is not an item of", "does not fit in", "time zone"}, [&] {
                                   export_arrow(block.schema(), &schema, options);
                                   export_arrow(block, &array, options);
                                 });
  if (!exported) return;
  const auto imported = [&] { return import_arrow(schema, array, {.limits = roomy}); };
  if (options.lossless) {
    succeeds("importing from Arrow", {}, [&] { require_same(block, imported(), "Arrow"); });
  } else {
    refusal_of(imported);  // The nearest types need not hold it.
  }
}

bool is_small_and_prints(const Block& block) {
  return succeeds("printing", {"expected a value of \"Enum", "time zone"}, [&] { written(block, {}, 1 << 14); });
}

}  // namespace

Reading read_all(Reader reader) {
  constexpr std::size_t most_blocks = 8;
  Reading reading;
  reading.error = refusal_of([&] {
    while (reading.blocks.size() < most_blocks) {
      std::optional<Block> block = reader.next_including_empty();
      if (!block) return;
      reading.blocks.push_back(*std::move(block));
    }
  });
  return reading;
}

void check_promises(const Block& block, Case choices) {
  if (block.schema().empty() || !is_small_and_prints(block)) return;
  const formats::Format format = choices.one_of(formats::Format::all());
  if (!format.is_arrow()) {  // Our part of those is the export, which `check_arrow` covers.
    succeeds("writing " + format.name(), {"plain bytes for RawBLOB"}, [&] { written(block, format); });
  }
  check_native(block, choices);
  check_arrow(block, choices);
  if (choices.flag()) check_row_binary(block);
}

void check_same_values(const Block& before, const Block& after, std::string_view what) {
  if (is_small_and_prints(before)) require_same(before, after, what);
}

void check_same(const Block& first, const Block& second) {
  require(Encoder().encode(first) == Encoder().encode(second), "two readings of the same bytes differ");
}

void check_same(const Reading& first, const Reading& second, std::string_view difference) {
  if (hit_limit(first.error) || hit_limit(second.error)) return;
  require(first.blocks.size() == second.blocks.size() && first.error.has_value() == second.error.has_value(),
          fmt::format("{} changed how far it is read", difference));
  for (std::size_t i = 0; i < first.blocks.size(); ++i) check_same(first.blocks[i], second.blocks[i]);
}

}  // namespace colwire::fuzz
