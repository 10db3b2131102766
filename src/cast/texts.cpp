#include "cast/texts.hpp"

#include <colwire/view.hpp>

#include <algorithm>
#include <array>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "cast/misfit.hpp"
#include "cast/numbers.hpp"
#include "cast/rules.hpp"
#include "columns/append_value.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "print/json_text.hpp"

namespace colwire {

detail::TextParser::TextParser(const Type& type, const casting::Policy& policy)
    : context({.zone = TimeZone::load_or_local(policy.timezone), .limits = policy.limits, .round = policy.round}),
      parser(parse::make_parser(type, context)),
      admits_null(type.admits_null()) {}

parse::Token detail::TextParser::token(std::string_view text) const {
  // As a field, a blank would be taken for the default value of any type.
  const parse::Token field{text, parse::Form::field};
  if (!text.empty() && is_digit(text.back())) return field;
  const bool blank = trimmed(text).empty() || (!admits_null && parse::is_blank(field));
  return blank ? parse::Token{text, parse::Form::string} : field;
}

void detail::TextParser::append(std::string_view text, Builder& builder) {
  padded_text.clear();
  padded_text.append(text);
  if (!parser->append(token(padded_text.view()), builder)) throw context.error("");
}

namespace casting {
namespace {

/// Printed decimals, even those with more digits than their precision, which a parser would refuse.
std::optional<Column> stored_decimals(const Column& texts, const Type& to, const Policy& policy) {
  Numbers out(texts, to, policy);
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const std::optional<Magnitude> number = Magnitude::parse(bytes_at(texts, row), to.scale());
    if (!number) return std::nullopt;
    out.put(row, *number);
  }
  return out.finish();
}

std::string_view without_padding(std::string_view text) { return text.substr(0, text.find_last_not_of('\0') + 1); }

[[noreturn]] void fail_to_parse(const parse::Context& context, std::size_t row) {
  const Error found = context.error("");
  Error error(found.code(), found.reason());
  for (const Advice& advice : found.advice()) {
    if (advice.option == "round") error = error.with(advice);  // The others are options of the readers alone.
  }
  Misfit misfit(error, row);
  if (!found.location().column.empty()) misfit.path = '.' + found.location().column;
  throw Misfit(std::move(misfit));
}

}  // namespace

void append_as_bytes(Builder& builder, std::string_view bytes) {
  const Type& to = builder.value_type();
  if (to.kind() == TypeKind::string) return builder.append_bytes(bytes);
  if (to.kind() == TypeKind::aggregate_function) return append_state(builder, bytes);
  if (is_enum(to.kind())) {
    const std::optional<std::int16_t> value = to.enum_value(bytes);
    if (!value) fail(ErrorCode::type_mismatch, "{} is not an item of {}", excerpt(bytes), excerpt(to.name()));
    return builder.append_bytes(bytes_of(&*value, 1).substr(0, to.width()));
  }
  if (bytes.size() > to.width()) fail(ErrorCode::type_mismatch, "{} does not fit in {}", excerpt(bytes), to.name());
  char* const out = builder.extend_fixed();
  std::fill(std::ranges::copy(bytes, out).out, out + to.width(), '\0');
}

Column same_bytes(const Column& values, const Type& to, const Policy& /*policy*/) {
  if (values.type().layout() == Layout::string && to.kind() == TypeKind::string) return with_type(values, to, {});
  const bool padded_labels = values.type().kind() == TypeKind::fixed_string && is_enum(to.kind());
  Builder builder(to);
  std::size_t row = 0;
  at_row(row, [&] {
    for (; row < values.size(); ++row) {
      const std::string_view bytes = bytes_at(values, row);
      append_as_bytes(builder, padded_labels && !to.enum_value(bytes) ? without_padding(bytes) : bytes);
    }
  });
  return builder.finish();
}

Column same_label(const Column& values, const Type& to, const Policy& /*policy*/) {
  Builder builder(to);
  for_each_number(values, [&](std::size_t row, Wide number) {
    at_row(row, [&] { append_as_bytes(builder, label_of(values.type(), static_cast<std::int16_t>(number))); });
  });
  return builder.finish();
}

Column printed(const Column& values, const Type& to, const Policy& policy) {
  const print::Options options{.style = print::Style::raw, .timezone = TimeZone::load_or_local(policy.timezone)};
  // A printer shows a time that is out of its range as the nearest one within it.
  Policy checking = policy;
  checking.bounds = Bounds::always;
  const bool may_clamp = !is_in(values.type(), sort::decimal);
  return with_type(print::text_column(may_clamp ? convert(values, values.type(), checking) : values, options), to, {});
}

Column parsed(const Column& values, const Type& to, const Policy& policy) {
  if (policy.bounds == Bounds::never && to.kind() == TypeKind::decimal) {
    if (std::optional<Column> decimals = stored_decimals(values, to, policy)) return *std::move(decimals);
  }
  detail::TextParser reader(to, policy);
  const bool padded = values.type().kind() == TypeKind::fixed_string;
  const bool is_document = to.kind() == TypeKind::json;
  const auto token_at = [&, texts = values.as<std::string_view>()](std::size_t row) -> parse::Token {
    const std::string_view text = padded ? without_padding(texts[row]) : texts[row];
    if (!is_document) return reader.token(text);
    return {text, text.empty() ? parse::Form::absent : parse::Form::json};
  };
  Builder builder(to);
  std::array<parse::Token, 256> tokens;
  // A composite's parser may throw, and then only a batch of one tells the row.
  const std::size_t batch = to.layout() == Layout::fixed ? tokens.size() : 1;
  for (std::size_t first = 0; first < values.size(); first += batch) {
    const std::size_t count = std::min(batch, values.size() - first);
    for (std::size_t i = 0; i < count; ++i) tokens[i] = token_at(first + i);
    const std::size_t taken = at_row(first, [&] { return reader.parser->append_all({tokens.data(), count}, builder); });
    if (taken != count) fail_to_parse(reader.context, first + taken);
  }
  return builder.finish();
}

}  // namespace casting
}  // namespace colwire
