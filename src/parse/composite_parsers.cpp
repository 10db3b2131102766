// The parsers of Nullable, Array, Map and Tuple.

#include <algorithm>
#include <vector>

#include "columns/name_index.hpp"
#include "parse/parsers.hpp"
#include "parse/scanner.hpp"
#include "parse/spelling.hpp"

namespace colwire::parse {
namespace {

/// It gives the type's default to a token without a value, whatever the settings.
std::unique_ptr<Parser> parser_of_kind(const Type& type, Context& context, const std::optional<Type>& json_type);

class NullableParser final : public Parser {
 public:
  NullableParser(const Type& type, Context& context)
      : Parser(type, context),
        values_(parser_of_kind(type.child(0), context, std::nullopt)),
        takes_any_text_(type.child(0).kind() == TypeKind::string || type.child(0).kind() == TypeKind::fixed_string) {}

  std::size_t append_all(std::span<const Token> tokens, Builder& builder) override {
    for (std::size_t first = 0, last = 0; first < tokens.size(); first = ++last) {
      while (last < tokens.size() && !spells_null(tokens[last])) ++last;
      const std::span<const Token> run = tokens.subspan(first, last - first);
      std::ranges::transform(run, builder.extend_null_map(run.size()),
                             [](const Token& token) { return token.has_value() ? '\0' : '\1'; });
      if (const std::size_t taken = values_->append_all(run, builder.child(0)); taken != run.size())
        return first + taken;
      if (last < tokens.size()) builder.append_default();
    }
    return tokens.size();
  }

 private:
  /// Whether a field that has a value stands for NULL all the same.
  bool spells_null(const Token& token) const {
    if (takes_any_text_ || !token.is_field() || (!token.text.empty() && is_digit(token.text[0]))) return false;
    return is_blank({trimmed(token.text), token.form}) && !type_.child(0).enum_value(token.text);
  }

  std::unique_ptr<Parser> values_;
  bool takes_any_text_;
};

/// A value in brackets. `Derived::read_list(scanner, form, builder)` reads it.
template <typename Derived>
class ListParser : public ParserOf<ListParser<Derived>> {
 public:
  using ParserOf<ListParser>::ParserOf;

  bool read(const Token& token, Builder& builder) {
    if (is_blank(token)) {
      builder.append_default();
      return true;
    }
    // TSV does not escape these as a whole: the backslashes are those of the strings inside.
    const std::string_view text = token.escapes == Escapes::tsv ? token.text : token.unescaped(this->scratch_);
    Scanner in(text, token.form == Form::json ? Form::json : Form::literal, this->context_.settings.limits.max_depth);
    return static_cast<Derived*>(this)->read_list(in, token.form, builder);
  }
};

class ArrayParser final : public ListParser<ArrayParser> {
 public:
  ArrayParser(const Type& type, Context& context, const std::optional<Type>& json_type)
      : ListParser(type, context), items_(make_parser(type.child(0), context, json_type)) {}

  bool read_list(Scanner& in, Form /*form*/, Builder& builder) {
    const std::string_view text = in.rest();
    std::size_t count = 0;
    bool fits = true;
    const auto flush = [&] {
      fits = items_->append_all(std::span(batch_).first(count), builder.child(0)) == count;
      count = 0;
      return fits;
    };
    const bool whole =
        in.list('[', ']', [&] { return in.value(batch_[count]) && (++count < batch_.size() || flush()); });
    if (!fits) return false;
    if (!whole || !in.at_end()) return refuse(text);
    if (!flush()) return false;
    builder.end_array();
    return true;
  }

 private:
  std::unique_ptr<Parser> items_;
  std::array<Token, 32> batch_;
};

class MapParser final : public ListParser<MapParser> {
 public:
  MapParser(const Type& type, Context& context)
      : ListParser(type, context),
        keys_(make_parser(type.child(0).child(0), context)),
        values_(make_parser(type.child(0).child(1), context)) {}

  bool read_list(Scanner& in, Form /*form*/, Builder& builder) {
    const std::string_view text = in.rest();
    Builder& entries = builder.child(0);
    bool fits = true;
    const bool whole = in.list('{', '}', [&] {
      Token key;
      Token value;
      if (!in.key(key) || !in.value(value)) return false;
      fits = keys_->append(key, entries.child(0)) && values_->append(value, entries.child(1));
      entries.end_tuple();
      return fits;
    });
    if (!fits) return false;
    if (!whole || !in.at_end()) return refuse(text);
    builder.end_array();
    return true;
  }

 private:
  std::unique_ptr<Parser> keys_;
  std::unique_ptr<Parser> values_;
};

class TupleParser final : public ListParser<TupleParser> {
 public:
  TupleParser(const Type& type, Context& context)
      : ListParser(type, context), names_(type.child_names()), tokens_(type.children().size()) {
    for (const Type& element : type.children()) elements_.push_back(make_parser(element, context));
  }

  bool read_list(Scanner& in, Form form, Builder& builder) {
    const bool found = form == Form::csv_tuple ? split_fields(in.rest())
                       : in.peek() == '{'      ? split_object(in)
                                               : split_list(in);
    if (!found) return false;
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (elements_[i]->append(tokens_[i], builder.child(i))) continue;
      return context_.refuse_within(type_.child_names().empty() ? std::to_string(i + 1) : type_.child_names()[i]);
    }
    builder.end_tuple();
    return true;
  }

 private:
  /// The same steps found these fields, so they cannot fail.
  bool split_fields(std::string_view text) {
    CsvScanner in(text, context_.settings.csv_delimiter);
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      in.value(type_.child(i), tokens_[i]);
      if (context_.settings.null) respell_null(tokens_[i], *context_.settings.null);
      in.accept_delimiter();
    }
    return !tokens_.empty() || text.empty() || text == "()" || refuse(text);
  }

  bool split_list(Scanner& in) {
    const std::string_view text = in.rest();
    const bool json = in.syntax() == Form::json;
    std::size_t count = 0;
    const bool whole = in.list(json ? '[' : '(', json ? ']' : ')',
                               [&] { return count < tokens_.size() && in.value(tokens_[count++]); });
    return (whole && count == tokens_.size() && in.at_end()) || refuse(text);
  }

  bool split_object(Scanner& in) {
    const std::string_view text = in.rest();
    std::ranges::fill(tokens_, Token{});
    Problem problem = Problem::none;
    std::string_view name;
    const bool whole = in.list('{', '}', [&] {
      Token key;
      if (!in.key(key)) return false;
      name = key.unescaped(key_);
      const std::size_t index = names_.find(name);
      if (index == names_.size()) {
        problem = Problem::unknown_key;
      } else if (tokens_[index].form != Form::absent) {
        problem = Problem::repeated_key;
      }
      return problem == Problem::none && in.value(tokens_[index]);
    });
    if (problem != Problem::none) return refuse(name, problem);
    return (whole && in.at_end()) || refuse(text);
  }

  std::vector<std::unique_ptr<Parser>> elements_;
  NameIndex names_;
  std::vector<Token> tokens_;
  Buffer key_;
};

std::unique_ptr<Parser> parser_of_kind(const Type& type, Context& context, const std::optional<Type>& json_type) {
  switch (type.kind()) {
    case TypeKind::low_cardinality: return make_parser(type.child(0), context);  // Its builder takes plain values.
    case TypeKind::nullable: return std::make_unique<NullableParser>(type, context);
    case TypeKind::qbit:
    case TypeKind::array: return std::make_unique<ArrayParser>(type, context, json_type);
    case TypeKind::map: return std::make_unique<MapParser>(type, context);
    case TypeKind::tuple: return std::make_unique<TupleParser>(type, context);
    case TypeKind::variant: return make_variant_parser(type, context);
    case TypeKind::dynamic: return make_dynamic_parser(type, context, json_type);
    case TypeKind::json: return make_json_parser(type, context);
    default: return make_scalar_parser(type, context);
  }
}

}  // namespace

std::unique_ptr<Parser> make_parser(const Type& type, Context& context, const std::optional<Type>& json_type) {
  std::unique_ptr<Parser> parser = parser_of_kind(type, context, json_type);
  if (type.admits_null() || type.kind() == TypeKind::nothing || type.layout() == Layout::dictionary) return parser;
  return minding_gaps(std::move(parser), type, context);
}

}  // namespace colwire::parse
