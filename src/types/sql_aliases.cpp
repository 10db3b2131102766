#include "types/sql_aliases.hpp"

#include <algorithm>
#include <array>

#include "base/ascii.hpp"
#include "base/split.hpp"
#include "types/kind_table.hpp"

namespace colwire {
namespace {

struct Family {
  std::string_view name;
  std::string_view spellings;  // Separated by spaces; any letter case matches.
};

constexpr auto families = std::to_array<Family>({
    {"Int8", "tinyint int1 byte"},
    {"Int16", "smallint"},
    {"Int32", "int integer mediumint"},
    {"Int64", "bigint signed"},
    {"UInt16", "year"},
    {"UInt64", "unsigned bit set"},
    {"Float32", "float real single"},
    {"Float64", "double"},
    {"Bool", "bool boolean"},
    {"String",
     "char character nchar national varchar varchar2 nvarchar varbinary bytea "
     "text tinytext mediumtext longtext clob blob tinyblob mediumblob longblob"},
    {"FixedString", "binary"},
    {"Decimal", "decimal dec numeric fixed"},
    {"Decimal32", "decimal32"},
    {"Decimal64", "decimal64"},
    {"Decimal128", "decimal128"},
    {"Decimal256", "decimal256"},
    {"Date", "date"},
    {"Date32", "date32"},
    {"DateTime", "datetime timestamp"},
    {"DateTime32", "datetime32"},
    {"DateTime64", "datetime64"},
    {"Time", "time"},
    {"Time64", "time64"},
    {"Enum", "enum"},
    {"Enum8", "enum8"},
    {"Enum16", "enum16"},
    {"IPv4", "inet4"},
    {"IPv6", "inet6"},
    {"JSON", "json"},
    {"Geometry", "geometry"},
});

bool lists(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    if (equal_ignoring_case(take_until(words, ' '), word)) return true;
  }
  return false;
}

bool accept_string_suffix(Lexer& in) {
  return in.accept_word("varying") || (in.accept_word("large") && in.accept_word("object"));
}

void skip_sizes(Lexer& in) {
  if (in.accept("(")) in.list_until(")", [&] { in.unsigned_integer(); });
}

}  // namespace

std::string_view read_family_name(Lexer& in) {
  const std::string_view word = in.word("a type");
  const auto* family = std::ranges::find_if(families, [&](const Family& f) { return lists(f.spellings, word); });
  std::string_view name = family == families.end() ? word : family->name;

  if (equal_ignoring_case(word, "national") && !in.accept_word("char") && !in.accept_word("character")) return word;
  if (equal_ignoring_case(word, "double")) in.accept_word("precision");
  if (lists("char character nchar national binary", word) && accept_string_suffix(in)) name = "String";

  const auto* row = std::ranges::find(kind_table, name, &KindFacts::name);
  if (row == kind_table.end()) return name;
  if (is_integer(row->kind) || is_float(row->kind) || row->kind == TypeKind::string) skip_sizes(in);
  if (family != families.end() && is_signed_integer(row->kind)) {
    if (!in.accept_word("signed") && in.accept_word("unsigned")) {
      row -= &facts(TypeKind::int8) - &facts(TypeKind::uint8);
    }
    skip_sizes(in);
  }
  return row->name;
}

}  // namespace colwire
