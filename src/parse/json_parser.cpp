// The parser of the JSON type: a document becomes a flat set of dotted paths.

#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "base/budget.hpp"
#include "base/fail.hpp"
#include "columns/name_index.hpp"
#include "parse/parsers.hpp"
#include "parse/scanner.hpp"
#include "types/make_type.hpp"

namespace colwire::parse {
namespace {

bool is_below(std::string_view path, std::string_view parent) {
  return path.size() > parent.size() && path[parent.size()] == '.' && path.starts_with(parent);
}

class JsonParser final : public ParserOf<JsonParser> {
 public:
  JsonParser(const Type& type, Context& context)
      : ParserOf(type, context),
        dynamic_(make_parser(types::dynamic(), context, type)),
        typed_paths_(type.child_names()) {
    for (const Type& typed : type.children()) typed_.push_back(make_parser(typed, context, type));
    for (const std::string& pattern : type.node().dynamic.skipped_patterns) compile(pattern);
  }

  bool read(const Token& token, Builder& builder) {
    if (!is_blank(token)) {
      Scanner in(token.unescaped(scratch_), Form::json, context_.settings.limits.max_depth);
      path_.clear();
      fits_ = true;
      if (!read_object(in, builder) || !in.at_end()) return fits_ && refuse(in.at_end() ? token.text : in.rest());
    }
    builder.end_object();
    return true;
  }

 private:
  /// A dozen bytes can stand for megabytes of program, which take their time to build.
  void compile(const std::string& pattern) {
    const std::uint64_t limit = context_.settings.limits.max_type_bytes;
    RE2::Options options(RE2::Quiet);
    options.set_max_mem(static_cast<std::int64_t>(std::max(limit, Limits().max_type_bytes) / 128));
    Budget::charge(options.max_mem());
    const RE2& compiled = skipped_patterns_.emplace_back(pattern, options);
    if (compiled.error_code() == RE2::ErrorPatternTooLarge) {
      fail_limit("the program of the regular expression " + excerpt(pattern), "max_type_bytes", limit);
    }
    if (compiled.ok()) return;
    fail(ErrorCode::corrupt, "expected a regular expression after SKIP REGEXP, found {}", excerpt(pattern));
  }

  bool read_object(Scanner& in, Builder& builder) {
    const std::size_t prefix = path_.size();
    return in.list('{', '}', [&] {
      Token key;
      if (!in.key(key)) return false;
      path_.truncate(prefix);
      key.unescape_to(path_);
      return read_member(in, builder);
    });
  }

  bool read_member(Scanner& in, Builder& builder) {
    const std::string_view path = path_.view();
    if (const std::uint64_t most = context_.settings.limits.max_type_bytes; path.size() > most) {
      fail_limit("a JSON path", "max_type_bytes", most);
    }
    Token value;
    if (is_skipped(path)) return in.value(value);

    const std::size_t index = typed_paths_.find(path);
    const bool typed = index != typed_paths_.size();
    if (in.peek() == '{' && !(typed && takes_object(index, builder))) {
      path_.push('.');
      return read_object(in, builder);
    }
    if (!in.value(value)) return false;
    if (!value.has_value()) return true;
    fits_ = (typed ? typed_[index] : dynamic_)->append(value, builder.path(path)) || context_.refuse_within(path);
    return fits_;
  }

  /// If not, the object's members are paths of their own, beside the typed one.
  bool takes_object(std::size_t index, Builder& builder) const {
    const std::span<const std::string> names = type_.child_names();
    const auto next = std::ranges::lower_bound(names, names[index] + '.');
    return builder.child(index).size() == builder.size() && (next == names.end() || !is_below(*next, names[index]));
  }

  bool is_skipped(std::string_view path) const {
    const std::vector<std::string>& skipped = type_.node().dynamic.skipped_paths;
    for (std::size_t end = 0; !skipped.empty() && end <= path.size(); ++end) {
      end = std::min(path.find('.', end), path.size());
      if (std::ranges::binary_search(skipped, path.substr(0, end), std::less<>())) return true;
    }
    return !skipped_patterns_.empty() && std::ranges::any_of(skipped_patterns_, [path](const RE2& pattern) {
      return RE2::PartialMatch(path, pattern);
    });
  }

  std::unique_ptr<Parser> dynamic_;
  NameIndex typed_paths_;
  std::vector<std::unique_ptr<Parser>> typed_;
  std::deque<RE2> skipped_patterns_;
  Buffer path_;
  bool fits_ = true;  // False once a member's parser has refused it, and said why.
};

}  // namespace

std::unique_ptr<Parser> make_json_parser(const Type& type, Context& context) {
  return std::make_unique<JsonParser>(type, context);
}

}  // namespace colwire::parse
