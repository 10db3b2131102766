// The short ways through text must agree with the careful ones, wherever a value starts and ends.

#include <colwire/formats.hpp>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "parse/guess.hpp"
#include "parse/parsers.hpp"
#include "parse/scanner.hpp"
#include "support/bytes.hpp"

namespace colwire::parse {
namespace {

using Strings = std::vector<std::string>;

class Dice {
 public:
  std::size_t below(std::size_t count) { return random_() % count; }

  template <typename Range>
  auto one_of(const Range& range) {
    return range[below(std::size(range))];
  }

  /// Mostly letters, so that the characters of `odd` are near or far apart.
  std::string text(std::size_t size, std::string_view odd) {
    std::string text(size, 'x');
    for (std::size_t left = below(4) * below(4); size != 0 && left > 0; --left) text[below(size)] = one_of(odd);
    return text;
  }

 private:
  std::mt19937 random_{1};
};

/// A text whose padding holds `after`, which must make no difference.
class Padded {
 public:
  Padded(std::string_view text, char after) : bytes_(std::string(text) + std::string(buffer_padding, after)) {}
  std::string_view view() const { return {bytes_.data(), bytes_.size() - buffer_padding}; }

 private:
  std::string bytes_;
};

std::string escaped(std::string_view text, std::string_view marks, char escape) {
  std::string out;
  for (const char c : text) out += marks.find(c) == std::string_view::npos ? std::string{c} : std::string{escape, c};
  return out;
}

/// The bytes that a token gives, or the message that refuses it.
std::string outcome(Parser& parser, const Context& context, const Type& type, const Token& token) {
  Builder builder(type);
  if (!parser.append(token, builder)) return context.error("c").what();
  return std::string(builder.finish().at(0).bytes());
}

void expect_agreement(const Strings& types, const Strings& edges) {
  Dice dice;
  Strings texts = edges;
  for (int made = 0; made < 1500; ++made) {
    std::string text = dice.one_of(edges);
    const std::string_view put = dice.below(2) == 0 ? "0123456789" : "09-+.,:/ TZe\xb0\xff";
    text.replace(dice.below(text.size() + 1), dice.below(2), dice.below(4) == 0 ? 0 : 1, dice.one_of(put));
    texts.push_back(text);
  }
  for (const std::string& name : types) {
    const Type type = Type::parse(name);
    for (const Settings& settings : {Settings{}, Settings{.strict = true}, Settings{.decimal_comma = true}}) {
      Context context(settings);
      const auto quick = make_scalar_parser(type, context);
      const auto careful = make_careful_scalar_parser(type, context);
      for (std::size_t i = 0; i < texts.size(); ++i) {
        const Padded text(texts[i], dice.one_of(std::string_view("07.-:")));
        const Form any = dice.one_of(std::array{Form::field, Form::quoted_field, Form::string, Form::json});
        const Token token{text.view(), i < edges.size() ? Form::field : any};
        ASSERT_EQ(outcome(*quick, context, type, token), outcome(*careful, context, type, token))
            << name << ' ' << texts[i];
      }
    }
  }
}

TEST(PlainValues, ADynamicGivesEachTheTypeThatIsGuessedForItAlone) {
  const Strings scalars{"0",
                        "-0",
                        "7",
                        "-9223372036854775808",
                        "9223372036854775808",
                        "007",
                        "1.5",
                        "-0.0",
                        "1e3",
                        "0.1234567890123456789",
                        "9007199254740993.5",
                        "true",
                        "false",
                        "null",
                        R"("")",
                        R"("text")",
                        R"("\/a\/b")",
                        R"("2024-01-02")",
                        R"("\u0032024-01-02")",
                        R"("2024\/01\/02")",
                        R"("Jan 2 2024")",
                        R"("september 12, 2024")",
                        R"("Jan\/2\/2024")",
                        R"("wednesday, 3 Jan 2024 10:00")",
                        R"("1.2.2024")",
                        R"("March")",
                        R"("20240102")"};
  Strings texts = scalars;
  for (const std::string& first : scalars) {
    for (const std::string& second : scalars) texts.push_back(fmt::format("[{}, {}]", first, second));
  }
  texts.push_back("[" + test::repeated("1,", 40) + "2]");
  for (const Settings& settings : {Settings{}, Settings{.decimal_comma = true}, Settings{.date_format = "%B"}}) {
    for (const bool in_document : {false, true}) {
      Context context(settings);
      const Type dynamic = Type::parse("Dynamic");
      const auto parser =
          make_parser(dynamic, context, in_document ? std::optional(Type::parse("JSON")) : std::nullopt);
      for (const std::string& written : texts) {
        const Padded text(written, ' ');
        Token token;
        if (!Scanner(text.view(), Form::json, 10).value(token) || !token.has_value()) continue;
        Guess guess(in_document ? Guess::For::document : Guess::For::dynamic, context);
        guess.add(token);
        const Type type = guess.type();
        if (type.kind() == TypeKind::string && token.form == Form::json) continue;  // Such as 007.
        Builder want(type);
        Builder found(dynamic);
        const auto careful =
            make_parser(type, context, in_document ? std::optional(Type::parse("JSON")) : std::nullopt);
        const bool fits = careful->append(token, want);
        ASSERT_EQ(parser->append(token, found), fits) << written;
        if (!fits) continue;
        const Column values = found.finish().child(0);
        ASSERT_EQ(values.type(), type) << written;
        ASSERT_TRUE(values.at(0) == want.finish().at(0)) << written;
      }
    }
  }
}

TEST(PlainValues, IntegersAgree) {
  expect_agreement({"UInt8", "UInt16", "UInt32", "UInt64", "Int8", "Int16", "Int32", "Int64"},
                   {"",
                    "-",
                    "0",
                    "-0",
                    "127",
                    "-128",
                    "255",
                    "256",
                    "32767",
                    "-32768",
                    "65535",
                    "99999999",
                    "100000000",
                    "2147483647",
                    "-2147483648",
                    "4294967295",
                    "9999999999999999",
                    "9223372036854775807",
                    "-9223372036854775808",
                    "18446744073709551615",
                    "18446744073709551616",
                    "99999999999999999999"});
}

TEST(PlainValues, FractionsAgree) {
  expect_agreement({"Float32", "Float64", "Decimal(9, 0)", "Decimal(5, 2)", "Decimal(18, 9)", "Decimal(18, 18)"},
                   {"0", "-0", "-0.0", "1.", ".5", "0.1", "999.99", "-1000.00", "1.6777217", "1677721.7", "0.0000001",
                    "999999999.999999999", "9007199254740993", "900719925474099.3", "90071992547409.93",
                    "0.99999999999999999", "9999999999999999999"});
}

TEST(PlainValues, DatesAndTimesAgree) {
  expect_agreement({"Date", "Date32", "DateTime", "DateTime('Europe/Berlin')", "DateTime64(3)", "DateTime64(9)"},
                   {"0000-01-01", "1900-02-28", "1969-12-31", "2000-02-29", "2023-02-29", "2149-06-06", "9999-12-31",
                    "0000-02-29 00:00:00", "1970-01-01 00:00:00", "2106-02-07 06:28:15", "2024-03-31 02:30:00",
                    "2024-10-27 02:30:00", "2024-03-31T02:30:00Z", "1969-12-31 23:59:59.999", "2024-04-30T23:59:59.5Z",
                    "2262-04-11 23:47:16.854775807"});
}

TEST(PlainValues, AddressesAgree) {
  expect_agreement({"IPv4"}, {"", "0.0.0.0", "1.2.3", "1.2.3.4.5", "10.200.3.40", "001.02.3.4", "255.255.255.255"});
}

std::string json_string(std::string_view text) { return '"' + escaped(text, "\"\\/", '\\') + '"'; }

std::string nested_json(Dice& dice, int depth) {
  if (depth == 0) return json_string(dice.text(dice.below(40), "\"\\/'[]{}()"));
  std::string items = std::to_string(dice.below(1000));
  for (std::size_t left = dice.below(3); left > 0; --left) items += ',' + nested_json(dice, depth - 1);
  return dice.below(2) == 0 ? '[' + items + ']' : R"({"k":[)" + items + "]}";
}

TEST(Scanner, FindsTheEndOfAValueAndNoEndInAPartOfIt) {
  Dice dice;
  for (int round = 0; round < 2000; ++round) {
    const int depth = round % 4;
    const std::string value = nested_json(dice, depth);
    const Form syntax = dice.one_of(std::array{Form::json, Form::literal});
    const char after = dice.one_of(std::string_view("\"\\]}["));
    Token token;

    const Padded whole(value + ",1", after);
    Scanner in(whole.view(), syntax, 100);
    ASSERT_TRUE(in.value(token)) << value;
    ASSERT_EQ(in.rest(), ",1") << value;
    ASSERT_EQ(token.text, depth == 0 ? value.substr(1, value.size() - 2) : value);

    const Padded part(value.substr(0, dice.below(value.size())), after);
    in = Scanner(part.view(), syntax, 100);
    ASSERT_FALSE(in.value(token)) << part.view();
    ASSERT_EQ(in.rest(), "") << part.view();
  }
}

TEST(Scanner, FindsTheEndOfANumberOfAnyLength) {
  for (std::size_t size = 1; size < 70; ++size) {
    for (const std::string tail : {"", ".5", "e+7"}) {
      for (const std::string rest : {"", ",1", "/1", "]"}) {
        const Padded text(std::string(size, '1').append(tail).append(rest), '1');
        Scanner in(text.view(), Form::json, 100);
        Token token;
        ASSERT_TRUE(in.value(token));
        ASSERT_EQ(in.rest(), rest);
      }
    }
  }
}

std::vector<Value> read_values(std::string_view input, std::string_view format, std::string_view structure) {
  Reader reader = formats::open(memory_source(input),
                                {.format = formats::Format::parse(format), .structure = Schema::parse(structure)});
  std::vector<Value> values;
  while (const std::optional<Block> block = reader.next()) {
    for (std::size_t row = 0; row < block->rows(); ++row) values.push_back(block->column(0).at(row));
  }
  return values;
}

TEST(Strings, OfEveryLengthAreReadBack) {
  Dice dice;
  std::vector<Value> expected;
  std::map<std::string, std::string> inputs;
  for (std::size_t row = 0; row < 3000; ++row) {
    const std::string text = dice.text(row % 300, "\"'\\/,\t");
    expected.emplace_back(text);
    inputs["CSV"] += '"' + escaped(text, "\"", '"') + "\",1\n";
    inputs["TSV"] += escaped(text, "\\\t", '\\') + "\t1\n";
    inputs["Values"] += "('" + escaped(escaped(text, "\\", '\\'), "'", row % 2 == 0 ? '\'' : '\\') + "',1)";
    inputs["JSONEachRow"] += R"({"s":)" + json_string(text) + R"(,"n":1})";
    inputs["RowBinary"] += test::str(text) + '\1';
  }
  for (const auto& [format, input] : inputs) {
    EXPECT_TRUE(read_values(input, format, "s String, n UInt8") == expected) << format;
    EXPECT_TRUE(read_values(input, format, "s LowCardinality(String), n UInt8") == expected) << format;
  }
}

TEST(Dynamic, GivesAValueTheTypeThatItHasAlone) {
  const Strings values{"1",          "-1",     "1.5",        "true",       R"("a")",       R"("2024-01-02")", "[]",
                       "[null]",     "[1]",    "[1,-1]",     "[1,2.5]",    "[1,null]",     R"([1,"a"])",      "[[1]]",
                       R"([["a"]])", "[[],1]", R"({"a":1})", R"({"b":1})", R"({"a":"b"})", R"([{"a":1}])",    "{}"};
  Dice dice;
  std::string input;
  std::vector<Value> expected;
  for (int row = 0; row < 2500; ++row) {  // With more types than are remembered.
    const std::string line =
        fmt::format("[{}]\n", row % 2 == 0 ? dice.one_of(values) : fmt::format(R"({{"k{}":1}})", row));
    input += line;
    expected.push_back(read_values(line, "JSONCompactEachRow", "d Dynamic").at(0));
  }
  EXPECT_TRUE(read_values(input, "JSONCompactEachRow", "d Dynamic") == expected);
}

}  // namespace
}  // namespace colwire::parse
