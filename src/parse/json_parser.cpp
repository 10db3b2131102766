// The parser of the JSON type: a document becomes a flat set of dotted paths.

#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <string>
#include <unordered_map>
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
      if (known_keys_ > most_known_keys) forget_keys();
      fits_ = true;
      if (!read_object(in, top_, builder) || !in.at_end()) return fits_ && refuse(in.at_end() ? token.text : in.rest());
    }
    builder.end_object();
    return true;
  }

 private:
  /// What is known of a key. Documents mostly have the keys of the one before, in the same order, and then none is
  /// unescaped, joined to a path or looked up.
  struct Key {
    std::string written;  // With its quotes and colon.
    std::string path;
    bool is_skipped = false;
    std::size_t typed = 0;  // Its number among the typed paths, or their count.
    std::size_t place_in_builder = 0;
    Key* next = nullptr;  // The one that last followed it.
    Key* first_member = nullptr;
    std::unordered_map<std::string_view, std::unique_ptr<Key>> members;  // By `written`.
  };

  static constexpr std::size_t most_known_keys = 20'000;

  void forget_keys() {
    top_ = {};
    known_keys_ = 0;
  }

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

  [[gnu::noinline]] bool read_object(Scanner& in, Key& object, Builder& builder) {
    Key** expected = &object.first_member;
    return in.list(
        '{', '}', [&]() __attribute__((always_inline)) {
          if (*expected == nullptr || !in.accept_exactly((*expected)->written)) *expected = read_key(in, object);
          Key* const key = *expected;
          if (key == nullptr) return false;
          expected = &key->next;
          return read_member(in, *key, builder);
        });
  }

  /// Null if the text has none.
  [[gnu::noinline]] Key* read_key(Scanner& in, Key& object) {
    const char* const first = in.rest().data();
    Token name;
    if (!in.key(name)) return nullptr;
    const std::string_view written(first, in.rest().data());
    if (const auto known = object.members.find(written); known != object.members.end()) return known->second.get();

    auto key = std::make_unique<Key>();
    key->written = written;
    key->path.append(object.path).append(&object == &top_ ? "" : ".").append(name.unescaped(name_));
    if (const std::uint64_t most = context_.settings.limits.max_type_bytes; key->path.size() > most) {
      fail_limit("a JSON path", "max_type_bytes", most);
    }
    Budget::charge(sizeof(Key) + key->written.size() + key->path.size());
    key->is_skipped = is_skipped(key->path);
    key->typed = typed_paths_.find(key->path);
    known_keys_ += 1 + key->path.size() / sizeof(Key);
    std::unique_ptr<Key>& member = object.members[key->written];
    member = std::move(key);
    return member.get();
  }

  [[gnu::always_inline]] bool read_member(Scanner& in, Key& key, Builder& builder) {
    const bool typed = key.typed != typed_.size();
    if (in.peek() == '{' && !key.is_skipped && !(typed && takes_object(key.typed, builder))) {
      return read_object(in, key, builder);
    }
    Token value;
    if (!in.value(value)) return false;
    if (key.is_skipped || !value.has_value()) return true;
    Parser& parser = typed ? *typed_[key.typed] : *dynamic_;
    fits_ = parser.append(value, builder.path(key.path, key.place_in_builder)) || context_.refuse_within(key.path);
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
  Key top_;
  std::size_t known_keys_ = 0;  // A long one counts as several.
  Buffer name_;
  bool fits_ = true;  // False once a member's parser has refused it, and said why.
};

}  // namespace

std::unique_ptr<Parser> make_json_parser(const Type& type, Context& context) {
  return std::make_unique<JsonParser>(type, context);
}

}  // namespace colwire::parse
