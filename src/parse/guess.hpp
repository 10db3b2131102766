#pragma once

#include <colwire/type.hpp>

#include <cstdint>
#include <optional>
#include <vector>

#include "columns/name_index.hpp"
#include "parse/context.hpp"
#include "parse/scanner.hpp"

namespace colwire::parse {

/// False for most texts that `read_moment` refuses, and for none that it takes. @pre `text` is padded.
[[gnu::always_inline]] inline bool may_be_moment(std::string_view text) {
  constexpr std::size_t shortest = std::string_view("1/2/24").size();
  if (text.size() < shortest || is_digit(text[0])) return text.size() >= shortest;
  // The name of a day or a month, and then a gap.
  constexpr Marks after_a_name = first_bytes(std::string_view("september ").size()) & ~first_bytes(3);
  return is_letter(text[0]) &&
         first_of(marks_of(text.data(), ' ', ',', '.', '-', '/') & after_a_name) < std::min(text.size(), stretch_bytes);
}

/// Infers one type for all the values that it is shown. It follows ClickHouse, except where that would change a value.
class Guess {
 public:
  /// ClickHouse has three sets of rules.
  enum class For {
    column,    ///< Every scalar is Nullable, and an object is a Tuple.
    dynamic,   ///< Only what was NULL is Nullable, and an object is a Tuple.
    document,  ///< A path of a JSON column. Scalars in arrays are Nullable, and an object is a JSON.
  };

  /// Without `finds_times`, text that looks like a date stays text.
  Guess(For purpose, Context& context, bool finds_times = true)
      : purpose_(purpose), finds_times_(finds_times), context_(&context) {}

  void add(const Token& token);

  /// Forgets the values, but keeps its memory.
  void clear();

  /// For scalars and arrays of them, a number that is far cheaper than `type` and decides it.
  std::optional<std::uint64_t> shape() const {
    if (parts_.empty()) return seen_;
    if (parts_.size() > 1 || !parts_[0].parts_.empty() || !names_.empty()) return std::nullopt;
    return std::uint64_t{1} << 63 | std::uint64_t{parts_[0].seen_} << 32 | seen_;
  }

  /// `object` is the type that a `document` gives to objects in arrays.
  Type type(const Type& object = {}) const;

  /// What keeps a column of fields from being numbers or dates, if nothing else does.
  Problem doubt() const;

  /// The order of day and month, if the values leave only one.
  std::optional<bool> day_first() const;

  bool has_values() const;

 private:
  bool add_next(Scanner& in);
  bool add_members(Scanner& in);
  void add_field(std::string_view text, bool may_be_number);
  std::uint32_t classify_field_number(std::string_view text, bool in_quotes) const;
  std::uint32_t classify_number(std::string_view text) const;
  std::uint32_t classify_time(std::string_view text, bool in_field) const;
  Guess& part(std::size_t index);

  bool only(std::uint32_t kinds) const;
  const Type* scalar_type() const;
  std::optional<Type> composite_type(const Type& object) const;
  Type inner_type(const Type& object) const;

  For purpose_;
  bool finds_times_;
  Context* context_;
  std::uint32_t seen_ = 0;
  std::vector<Guess> parts_;  // An array's items, a map's keys and values, or the elements of a tuple or an object.
  NameIndex names_;
};

}  // namespace colwire::parse
