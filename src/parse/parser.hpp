#pragma once

#include <colwire/type.hpp>

#include <cstddef>
#include <memory>
#include <span>

#include "columns/builder.hpp"
#include "parse/context.hpp"
#include "parse/token.hpp"

namespace colwire::parse {

/// Reads values of one type. Whatever depends on the type is decided once, when the parser is made, and tokens come
/// many at a time, so that a column of scalars costs one virtual call.
class Parser {
 public:
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  virtual ~Parser() = default;

  /// Appends values until it refuses one, and returns how many it took; the context then says why. A token with no
  /// value gives the type's default, as in ClickHouse. After a refusal or an exception, truncate the builder.
  virtual std::size_t append_all(std::span<const Token> tokens, Builder& builder) = 0;

  bool append(const Token& token, Builder& builder) { return append_all({&token, 1}, builder) == 1; }

 protected:
  Parser(Type type, Context& context) : type_(std::move(type)), context_(context) {}

  bool refuse(std::string_view text, Problem problem = Problem::malformed) {
    return context_.refuse(type_, text, problem);
  }

  Type type_;
  Context& context_;
  Buffer scratch_;
};

/// `context` must outlive the parser. `json_type` is that of the column whose path the values are in, if any:
/// a Dynamic there infers its types by other rules.
std::unique_ptr<Parser> make_parser(const Type& type, Context& context, const std::optional<Type>& json_type = {});

/// Whether the token is how files say "nothing here" where no string can be meant: an empty field, or the word NULL.
inline bool is_blank(const Token& token) {
  return token.is_field() && (token.text.empty() || token.text == "NULL" || token.text == "null");
}

}  // namespace colwire::parse
