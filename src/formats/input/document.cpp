#include "formats/input/document.hpp"

#include <colwire/events.hpp>

#include <optional>

#include "base/fail.hpp"
#include "parse/scanner.hpp"
#include "types/schema_limits.hpp"

namespace colwire::formats {
namespace {

/// The members of a document. A call that returns false has stopped where the text is wrong, or at its end.
class DocumentScanner {
 public:
  DocumentScanner(std::string_view text, const Limits& limits)
      : in_(text, parse::Form::json, limits.max_depth + levels_around_values), limits_(limits) {}

  std::string_view rest() const { return in_.rest(); }
  const std::optional<std::string>& exception() const { return exception_; }

  /// Up to the first row.
  bool head(DocumentHead& head) {
    std::string key;
    if (!in_.accept('{') || !read_key(key) || !in_.list('[', ']', [&] { return read_column(head); })) return false;
    while (true) {
      if (!in_.accept(',') || !read_key(key)) return false;
      if (key == "data") break;
      if (!read_other(key)) return false;
    }
    if (!in_.accept('[') || in_.at_end()) return false;
    head.is_compact = in_.peek() == '[';
    return true;
  }

  /// From the bracket after the last row.
  bool tail(DocumentTail& tail) {
    if (!in_.accept(']')) return false;
    for (std::string key; in_.accept(',');) {
      if (!read_key(key)) return false;
      if (key == "data" || key == "meta") fail(ErrorCode::corrupt, "the document has a second {}", excerpt(key));
      const bool good = key == "totals" ? read_totals(tail) : key == "extremes" ? read_extremes(tail) : read_other(key);
      if (!good) return false;
    }
    return in_.accept('}') && in_.at_end();
  }

 private:
  static constexpr std::uint64_t levels_around_values = 2;  // Those of "extremes", and of a row in it.

  bool read_key(std::string& key) {
    parse::Token token;
    if (!in_.key(token)) return false;
    key = token.unescaped(scratch_);
    return true;
  }

  bool read_string(std::optional<std::string>& text) {
    parse::Token token;
    if (in_.peek() != '"' || !in_.value(token)) return false;
    text = token.unescaped(scratch_);
    return true;
  }

  bool pass_value() {
    parse::Token token;
    return in_.value(token);
  }

  bool read_other(std::string_view key) { return key == "exception" ? read_string(exception_) : pass_value(); }

  bool read_column(DocumentHead& head) {
    types::check_column_cost(head.names.size() + 1, limits_);
    std::optional<std::string> name;
    std::optional<std::string> type;
    const auto read_member = [&] {
      std::string key;
      return read_key(key) && (key == "name" ? read_string(name) : key == "type" ? read_string(type) : pass_value());
    };
    if (!in_.list('{', '}', read_member) || !name || !type) return false;
    head.names.push_back(*std::move(name));
    head.types.push_back(*std::move(type));
    return true;
  }

  bool read_totals(DocumentTail& tail) {
    parse::Token row;
    if ((in_.peek() != '{' && in_.peek() != '[') || !in_.value(row)) return false;
    tail.totals = fmt::format("{}]}}", row.text);
    return true;
  }

  bool read_extremes(DocumentTail& tail) {
    parse::Token least;
    parse::Token greatest;
    const auto read_member = [&] {
      std::string key;
      return read_key(key) && (key == "min" ? in_.value(least) : key == "max" ? in_.value(greatest) : pass_value());
    };
    if (!in_.list('{', '}', read_member) || least.form != parse::Form::json || greatest.form != parse::Form::json) {
      return false;
    }
    tail.extremes = fmt::format("{},{}]}}", least.text, greatest.text);
    return true;
  }

  parse::Scanner in_;
  Limits limits_;
  Buffer scratch_;
  std::optional<std::string> exception_;
};

void throw_exception_of(const DocumentScanner& document) {
  if (const std::optional<std::string>& message = document.exception()) {
    throw ServerException::from_message(*message).to_error();
  }
}

[[noreturn]] void fail_cut_document(Window& window) {
  window.keep({});
  window.expect_end();  // The source's own failure says more.
  fail(ErrorCode::truncated, "the input ends inside the JSON document; it is cut short");
}

class DocumentSplitter final : public Splitter {
 public:
  DocumentSplitter(std::unique_ptr<Splitter> rows, char opening_bracket)
      : rows_(std::move(rows)), opening_bracket_(opening_bracket) {}

  bool split(std::string_view& text, bool last, Row& row) override {
    while (!text.empty() && (is_space(text.front()) || text.front() == ',')) text.remove_prefix(1);
    if (text.empty() || text.front() == ']') return false;
    if (text.front() == opening_bracket_) return rows_->split(text, last, row);
    fail(ErrorCode::corrupt, R"(expected a row or the end of "data", found {})", excerpt(text));
  }

 private:
  std::unique_ptr<Splitter> rows_;
  char opening_bracket_;
};

}  // namespace

bool starts_document(std::string_view text) {
  parse::Scanner in(text, parse::Form::json, 1);
  parse::Token key;
  return in.accept('{') && in.key(key) && key.text == "meta" && (in.peek() == '[' || in.at_end());
}

DocumentHead read_document_head(Window& window, const Limits& limits) {
  while (true) {
    DocumentScanner document(window.bytes(), limits);
    DocumentHead head;
    const bool whole = document.head(head);
    throw_exception_of(document);
    if (whole) {
      window.keep(document.rest());
      return head;
    }
    if (!document.rest().empty()) {
      const Error error(ErrorCode::corrupt,
                        fmt::format(R"(expected a name and a type for each column in "meta", and then the array )"
                                    R"("data", found {})",
                                    excerpt(document.rest())));
      throw window.error_at(document.rest().data(), error.with({"if each object is a row", "format", "JSONEachRow"}));
    }
    if (!window.extend()) fail_cut_document(window);
  }
}

std::unique_ptr<Splitter> document_splitter(std::unique_ptr<Splitter> rows, char opening_bracket) {
  return std::make_unique<DocumentSplitter>(std::move(rows), opening_bracket);
}

DocumentTail read_document_tail(Window& window, const Limits& limits) {
  while (window.extend()) {
  }
  if (!trimmed(window.bytes()).starts_with(']')) fail_cut_document(window);
  DocumentScanner document(window.bytes(), limits);
  DocumentTail tail;
  const bool whole = document.tail(tail);
  throw_exception_of(document);
  window.keep(document.rest());
  if (whole) return tail;
  if (document.rest().empty()) fail_cut_document(window);
  fail(ErrorCode::corrupt, "expected the end of the JSON document and nothing after it, found {}",
       excerpt(document.rest()));
}

}  // namespace colwire::formats
