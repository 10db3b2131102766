// The text formats and RowBinary: with a structure, with the types of a header, and with inferred ones.

#include <colwire/formats.hpp>

#include <algorithm>

#include "base/pool.hpp"
#include "promises.hpp"
#include "targets.hpp"

namespace colwire::fuzz {
namespace {

using formats::Family;
using formats::Header;

constexpr std::array families{Family::tsv,        Family::tsv_raw, Family::csv,           Family::json_compact_each_row,
                              Family::row_binary, Family::json,    Family::json_each_row, Family::values};
constexpr std::array<std::optional<bool>, 3> day_orders{std::nullopt, true, false};
constexpr std::string_view litters = "\"'\\,\t\n\r 7.e:]})N";

/// Leaves `litter` behind its bytes, where the parsers' wide loads see it.
///
/// A `broken` one fails where its bytes end. A reader takes in far more than a fuzzer's input at once, so only this
/// makes it meet a row that more bytes might go on with.
class LitteringSource final : public Source {
 public:
  LitteringSource(std::string name, std::string_view bytes, char litter, bool broken)
      : name_(std::move(name)), bytes_(bytes), litter_(litter), broken_(broken) {}

  std::string_view read() override {
    if (bytes_.empty() && broken_) throw Error(ErrorCode::io, "the source broke");
    return std::exchange(bytes_, {});
  }

  std::string_view read_into(std::span<char> room) override {
    std::ranges::fill(room.first(std::min(room.size(), bytes_.size() + buffer_padding)), litter_);
    return read();
  }

  std::string name() const override { return name_; }

 private:
  std::string name_;
  std::string_view bytes_;
  char litter_;
  bool broken_;
};

formats::Format pick_format(Case& input) {
  const Family family = input.one_of(families);
  const auto header = static_cast<Header>(input.pick(3));
  const bool takes_header = family != Family::json && family != Family::json_each_row && family != Family::values;
  return {family, takes_header ? header : Header::none};
}

/// Returns the source's name, which gives the format if that is left to be guessed.
std::string pick_more_options(Case& input, formats::InputOptions& options) {
  options.round = input.flag();
  if (input.flag()) options.null = input.flag() ? "" : "NA";
  options.skip_lines = input.pick(2);
  if (input.flag()) options.thousands = options.decimal_comma ? "." : ",";
  options.date_format = input.one_of(std::array{"", "%m/%d/%y", "%d.%m.%Y %T.%f %z", "%Y%j"});
  options.encoding = input.one_of(std::array{"", "", "latin1", "UTF-16"});
  if (input.flag()) options.rename = {{"a", "c1"}, {"c1", "a"}};
  options.max_errors = input.one_of(std::array<std::uint64_t, 2>{0, 100});
  options.on_warning = [](const Error&) {};
  if (input.flag()) options.on_missing = [](const std::string&, std::span<const std::uint8_t>) {};
  return input.flag() ? "input." + std::exchange(options.format, std::nullopt)->name() : "";
}

/// A job takes a stretch only if a trailer's length of text follows it, so the bytes are repeated.
void check_threads(std::string_view bytes, formats::InputOptions options) {
  std::string text;
  while (text.size() < 40'000) text.append(bytes).append(bytes.empty() ? "\n" : "");
  options.limits.max_block_bytes = 512 << 10;
  const auto read = [&](unsigned threads) {
    options.threads = threads;
    Reading reading;
    const std::optional<Error> error =
        refusal_of([&] { reading = read_all(formats::open(to_borrow_from(text, 0), options)); });
    return error ? Reading{{}, error} : reading;
  };
  check_same(read(1), read(2), "threads");
}

}  // namespace

bool text_formats(Case input) {
  formats::InputOptions options{.format = pick_format(input), .limits = limits};
  const bool structured = input.flag();
  if (structured && refusal_of([&] { options.structure = Schema::parse(input.line(), limits); })) return false;
  options.timezone = input.flag() ? "Europe/Berlin" : "UTC";
  options.csv_delimiter = input.flag() ? ';' : ',';
  options.decimal_comma = input.flag();
  options.day_first = input.one_of(day_orders);
  options.skip_unknown_columns = input.flag();
  if (input.flag()) options.on_doubt = [](const std::string&) {};
  if (input.pick(4) == 3) options.columns = {options.structure ? options.structure->fields().back().name : "c1"};
  if (input.pick(4) == 3 && options.structure) options.optional_columns[(*options.structure)[0].name] = input.line();
  const bool broken = input.pick(4) == 3;

  const std::string name = input.flag() ? pick_more_options(input, options) : "";

  const auto read = [&](char litter) {
    Reading reading;
    const std::optional<Error> error = refusal_of([&] {
      reading =
          read_all(formats::open(std::make_unique<LitteringSource>(name, input.bytes(), litter, broken), options));
    });
    return error ? Reading{{}, error} : reading;
  };
  const Reading reading = read('\0');
  check_same(reading, read(input.one_of(litters)), "the bytes behind a text");
  for (const Block& block : reading.blocks) check_promises(block, input);
  if (!reading.error && options.format && input.pick(16) == 15) check_threads(input.bytes(), options);
  return !reading.error;
}

}  // namespace colwire::fuzz
