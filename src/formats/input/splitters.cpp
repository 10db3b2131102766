#include "formats/input/splitters.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "base/fail.hpp"
#include "formats/input/column_names.hpp"
#include "parse/scanner.hpp"
#include "parse/spelling.hpp"
#include "types/schema_limits.hpp"

namespace colwire::formats {
namespace {

using parse::Escapes;
using parse::Form;
using parse::Token;

/// For a scanner that stopped at `rest`: false if that is the end of the text, and otherwise an error.
bool incomplete_or_fail(std::string_view& text, std::string_view rest, std::string_view expected) {
  if (rest.empty()) return false;
  text = rest;
  const std::string_view line = rest.substr(0, std::min<std::size_t>(rest.find_first_of("\r\n"), 40));
  fail(ErrorCode::corrupt, "expected {}, found {}", expected, line.empty() ? "the end of the line" : excerpt(line));
}

/// Moves `text` past the line end that `rest` starts with. False if there is none yet.
bool end_line(std::string_view& text, std::string_view rest, bool last) {
  if (!last && (rest.empty() || rest == "\r")) return false;
  text = rest.substr(rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
  return true;
}

void skip_any(std::string_view& text, std::string_view marks) {
  while (!text.empty() && (is_space(text.front()) || std::ranges::count(marks, text.front()) != 0)) {
    text.remove_prefix(1);
  }
}

/// Overwrites the tokens of a row, which mostly has as many as the row before.
class RowFiller {
 public:
  RowFiller(Row& row, const Limits& limits) : row_(row), limits_(limits), next_(row.begin()) {}
  RowFiller(const RowFiller&) = delete;
  RowFiller& operator=(const RowFiller&) = delete;
  ~RowFiller() { row_.erase(next_, row_.end()); }

  std::size_t count() const { return next_ - row_.begin(); }

  Token& add() {
    if (next_ == row_.end()) [[unlikely]] {
      next_ = grow(row_, limits_);
    }
    return *next_++;
  }

 private:
  [[gnu::noinline]] static Row::iterator grow(Row& row, const Limits& limits) {
    types::check_column_cost(row.size() + 1, limits);
    return row.emplace(row.end());
  }

  Row& row_;
  const Limits& limits_;
  Row::iterator next_;
};

class CsvSplitter final : public Splitter {
 public:
  CsvSplitter(char delimiter, const Limits& limits, std::vector<Type> types)
      : delimiter_(delimiter), limits_(limits), types_(std::move(types)) {}

  bool split(std::string_view& text, bool last, Row& row) override {
    if (text.empty()) return false;
    const auto [stop, good] =
        types_.empty() || at_line_end(text) ? split_fields<false>(text, row) : split_fields<true>(text, row);
    const std::string_view rest(stop, text.data() + text.size());
    if (!good) {
      return incomplete_or_fail(text, rest, "a field for each element of a tuple");
    }
    if (at_line_end(rest)) return end_line(text, rest, last);
    return incomplete_or_fail(text, rest,
                              fmt::format("{} or the end of the line after a closing quote (a quote inside a field is "
                                          "written twice)",
                                          excerpt({&delimiter_, 1})));
  }

 private:
  struct Stop {
    const char* at;
    bool good;
  };

  static bool at_line_end(std::string_view rest) { return rest.empty() || rest[0] == '\n' || rest[0] == '\r'; }

  /// Without types, nothing in the loop is a call, and the scanner stays in registers.
  template <bool Typed>
  [[gnu::flatten]] Stop split_fields(std::string_view text, Row& row) const {
    parse::CsvScanner in(text, delimiter_);
    RowFiller fields(row, limits_);
    bool good = true;
    do {
      const std::size_t place = fields.count();
      good = Typed && place < types_.size() ? in.value(types_[place], fields.add()) : in.field(fields.add());
    } while (good && in.accept_delimiter());
    return {in.rest().data(), good};
  }

  char delimiter_;
  Limits limits_;
  std::vector<Type> types_;
};

class TsvSplitter final : public Splitter {
 public:
  TsvSplitter(bool raw, char line_end, const Limits& limits)
      : escape_(raw ? '\t' : '\\'), line_end_(line_end), limits_(limits) {}

  [[gnu::flatten]] bool split(std::string_view& text, bool last, Row& row) override {
    if (text.empty()) return false;
    const char* const end = text.data() + text.size();
    const char line_end = line_end_;
    const char escape = escape_;
    RowFiller fields(row, limits_);
    for (const char* at = text.data();; ++at) {
      const char* const first = at;
      Escapes escapes = Escapes::none;
      while ((at = parse::find_padded(at, end, '\t', line_end, escape)) != end && *at == '\\') {
        escapes = Escapes::tsv;
        at += end - at > 1 ? 2 : 1;
      }
      const bool ends_row = at == end || *at != '\t';
      const char* const stop = ends_row && at != first && at[-1] == '\r' ? at - 1 : at;
      fields.add().set(first, stop, parse::is_escaped_null(first, stop) ? Form::null : Form::field, escapes);
      if (ends_row) return end_line(text, {at, end}, last);
    }
  }

 private:
  char escape_;  // Where there is none, a tab again.
  char line_end_;
  Limits limits_;
};

class NullSplitter final : public Splitter {
 public:
  NullSplitter(std::unique_ptr<Splitter> fields, std::string null)
      : fields_(std::move(fields)), null_(std::move(null)) {}

  bool split(std::string_view& text, bool last, Row& row) override {
    if (!fields_->split(text, last, row)) return false;
    for (Token& token : row) parse::respell_null(token, null_);
    return true;
  }

 private:
  std::unique_ptr<Splitter> fields_;
  std::string null_;
};

class ListSplitter final : public Splitter {
 public:
  ListSplitter(bool json, const Limits& limits) : json_(json), limits_(limits) {}

  bool split(std::string_view& text, bool /*last*/, Row& row) override {
    skip_any(text, ",;");
    parse::Scanner in(text, json_ ? Form::json : Form::literal, limits_.max_depth);
    RowFiller values(row, limits_);
    const auto read_value = [&] {
      Token& token = values.add();
      return in.value(token) || take_default(in, token);
    };
    if (!in.row(json_ ? '[' : '(', json_ ? ']' : ')', read_value)) {
      return incomplete_or_fail(text, in.rest(),
                                json_ ? "a row that is a JSON array" : "a row of literals, such as (1,'a')");
    }
    text = in.rest();
    return true;
  }

 private:
  bool take_default(parse::Scanner& in, Token& token) const {
    constexpr std::string_view keyword = "DEFAULT";
    token = {in.rest().substr(0, keyword.size()), Form::absent};
    return !json_ && equal_ignoring_case(token.text, keyword) && in.accept_exactly(token.text);
  }

  bool json_;
  Limits limits_;
};

class ObjectSplitter final : public Splitter {
 public:
  ObjectSplitter(KeyPlaces places, std::size_t width, const Limits& limits)
      : places_(std::move(places)), width_(width), limits_(limits) {}

  bool split(std::string_view& text, bool last, Row& row) override {
    // The rows may be the items of one array.
    const std::string_view before = text;
    skip_any(text, ",[]");
    for (const char mark : before.substr(0, before.size() - text.size())) {
      if (mark == '[' || mark == ']') in_array_ = mark == '[';
    }
    if (last && text.empty() && in_array_ == true) {
      fail(ErrorCode::truncated, "the input ends inside the array of rows; it is cut short");
    }
    parse::Scanner in(text, Form::json, limits_.max_depth);
    row.assign(width_, Token{});
    std::size_t member = 0;
    if (!in.row('{', '}', [&] { return read_member(in, top_, member++, row); })) {
      return incomplete_or_fail(text, in.rest(), "a row that is a JSON object");
    }
    text = in.rest();
    return true;
  }

  bool has_passed_brackets() const override { return in_array_.has_value(); }

 private:
  /// Rows mostly have the keys of the row before, in the same order, and then no key is looked up.
  struct Key {
    std::string written;  // With its quotes and colon.
    std::size_t place = no_column;
    bool is_group = false;
    std::string name;          // With those of the groups around it: `m.name`.
    std::vector<Key> members;  // Of a group.
  };

  [[gnu::always_inline]] bool read_member(parse::Scanner& in, Key& group, std::size_t member, Row& row) {
    if (member == group.members.size()) add_member(group);
    Key& key = group.members[member];
    if ((key.written.empty() || !in.accept_exactly(key.written)) && !learn(in, group, key)) return false;
    if (key.place == no_column) return key.is_group ? read_group(in, key, row) : in.value(unwanted_);
    if (key.place >= row.size()) row.resize(key.place + 1);
    return in.value(row[row[key.place].form == Form::absent ? key.place : place_for_repeat(key, row)]);
  }

  [[gnu::noinline]] std::size_t place_for_repeat(const Key& key, const Row& row) const {
    for (std::size_t place = key.place; places_.next_place;) {
      place = places_.next_place(key.name, place);
      if (place == no_column) break;
      if (row[place].form == Form::absent) return place;
    }
    fail(ErrorCode::corrupt, "the key {} appears twice in one row", excerpt(key.name));
  }

  [[gnu::noinline]] void add_member(Key& group) const {
    types::check_column_cost(group.members.size() + 1, limits_);
    group.members.emplace_back();
  }

  /// A null has no members. Any other value that is no object is that of an unknown key.
  [[gnu::noinline]] bool read_group(parse::Scanner& in, Key& group, Row& row) {
    std::size_t member = 0;
    if (in.peek() == '{') return in.list('{', '}', [&] { return read_member(in, group, member++, row); });
    if (!in.value(unwanted_) || in.at_end()) return false;
    return unwanted_.form == Form::null || places_.place_of(group.name) == no_column;
  }

  [[gnu::noinline]] bool learn(parse::Scanner& in, const Key& group, Key& key) {
    const char* const first = in.rest().data();
    Token name;
    if (!in.key(name)) return false;
    key.written.clear();  // So that it is learnt again if it is refused.
    key.members.clear();
    key.name.assign(group.name).append(group.is_group ? "." : "").append(name.unescaped(scratch_));
    if (const auto renamed = places_.rename.find(key.name); renamed != places_.rename.end()) key.name = renamed->second;
    key.is_group = places_.is_group && places_.is_group(key.name);
    key.place = key.is_group ? no_column : places_.place_of(key.name);
    key.written.assign(first, in.rest().data());
    return true;
  }

  KeyPlaces places_;
  std::size_t width_;
  Limits limits_;
  Key top_;
  std::optional<bool> in_array_;  // Not known before a bracket.
  Token unwanted_;
  Buffer scratch_;
};

}  // namespace

std::unique_ptr<Splitter> csv_splitter(char delimiter, const Limits& limits, std::vector<Type> types) {
  return std::make_unique<CsvSplitter>(delimiter, limits, std::move(types));
}

std::unique_ptr<Splitter> tsv_splitter(bool raw, char line_end, const Limits& limits) {
  return std::make_unique<TsvSplitter>(raw, line_end, limits);
}

std::unique_ptr<Splitter> with_null(std::unique_ptr<Splitter> splitter, std::string null) {
  return std::make_unique<NullSplitter>(std::move(splitter), std::move(null));
}

std::unique_ptr<Splitter> list_splitter(Family family, const Limits& limits) {
  return std::make_unique<ListSplitter>(family != Family::values, limits);
}

std::unique_ptr<Splitter> object_splitter(KeyPlaces places, std::size_t width, const Limits& limits) {
  return std::make_unique<ObjectSplitter>(std::move(places), width, limits);
}

}  // namespace colwire::formats
