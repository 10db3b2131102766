// The parsers of Variant and Dynamic, whose text does not say what type a value has.

#include <algorithm>
#include <map>
#include <numeric>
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
      : ParserOf(type, context), json_type_(json_type) {
    if (!json_type) return;
    const DynamicSettings& outer = json_type->node().dynamic;
    inner_object_ = types::json({.max_types = outer.max_types / 2, .max_paths = outer.max_paths / 4});
  }

  bool read(const Token& written, Builder& builder) {
    // Unlike an array of its own, one in a Dynamic is escaped as a whole.
    const Token token{written.unescaped(scratch_), written.form};
    Guess guess(json_type_ ? Guess::For::document : Guess::For::dynamic, context_);
    guess.add(token);
    Type type = guess.type(inner_object_);
    const Type& string = types::plain(TypeKind::string);
    // As in ClickHouse, a path that has held other text does not start to hold dates.
    if (json_type_ && token.form == Form::string && type != string && builder.holds(string) && !builder.holds(type)) {
      type = string;
    }
    if (type == string && (token.form == Form::json || token.form == Form::literal)) {
      if (json_type_) return refuse(token.text);
      builder.alternative(string).append_bytes(token.text);
      return true;
    }
    return parser_for(type).append(token, builder.alternative(type));
  }

 private:
  Parser& parser_for(const Type& type) {
    if (facts(type.kind()).plain) return parser_in(plain_parsers_[static_cast<std::size_t>(type.kind())], type);
    constexpr std::size_t most_remembered = 1024;
    if (parsers_.size() == most_remembered) parsers_.clear();
    return parser_in(parsers_[type.name()], type);
  }

  Parser& parser_in(std::unique_ptr<Parser>& slot, const Type& type) {
    if (!slot) slot = make_parser(type, context_, json_type_);
    return *slot;
  }

  std::optional<Type> json_type_;
  Type inner_object_;
  std::array<std::unique_ptr<Parser>, kind_table.size()> plain_parsers_;
  std::map<std::string, std::unique_ptr<Parser>> parsers_;
};

}  // namespace

std::unique_ptr<Parser> make_variant_parser(const Type& type, Context& context) {
  return std::make_unique<VariantParser>(type, context);
}

std::unique_ptr<Parser> make_dynamic_parser(const Type& type, Context& context, const std::optional<Type>& json_type) {
  return std::make_unique<DynamicParser>(type, context, json_type);
}

}  // namespace colwire::parse
