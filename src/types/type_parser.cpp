// The text grammar of types and structures.

#include "types/type_parser.hpp"

#include <colwire/schema.hpp>

#include <algorithm>
#include <limits>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "types/kind_table.hpp"
#include "types/lexer.hpp"
#include "types/make_type.hpp"
#include "types/parameter.hpp"
#include "types/sql_aliases.hpp"

namespace colwire {
namespace {

class TypeParser {
 public:
  TypeParser(std::string_view text, const Limits& limits, bool announced = false)
      : in_(text, limits), announced_(announced) {}

  Type whole_type() {
    Type result = type();
    if (!in_.at_end()) in_.fail_expected("the end of the type");
    return result;
  }

  Schema whole_structure() {
    std::vector<Field> fields;
    do {
      std::string name = in_.dotted_name();
      fields.push_back({std::move(name), type()});
    } while (in_.accept(",") && !in_.at_end());
    if (!in_.at_end()) in_.fail_expected("\",\" or the end");
    return Schema(std::move(fields));
  }

 private:
  struct Elements {
    std::vector<Type> types;
    std::vector<std::string> names;
  };

  Type type() {
    in_.descend();
    Type result = family(read_family_name(in_));
    in_.ascend();
    return result;
  }

  Type family(std::string_view name) {
    if (name == "Nullable") return types::nullable(one_type());
    if (name == "Array") return types::array(one_type());
    if (name == "LowCardinality") return types::low_cardinality(one_type());
    if (name == "Tuple" || name == "Nested") return tuple(name == "Nested");
    if (name == "Map") return map();
    if (name == "Variant") return variant();
    if (name == "Dynamic") return dynamic();
    if (name == "JSON") return json();
    if (name == "Object") return object();
    if (name == "QBit") return qbit();
    if (name == "FixedString") return types::fixed_string(one_number());
    if (name == "Enum" || name == "Enum8" || name == "Enum16") return enumeration(name);
    if (name == "Decimal") return decimal();
    if (name == "Decimal32") return types::decimal(9, one_number());
    if (name == "Decimal64") return types::decimal(18, one_number());
    if (name == "Decimal128") return types::decimal(38, one_number());
    if (name == "Decimal256") return types::decimal(76, one_number());
    if (name == "DateTime" || name == "DateTime32" || name == "DateTime64") return datetime(name);
    if (name == "Time" || name == "Time64") return time(name == "Time64");
    if (name == "AggregateFunction") return aggregate_function();
    if (name == "SimpleAggregateFunction") return simple_aggregate_function();
    Type result = without_arguments(name);
    arguments([] {});
    return result;
  }

  static Type without_arguments(std::string_view name) {
    const auto* row = std::ranges::find(kind_table, name, &KindFacts::name);
    if (row != kind_table.end() && row->plain) return types::plain(row->kind);
    if (constexpr std::string_view prefix = "Interval"; name.starts_with(prefix)) {
      const auto* unit = std::ranges::find(interval_units, name.substr(prefix.size()));
      if (unit != interval_units.end()) return types::interval(unit - interval_units.begin());
    }
    if (std::optional<Type> geo = types::geo(name)) return *geo;

    const auto* alike = std::ranges::find_if(kind_table, [&](auto& k) { return equal_ignoring_case(k.name, name); });
    const bool miscased = alike != kind_table.end() && alike->name != name;
    fail(ErrorCode::unsupported, "unknown type {}{}", excerpt(name),
         miscased ? fmt::format("; did you mean {}?", alike->name) : "");
  }

  /// Calls `argument` for each one in parentheses, which may be left out when there are none.
  template <typename Argument>
  void arguments(Argument&& argument) {
    if (!in_.accept("(")) return;
    in_.ascend();  // The type is the level; its list is not another.
    in_.list_until(")", argument);
    in_.descend();
  }

  Type one_type() {
    in_.expect("(");
    Type inner = type();
    in_.expect(")");
    return inner;
  }

  std::uint64_t one_number() {
    in_.expect("(");
    const std::uint64_t number = in_.unsigned_integer();
    in_.expect(")");
    return number;
  }

  Type tuple(bool nested) {
    Elements elements;
    arguments([&] {
      if (at_named_element()) elements.names.push_back(in_.name());
      elements.types.push_back(type());
    });
    return (nested ? types::nested : types::tuple)(std::move(elements.types), std::move(elements.names));
  }

  /// An element is named if its first word is followed by another: `String String`.
  bool at_named_element() const {
    if (!in_.at_name()) return false;
    Lexer ahead = in_;
    ahead.name();
    return ahead.at_name();
  }

  Type map() {
    in_.expect("(");
    Type key = type();
    in_.expect(",");
    Type value = type();
    in_.expect(")");
    return types::map(std::move(key), std::move(value));
  }

  Type variant() {
    std::vector<Type> alternatives;
    arguments([&] { alternatives.push_back(type()); });
    return (announced_ ? types::announced_variant : types::variant)(std::move(alternatives));
  }

  Type dynamic() {
    std::uint64_t max_types = DynamicSettings::default_types;
    arguments([&] {
      if (!setting("max_types", max_types)) in_.fail_expected("max_types=N");
    });
    return types::dynamic(max_types);
  }

  /// Takes `name=N` if it is next. Without the `=`, the same word is a JSON path.
  bool setting(std::string_view name, std::uint64_t& value) {
    Lexer ahead = in_;
    if (!ahead.accept_word(name) || !ahead.accept("=")) return false;
    in_ = ahead;
    value = in_.unsigned_integer();
    return true;
  }

  Type json() {
    DynamicSettings settings;
    Elements typed;
    arguments([&] {
      if (setting("max_dynamic_types", settings.max_types) || setting("max_dynamic_paths", settings.max_paths)) return;
      if (Lexer ahead = in_; ahead.accept_word("SKIP") && ahead.peek() != '.') {
        in_ = ahead;
        if (!ahead.accept_word("REGEXP") || ahead.peek() != '\'') {
          return settings.skipped_paths.push_back(in_.dotted_name());
        }
        in_ = ahead;
        return settings.skipped_patterns.push_back(in_.string());
      }
      typed.names.push_back(in_.dotted_name());
      typed.types.push_back(type());
    });
    return types::json(std::move(settings), std::move(typed.types), std::move(typed.names));
  }

  Type object() {
    in_.expect("(");
    const bool nullable = in_.accept_word("Nullable");
    if (nullable) in_.expect("(");
    if (const std::string format = in_.string(); !equal_ignoring_case(format, "json")) {
      fail(ErrorCode::unsupported, "expected an Object of 'json', found one of {}", excerpt(format));
    }
    if (nullable) in_.expect(")");
    in_.expect(")");
    return types::object(nullable);
  }

  Type qbit() {
    in_.expect("(");
    Type element = type();
    in_.expect(",");
    const std::uint64_t dimension = in_.unsigned_integer();
    const std::uint64_t stride = in_.accept(",") ? in_.unsigned_integer() : dimension;
    in_.expect(")");
    return types::qbit(std::move(element), dimension, stride);
  }

  Type enumeration(std::string_view name) {
    std::vector<EnumItem> items;
    std::int64_t value = 0;
    bool narrow = name != "Enum16";
    arguments([&] {
      std::string label = in_.string();
      value = in_.accept("=") ? enum_number() : value + 1;
      if (value < std::numeric_limits<std::int16_t>::min() || value > std::numeric_limits<std::int16_t>::max()) {
        fail(ErrorCode::corrupt, "the value of the Enum item {} does not fit in 16 bits", excerpt(label));
      }
      if (name == "Enum" && (value < -128 || value > 127)) narrow = false;
      items.push_back({std::move(label), static_cast<std::int16_t>(value)});
    });
    return types::enumeration(narrow ? TypeKind::enum8 : TypeKind::enum16, std::move(items));
  }

  std::int64_t enum_number() {
    const bool negative = in_.accept("-");
    if (!negative) in_.accept("+");
    const auto magnitude = static_cast<std::int64_t>(std::min<std::uint64_t>(in_.unsigned_integer(), 1U << 20));
    return negative ? -magnitude : magnitude;
  }

  Type decimal() {
    std::vector<std::uint64_t> numbers;
    arguments([&] {
      if (numbers.size() == 2) in_.fail_expected("\")\"");
      numbers.push_back(in_.unsigned_integer());
    });
    return types::decimal(numbers.empty() ? 10 : numbers[0], numbers.size() < 2 ? 0 : numbers[1]);
  }

  Type datetime(std::string_view name) {
    std::optional<std::uint64_t> scale;
    std::optional<std::string> zone;
    arguments([&] {
      if (zone) in_.fail_expected("\")\"");
      if (!scale && name != "DateTime32" && is_digit(in_.peek())) {
        scale = in_.unsigned_integer();
      } else {
        zone = in_.string();
      }
    });
    if (name != "DateTime64" && scale.value_or(0) == 0) return types::datetime(zone.value_or(""));
    return types::datetime64(scale.value_or(3), zone.value_or(""));
  }

  Type time(bool wide) {
    std::optional<std::uint64_t> scale;
    arguments([&] {
      if (scale) in_.fail_expected("\")\"");
      scale = in_.unsigned_integer();
    });
    return !wide && scale.value_or(0) == 0 ? types::plain(TypeKind::time) : types::time64(scale.value_or(3));
  }

  AggregateCall function_call() {
    AggregateCall call{.name = std::string(in_.word("an aggregate function"))};
    arguments([&] { call.parameters.push_back(parse_parameter(in_, [this] { return type(); })); });
    return call;
  }

  Type aggregate_function() {
    in_.expect("(");
    std::uint64_t version = 0;
    if (is_digit(in_.peek())) {
      version = in_.unsigned_integer();
      in_.expect(",");
    }
    AggregateCall call = function_call();
    std::vector<Type> argument_types;
    while (in_.accept(",")) argument_types.push_back(type());
    in_.expect(")");
    return types::aggregate_function(std::move(call), std::move(argument_types), version);
  }

  Type simple_aggregate_function() {
    in_.expect("(");
    AggregateCall call = function_call();
    in_.expect(",");
    Type value = type();
    in_.expect(")");
    return types::simple_aggregate_function(std::move(call), std::move(value));
  }

  Lexer in_;
  bool announced_;
};

}  // namespace

Type Type::parse(std::string_view text, const Limits& limits) { return TypeParser(text, limits).whole_type(); }

Type parse_announced_type(std::string_view text, const Limits& limits) {
  return TypeParser(text, limits, /*announced=*/true).whole_type();
}

Schema Schema::parse(std::string_view text, const Limits& limits) { return TypeParser(text, limits).whole_structure(); }

}  // namespace colwire
