// What typed appends do out of line. counts.cpp has the rules for counts.

#include <colwire/detail/push.hpp>

#include <cmath>

#include "base/fail.hpp"
#include "cast/cast.hpp"
#include "cast/rules.hpp"
#include "cast/texts.hpp"
#include "types/kind_table.hpp"

namespace colwire::detail {
namespace {

bool is_plain_array(const Type& type) {
  return type.layout() == Layout::array && type.dimension() == 0 && !type.child(0).admits_null();
}

}  // namespace

Slot::Slot(Builder& builder, Match match, std::shared_ptr<const CastOptions> options)
    : nulls_(builder.value_type().kind() == TypeKind::nullable ? node_of(builder) : Node()),
      values_(node_of(is_nullable() ? builder.child(0) : builder)),
      is_plain_string_(builder.value_type().kind() == TypeKind::string),
      is_plain_array_(is_plain_array(builder.value_type())),
      match_(match),
      width_(type().width()),
      options_(std::move(options)) {}

Slot::Node Slot::node_of(Builder& builder) { return {&builder, &builder.bytes_, &builder.offsets_, &builder.size_}; }

const Type& Slot::type() const { return values_.builder->value_type(); }
Slot Slot::child(std::size_t index) const { return Slot(values_.builder->child(index), match_, options_); }
Slot Slot::without_nulls() const { return Slot(*values_.builder, match_, options_); }
Slot Slot::matching(Match match) const { return Slot(outer(), match, options_); }

void Slot::require_real(TypeKind kind) const {
  const bool is_narrower = width_ < facts(kind).width;
  if (!is_float(type().kind()) || (is_narrower && match_ == Match::closest)) require_scalar(type(), kind);
}

void Slot::require_text() const {
  if (type().kind() == TypeKind::string) return;
  const bool takes_some = type().layout() == Layout::string || type().kind() == TypeKind::fixed_string ||
                          is_enum(type().kind()) || is_spelled_out(type());
  if (!takes_some || match_ == Match::closest) fail_mismatch(type(), "a string");
}

void Slot::require_nullable() const {
  if (outer().type().admits_null() || (options_ && options_->null_as_default)) return;
  const Error error(ErrorCode::type_mismatch, "expected a type that has NULL, found " + excerpt(outer().type().name()));
  throw options_ ? error.with({"to make a NULL zero or empty", "null_as_default"}) : error;
}

void Slot::make_room(const Node& node, Extent& part, std::size_t more) {
  if (!has_room(part, more)) node.builder->grow_like_last_block(part, more);
}

void Slot::mark_present(std::size_t count) {
  if (!is_nullable()) return;
  make_room(nulls_, *nulls_.bytes, count);
  nulls_.builder->present(count);
}

char* Slot::extend_fixed(std::size_t count) {
  mark_present(count);
  make_room(values_, *values_.bytes, count * width_);
  *values_.rows += count;
  return take(*values_.bytes, count * width_);
}

void Slot::push_null() { outer().append_default(); }

void Slot::push_value(const Value& value) {
  static const CastOptions defaults;
  casting::append_converted(outer(), value, options_ ? *options_ : defaults);
}

void Slot::push_copies(const void* values, std::size_t count) {
  copy_bytes(extend_fixed(count), static_cast<const char*>(values), count * width_);
}

void Slot::push_count(Wide count) {
  store(extend_fixed(1), Int256(count));  // The next row, or the padding, takes what is too wide.
}

void Slot::push_count(const Value& count, const Type& unit) {
  push_value(from_count(count, casting::is_in(unit, casting::sort::integer) ? type() : unit));
}

void Slot::push_real(double number) {
  if (width_ == sizeof number) return void(store(extend_fixed(1), number));
  const auto narrow = static_cast<float>(number);
  if (std::isinf(narrow) && !std::isinf(number)) return push_value(number);
  width_ == sizeof narrow ? store(extend_fixed(1), narrow) : store(extend_fixed(1), BFloat16::from_float(narrow));
}

void Slot::push_text(std::string_view text) {
  mark_present(1);
  if (type().kind() == TypeKind::string) {
    make_room(values_, *values_.bytes, text.size());
    make_room(values_, *values_.offsets, sizeof(std::uint64_t));
    return values_.builder->append_bytes(text);
  }
  if (!is_spelled_out(type())) return casting::append_as_bytes(*values_.builder, text);
  if (!parser_) parser_ = std::make_shared<TextParser>(type(), casting::Policy(options_ ? *options_ : CastOptions()));
  // As `cast` has it, an empty string is an empty document.
  const bool is_blank_document = text.empty() && type().kind() == TypeKind::json;
  is_blank_document ? values_.builder->append_default() : parser_->append(text, *values_.builder);
}

void Slot::end_array() {
  mark_present(1);
  make_room(values_, *values_.offsets, sizeof(std::uint64_t));
  values_.builder->end_array();
}

void Slot::end_tuple() {
  mark_present(1);
  values_.builder->end_tuple();
}

void Slot::choose(std::size_t alternative) { values_.builder->alternative(alternative); }
Slot Slot::choose(const Type& alternative) { return Slot(values_.builder->alternative(alternative), match_, options_); }

double to_double(long double number, bool exact) {
  const auto result = static_cast<double>(number);
  const bool overflows = std::isinf(result) && !std::isinf(number);
  if (overflows || (exact && result != number)) fail(ErrorCode::type_mismatch, "{} does not fit in a double", number);
  return result;
}

}  // namespace colwire::detail
