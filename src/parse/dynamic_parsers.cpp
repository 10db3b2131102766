// The parsers of Variant and Dynamic, whose text does not say what type a value has.

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "parse/guess.hpp"
#include "parse/parsers.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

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

class DynamicParser final : public ParserOf<DynamicParser> {
 public:
  DynamicParser(const Type& type, Context& context, const std::optional<Type>& json_type)
      : ParserOf(type, context),
        json_type_(json_type),
        guess_(json_type ? Guess::For::document : Guess::For::dynamic, context),
        string_(reading_for(types::plain(TypeKind::string))) {
    if (!json_type) return;
    const DynamicSettings& outer = json_type->node().dynamic;
    inner_object_ = types::json({.max_types = outer.max_types / 2, .max_paths = outer.max_paths / 4});
  }

  bool read(const Token& written, Builder& builder) {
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

 private:
  struct Reading {
    Type type;
    bool is_string;
    std::unique_ptr<Parser> parser;
  };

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
    if (known == by_name_.end()) known = by_name_.emplace(type.name(), reading_for(type)).first;
    if (shape) by_shape_.emplace(*shape, &known->second);
    return known->second;
  }

  std::optional<Type> json_type_;
  Type inner_object_;
  Guess guess_;
  Reading string_;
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
