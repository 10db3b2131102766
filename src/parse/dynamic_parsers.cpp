// The parsers of Variant and Dynamic, whose text does not say what type a value has.

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "parse/guess.hpp"
#include "parse/parsers.hpp"
#include "parse/plain.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"
#include "types/schema_limits.hpp"

namespace colwire::parse {
namespace {

/// As in ClickHouse: the deeper type first, and among equals the one that takes fewer texts.
using Preference = std::pair<std::uint64_t, std::size_t>;

Preference preference_for(const Type& wrapped) {
  using K = TypeKind;
  static constexpr std::array last_to_first{
      K::string,  K::fixed_string, K::time64,  K::time,    K::datetime64, K::datetime, K::date32,
      K::date,    K::bfloat16,     K::float64, K::float32, K::decimal,    K::uint256,  K::int256,
      K::uint128, K::int128,       K::uint64,  K::int64,   K::uint32,     K::int32,    K::uint16,
      K::int16,   K::uint8,        K::int8,    K::boolean, K::ipv6,       K::ipv4,     K::uuid,
      K::enum16,  K::enum8,        K::json,    K::map,     K::tuple,      K::array};
  const Type& type = types::unwrapped(wrapped);
  const auto* const listed = std::ranges::find(last_to_first, type.kind());
  Preference preference{0,
                        listed == last_to_first.end() ? 0 : static_cast<std::size_t>(listed - last_to_first.begin())};
  if (type.layout() != Layout::array && type.layout() != Layout::tuple) return preference;
  for (const Type& child : type.children()) {
    const auto [depth, rank] = preference_for(child);
    preference = {std::max(preference.first, depth + 1), preference.second + rank};
  }
  return preference;
}

bool is_written_bare(const Type& type) {
  const TypeKind kind = types::unwrapped(type).kind();
  return is_integer(kind) || is_float(kind) || kind == TypeKind::decimal || kind == TypeKind::boolean;
}

class VariantParser final : public ParserOf<VariantParser> {
 public:
  VariantParser(const Type& type, Context& context)
      : ParserOf(type, context), strict_(context.settings), order_(type.children().size()) {
    strict_.settings.strict = true;
    for (const Type& alternative : type.children()) alternatives_.push_back(make_parser(alternative, strict_));
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, std::greater(), [&](std::size_t i) { return preference_for(type.child(i)); });
    order_if_quoted_ = order_;
    std::stable_partition(order_if_quoted_.begin(), order_if_quoted_.end(),
                          [&](std::size_t i) { return !is_written_bare(type.child(i)); });
  }

  bool read(const Token& token, Builder& builder) {
    const std::size_t rows = builder.size();
    const bool quoted = token.form == Form::string || token.form == Form::quoted_field;
    const bool blank = is_blank(token);
    for (const std::size_t i : quoted ? order_if_quoted_ : order_) {
      if (blank && types::unwrapped(type_.child(i)).kind() != TypeKind::string) continue;
      if (alternatives_[i]->append(token, builder.alternative(i))) return true;
      builder.truncate(rows);
    }
    if (blank) builder.append_default();
    return blank || refuse(token.text);
  }

 private:
  Context strict_;
  std::vector<std::unique_ptr<Parser>> alternatives_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> order_if_quoted_;
};

/// `Object('json')` has no dates, and gets its values as text, in which a date would be spelled anew.
bool is_object(const std::optional<Type>& json_type) { return json_type && json_type->node().alias == Alias::object; }

class DynamicParser final : public ParserOf<DynamicParser> {
 public:
  DynamicParser(const Type& type, Context& context, const std::optional<Type>& json_type)
      : ParserOf(type, context),
        json_type_(json_type),
        guess_(json_type ? Guess::For::document : Guess::For::dynamic, context, /*finds_times=*/!is_object(json_type)),
        string_(reading_for(types::plain(TypeKind::string))),
        takes_plain_text_(context.settings.date_format.empty()) {
    if (!json_type) return;
    const DynamicSettings& outer = json_type->node().dynamic;
    inner_object_ = is_object(json_type)
                        ? *json_type
                        : types::json({.max_types = outer.max_types / 2, .max_paths = outer.max_paths / 4});
  }

  [[gnu::always_inline]] bool read(const Token& token, Builder& builder) {
    std::uint64_t number = 0;
    const Plain plain = plain_kind_of(token, number);
    if (plain == Plain::none) return read_other(token, builder);
    const Reading& reading = plain_reading(scalars_, plain, token);
    return append_plain(token, plain, number, reading, builder.alternative(reading.type));
  }

 private:
  struct Reading {
    Type type;
    bool is_string;
    std::unique_ptr<Parser> parser;
  };

  /// The commonest values of JSON. All of one kind are guessed to have one type, so only the first is guessed.
  enum class Plain { integer, real, boolean, text, none };
  using PlainReadings = std::array<std::optional<Reading>, static_cast<std::size_t>(Plain::none)>;

  /// `number` gets the bits of an Int64 or a Float64.
  [[gnu::always_inline]] Plain plain_kind_of(const Token& token, std::uint64_t& number) const {
    if (token.form == Form::string) {
      // An escape at the start may be a letter or a digit, and one later may be a gap.
      const bool is_sure = token.escapes == Escapes::none || (token.text[0] == '\\' && token.text[1] == '/');
      return takes_plain_text_ && is_sure && !may_be_moment(token.text) ? Plain::text : Plain::none;
    }
    if (token.form != Form::json) return Plain::none;
    if (std::int64_t integer = 0; read_plain_integer(token.text, integer)) {
      number = static_cast<std::uint64_t>(integer);
      return integer != 0 || token.text.size() == 1 ? Plain::integer : Plain::none;  // -0 is a float.
    }
    double real = 0;
    if (PlainNumber digits;
        read_plain_number(token.text, digits) && digits.scale != 0 && to_plain_float(digits, real)) {
      number = std::bit_cast<std::uint64_t>(real);
      return Plain::real;
    }
    const auto is = [&](std::string_view word) {
      return token.text.size() == word.size() && same_bytes(token.text.data(), word.data(), word.size());
    };
    return is("true") || is("false") ? Plain::boolean : Plain::none;
  }

  [[gnu::always_inline]] bool append_plain(const Token& token, Plain plain, std::uint64_t number,
                                           const Reading& reading, Builder& values) const {
    if (plain == Plain::integer || plain == Plain::real) return values.append_fixed(number), true;
    const bool is_as_written = plain == Plain::text && token.escapes == Escapes::none &&
                               token.text.size() <= context_.settings.limits.max_string_bytes;
    return is_as_written ? (values.append_padded(token.text), true) : reading.parser->append(token, values);
  }

  [[gnu::always_inline]] const Reading& plain_reading(PlainReadings& readings, Plain plain, const Token& token) {
    std::optional<Reading>& reading = readings[static_cast<std::size_t>(plain)];
    if (!reading) reading = guess_plain_reading(token);
    return *reading;
  }

  /// That of an array has the parser of the values of its items.
  [[gnu::noinline]] Reading guess_plain_reading(const Token& token) {
    guess_.clear();
    guess_.add(token);
    const Type type = guess_.type(inner_object_);
    if (type.kind() != TypeKind::array) return reading_for(type);
    return {type, false, make_parser(types::unwrapped(type.child(0)), context_)};
  }

  /// The items of a short array, if they are all plain and of one kind. Otherwise none.
  [[gnu::flatten]] std::span<const Token> plain_items(const Token& token, Plain& plain) {
    if (token.form != Form::json || !token.text.starts_with('[')) return {};
    Scanner in(token.text, Form::json, context_.settings.limits.max_depth);
    std::size_t count = 0;
    const bool whole = in.list('[', ']', [&] {
      if (count == items_.size() || !in.value(items_[count])) return false;
      const Plain kind = plain_kind_of(items_[count], numbers_[count]);
      if (count++ == 0) plain = kind;
      return kind == plain && kind != Plain::none;
    });
    return std::span(items_).first(whole && in.at_end() ? count : 0);
  }

  [[gnu::noinline]] bool read_other(const Token& written, Builder& builder) {
    Plain plain = Plain::none;
    if (const std::span<const Token> items = plain_items(written, plain); !items.empty()) {
      const Reading& reading = plain_reading(arrays_, plain, written);
      Builder& array = builder.alternative(reading.type);
      Builder& values = json_type_ ? array.child(0).present(items.size()) : array.child(0);  // Nullable in a document.
      for (std::size_t i = 0; i < items.size(); ++i) {
        if (!append_plain(items[i], plain, numbers_[i], reading, values)) return false;
      }
      array.end_array();
      return true;
    }
    // Unlike an array of its own, one in a Dynamic is escaped as a whole.
    const Token token{written.unescaped(scratch_), written.form};
    guess_.clear();
    guess_.add(token);
    const Reading* reading = &guessed_reading();
    if (reading->is_string && is_bare(token.form)) {
      if (json_type_) return refuse(token.text);
      builder.alternative(reading->type).append_bytes(token.text);
      return true;
    }
    // As in ClickHouse, a path that has held other text does not start to hold dates.
    if (!reading->is_string && json_type_ && token.form == Form::string && builder.holds(string_.type) &&
        !builder.holds(reading->type)) {
      reading = &string_;
    }
    return reading->parser->append(token, builder.alternative(reading->type));
  }

  Reading reading_for(const Type& type) const {
    return {type, type.kind() == TypeKind::string, make_parser(type, context_, json_type_)};
  }

  const Reading& guessed_reading() {
    const std::optional<std::uint64_t> shape = guess_.shape();
    if (const auto known = shape ? by_shape_.find(*shape) : by_shape_.end(); known != by_shape_.end()) {
      return *known->second;
    }
    constexpr std::size_t most_remembered = 1024;
    if (std::max(by_name_.size(), by_shape_.size()) == most_remembered) {
      by_shape_.clear();
      by_name_.clear();
    }
    const Type type = guess_.type(inner_object_);
    auto known = by_name_.find(type.name());
    if (known == by_name_.end()) {
      types::check_readable(type, context_.settings.limits);
      known = by_name_.emplace(type.name(), reading_for(type)).first;
    }
    if (shape) by_shape_.emplace(*shape, &known->second);
    return known->second;
  }

  std::optional<Type> json_type_;
  Type inner_object_;
  Guess guess_;
  Reading string_;
  bool takes_plain_text_;  // With a format for dates, any text may be one.
  PlainReadings scalars_;
  PlainReadings arrays_;
  std::array<Token, 32> items_;
  std::array<std::uint64_t, 32> numbers_{};
  std::unordered_map<std::string, Reading> by_name_;
  std::unordered_map<std::uint64_t, const Reading*> by_shape_;
};

}  // namespace

std::unique_ptr<Parser> make_variant_parser(const Type& type, Context& context) {
  return std::make_unique<VariantParser>(type, context);
}

std::unique_ptr<Parser> make_dynamic_parser(const Type& type, Context& context, const std::optional<Type>& json_type) {
  return std::make_unique<DynamicParser>(type, context, json_type);
}

}  // namespace colwire::parse
