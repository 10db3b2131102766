// Tokens without a value, where the settings say that the type's default would be a wrong one.

#include <algorithm>
#include <array>

#include "base/ascii.hpp"
#include "parse/parsers.hpp"
#include "types/kind_table.hpp"

namespace colwire::parse {
namespace {

class GapParser final : public Parser {
 public:
  GapParser(std::unique_ptr<Parser> values, const Type& type, Context& context)
      : Parser(type, context),
        values_(std::move(values)),
        takes_any_text_(type.kind() == TypeKind::string || type.kind() == TypeKind::fixed_string) {}

  std::size_t append_all(std::span<const Token> tokens, Builder& builder) override {
    for (std::size_t first = 0, last = 0; first < tokens.size(); first = ++last) {
      while (last < tokens.size() && !is_gap(tokens[last])) ++last;
      const std::size_t end = first + values_->append_all(tokens.subspan(first, last - first), builder);
      if (end != last || (last < tokens.size() && !fill_gap(tokens[last], builder))) return end;
    }
    return tokens.size();
  }

 private:
  bool is_gap(const Token& token) const {
    // An empty field has a place in the text, and a key that is left out has none.
    if (takes_any_text_) return token.form == Form::null || token.text.data() == nullptr;
    if (!token.has_value()) return true;
    return token.is_field() && is_blank({trimmed(token.text), token.form}) && !type_.enum_value(token.text);
  }

  bool fill_gap(const Token& token, Builder& builder) {
    static constexpr std::array<char, 4 + buffer_padding> nan{"nan"};
    if (context_.settings.null_is_nan && token.form == Form::null && is_float(type_.kind())) {
      return values_->append({nan.data(), Form::field}, builder);
    }
    return context_.settings.exact ? refuse(token.text, Problem::no_value) : values_->append(token, builder);
  }

  std::unique_ptr<Parser> values_;
  bool takes_any_text_;
};

}  // namespace

std::unique_ptr<Parser> minding_gaps(std::unique_ptr<Parser> parser, const Type& type, Context& context) {
  const bool minds = context.settings.exact || (context.settings.null_is_nan && is_float(type.kind()));
  return minds ? std::make_unique<GapParser>(std::move(parser), type, context) : std::move(parser);
}

}  // namespace colwire::parse
