#pragma once

#include <memory>

#include "parse/parser.hpp"

// What the files that implement parsers share.

namespace colwire::parse {

/// The loop around `Derived::read(token, builder)`, which sees only tokens that have a value.
template <typename Derived>
class ParserOf : public Parser {
 public:
  ParserOf(Type type, Context& context) : Parser(std::move(type), context) {}

  std::size_t append_all(std::span<const Token> tokens, Builder& builder) final {
    for (const Token& token : tokens) {
      if (!token.has_value()) [[unlikely]] {
        builder.append_default();
      } else if (!static_cast<Derived*>(this)->read(token, builder)) [[unlikely]] {
        return &token - tokens.data();
      }
    }
    return tokens.size();
  }
};

/// The first reads plain values itself, and leaves the others to the second, which knows every spelling.
std::unique_ptr<Parser> make_scalar_parser(const Type& type, Context& context);
std::unique_ptr<Parser> make_careful_scalar_parser(const Type& type, Context& context);

/// `parser`, of a type that has no NULL, or one around it if the settings give no default to a token without a value.
std::unique_ptr<Parser> minding_gaps(std::unique_ptr<Parser> parser, const Type& type, Context& context);

std::unique_ptr<Parser> make_variant_parser(const Type& type, Context& context);
std::unique_ptr<Parser> make_json_parser(const Type& type, Context& context);
std::unique_ptr<Parser> make_dynamic_parser(const Type& type, Context& context, const std::optional<Type>& json_type);

}  // namespace colwire::parse
