#include "client/parameters.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "client/far_days.hpp"
#include "client/http_form.hpp"
#include "client/parameter_text.hpp"
#include "native/revision.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"
#include "types/type_name.hpp"

namespace colwire::client {
namespace {

/// A parameter as the server gets it.
struct Written {
  std::string text;

  /// Empty if the text is for the declared type. Otherwise it is for the first of these, and is cast to each other one
  /// and then to the declared type.
  std::vector<Type> route{};

  /// The value, in the first type of the route, if it has a day whose text a server may clamp.
  std::optional<Value> with_far_day{};
};

const Type& string_type() { return types::plain(TypeKind::string); }

bool is_time(const Type& type) { return type.kind() >= TypeKind::date && type.kind() <= TypeKind::time64; }

// A server turns a parameter into a literal and back. A value whose type is not declared loses it on the way, and
// its escapes too.
bool changes_as_literal(const Type& type) {
  return type.layout() == Layout::variant || type.layout() == Layout::object ||
         std::ranges::any_of(type.children(), changes_as_literal);
}

Type with_times_as_text(const Type& type) {
  if (is_time(type)) return string_type();
  if (type.children().empty() || type.layout() == Layout::variant || type.layout() == Layout::string) return type;
  std::vector<Type> children;
  for (const Type& child : type.children()) children.push_back(with_times_as_text(child));
  return types::with_children(type, std::move(children));
}

// Times are cut, and all else must fit. But `round` allows both, so it is only used once the rest is known to fit.
Value convert_parameter(const Binding& binding, const Type& type, CastOptions options) {
  const auto convert_to = [&](const Type& target) { return cast_value(binding(target, options), target, options); };
  const Type without_times = with_times_as_text(type);
  try {
    return convert_to(type);
  } catch (const Error&) {
    if (without_times == type) throw;
  }
  convert_to(without_times);
  options.round = true;
  return convert_to(type);
}

Written write_value(const Value& value, const Type& type, const CastOptions& options) {
  const bool is_far = has_far_day(value);
  if (!changes_as_literal(type)) {
    std::string text = parameter_text(value, type, options);
    return is_far ? Written{std::move(text), {type}, value} : Written{std::move(text)};
  }
  if (is_far && type.layout() != Layout::variant) {
    fail(ErrorCode::type_mismatch,
         "a Date32 outside the years 1900 to 2299 may be read as another in {}; give it a parameter of its own",
         excerpt(type.name()));
  }
  if (value.is_null()) return {std::string(null_parameter), {types::nullable(Type())}};
  if (types::unwrapped(type).kind() == TypeKind::json) return {parameter_text(value, type, options), {string_type()}};
  if (type.layout() != Layout::variant)
    return {escape_parameter(parameter_text(value, type, options)), {string_type()}};
  Written written = write_value(value, value.type(), options);
  written.route.push_back(value.type());
  // Straight from a String, the server would try the other alternatives first.
  if (type.kind() == TypeKind::variant) written.route.push_back(types::variant({value.type()}));
  return written;
}

Written write_converted(const Value& value, const Type& type, const CastOptions& options) {
  const Binding given = [&value](const Type&, const CastOptions&) { return value; };
  return write_value(convert_parameter(given, type, options), type, options);
}

std::optional<Value> try_cast(const Value& value, const Type& type, const CastOptions& options) try {
  return cast_value(value, type, options);
} catch (const Error&) {
  return std::nullopt;
}

constexpr std::int64_t seconds_until_2300 = 10'413'792'000;
constexpr std::int64_t seconds_until_10000 = 253'402'300'800;

// A whole number that is ticks to 24.8 and seconds to 26.7. Only the server knows which its user means.
bool is_seconds_or_ticks(const std::string& text, const Type& type) {
  const std::int64_t count = parse_number<std::int64_t>(text).value_or(0);
  return types::unwrapped(type).kind() == TypeKind::datetime64 && count >= seconds_until_2300 &&
         count < seconds_until_10000;
}

// The server reads more spellings of a time than `cast` does, such as 0000-00-00, and those are left to it.
Written write_time_text(const std::string& text, const Type& type, CastOptions options) {
  options.round = true;
  const bool is_day = type.kind() == TypeKind::date || type.kind() == TypeKind::date32;
  const bool is_duration = type.kind() == TypeKind::time || type.kind() == TypeKind::time64;
  // To the server a number counts seconds, even where it could be a date such as 20240102. Only a whole one that would
  // be past the year 9999 counts ticks.
  const std::int64_t count = parse_number<std::int64_t>(text).value_or(0);
  if (type.kind() == TypeKind::datetime64 && count >= seconds_until_10000) return write_converted(count, type, options);
  const std::optional<Value> seconds = is_day ? std::nullopt : try_cast(text, types::decimal(38, 18), options);
  if (seconds) return write_converted(*seconds, type, options);
  const Type widest = is_day        ? types::plain(TypeKind::date32)
                      : is_duration ? types::time64(0)
                                    : types::datetime64(0, type.timezone());
  return try_cast(text, widest, options) ? write_converted(text, type, options) : Written{text};
}

Written write_text(const std::string& text, const Type& declared, const CastOptions& options) {
  const Type& type = types::unwrapped(declared);
  const TypeKind kind = type.kind();
  if (kind == TypeKind::string || kind == TypeKind::fixed_string || kind == TypeKind::json || is_enum(kind)) {
    return {escape_parameter(text)};
  }
  if (text == null_parameter && declared.admits_null()) return write_value({}, declared, options);
  if (changes_as_literal(type)) return {escape_parameter(text), {string_type()}};
  // The server would wrap, cut or clamp these where they do not fit.
  if (is_integer(kind) || kind == TypeKind::decimal) return write_converted(text, declared, options);
  return is_time(type) ? write_time_text(text, type, options) : Written{text};
}

std::optional<Type> known_type(std::string_view name, const Limits& limits) try {
  return Type::parse(name, limits);
} catch (const Error&) {
  return std::nullopt;  // An Identifier, or a type for the server to judge.
}

bool is_identifier(const Placeholder& placeholder) { return placeholder.type == "Identifier"; }

// Nothing if the query has no value of that name.
std::optional<Written> write_parameter(const Placeholder& placeholder, const QueryOptions& query,
                                       const CastOptions& options) try {
  const auto bound = query.bound.find(placeholder.name);
  const auto text = query.params.find(placeholder.name);
  if (bound == query.bound.end()) {
    if (text == query.params.end()) return std::nullopt;
    if (query.escaped_params) return Written{text->second};
  }
  const std::optional<Type> type = known_type(placeholder.type, options.limits);
  if (type && text != query.params.end() && is_seconds_or_ticks(text->second, *type)) return Written{text->second};
  if (bound == query.bound.end()) return type ? write_text(text->second, *type, options) : Written{text->second};
  const Value value = convert_parameter(bound->second, type.value_or(string_type()), options);
  if (is_identifier(placeholder)) return Written{std::string(value.string())};
  return write_value(value, type.value_or(string_type()), options);
} catch (const Error& error) {
  // Without the advice: a query has none of the options of a cast.
  const std::string& path = error.location().column;
  fail(error.code(), "the parameter {}{}: {}", excerpt(placeholder.name), path.empty() ? "" : ", at " + excerpt(path),
       error.reason());
}

std::optional<Written> kept_parameter(const Placeholder& placeholder, const KeptState& kept) {
  const auto found = kept.params().find(placeholder.name);
  return found == kept.params().end() ? std::nullopt : std::optional(Written{found->second});
}

std::string text_to_send(const Written& written, const CastOptions& options) {
  if (!written.with_far_day) return written.text;
  const Type counts = with_days_as_counts(written.route.front());
  return parameter_text(cast_value(*written.with_far_day, counts, options), counts, options);
}

bool server_has(const Job& job, native::Change change) {
  return native::ServerVersion(job.info->server.version).has(change);
}

// The SQL that stands for `placeholder`. `declared_as` gives that of the text which is sent, read as some type.
template <typename Declare>
std::string placeholder_sql(const Placeholder& placeholder, const Declare& declared_as, const Written& written,
                            const Job& job) {
  const Statement& statement = job.statement;
  const std::vector<Type>& route = written.route;
  if (route.empty()) return declared_as(placeholder.type);
  std::string sql = declared_as(route.front().name());
  if (written.with_far_day) {
    const bool only_reads = statement.kind == Statement::Kind::select || statement.kind == Statement::Kind::inspect;
    sql = days_from_counts(*written.with_far_day, route.front(), declared_as(with_days_as_counts(route.front()).name()),
                           only_reads);
  }
  for (const Type& type : std::span(route).subspan(1)) sql = fmt::format("CAST({}, {})", sql, quote_text(type.name()));
  if (!server_has(job, native::Change::dynamic_constants) && types::holds_dynamic(Type::parse(placeholder.type))) {
    sql = fmt::format("materialize({})", sql);
  }
  return fmt::format("CAST({}, {})", sql, quote_text(placeholder.type));
}

// To ask the server would cost a round trip. Its settings are words joined by underscores, or one of a few words.
bool may_name_a_setting(std::string_view name) {
  constexpr std::array<std::string_view, 9> single_words{"compatibility", "dialect",  "extremes", "final",   "limit",
                                                         "offset",        "priority", "readonly", "workload"};
  return name.find('_') != std::string_view::npos || std::ranges::find(single_words, name) != single_words.end();
}

/// The parameters of one statement, by the names under which they are sent.
class SentParameters {
 public:
  SentParameters(const Job& job, const ClientOptions& common)
      : avoids_settings_(common.transport == Transport::tcp && !job.statement.defines_view &&
                         !server_has(job, native::Change::any_parameter_name)) {
    // In an HTTP session, the value from a SET would win over the query's own.
    if (common.transport == Transport::http && common.session) {
      for (const auto& kept : job.kept->params()) unusable_.insert(kept.first);
    }
    for (const Placeholder& placeholder : job.statement.placeholders) declared_.insert(placeholder.name);
    for (const auto& given : job.options.params) {
      if (!declared_.contains(given.first) && !is_refused(given.first)) texts_.insert(given);
    }
  }

  /// Returns the name that it gets, which is `wanted` where that can be.
  std::string add(const std::string& wanted, const std::string& text) {
    if (!is_refused(wanted) && take(wanted, text)) return wanted;
    for (std::size_t number = 2;; ++number) {
      std::string name = fmt::format("{}_{}", wanted, number);
      if (!declared_.contains(name) && take(name, text)) return name;
    }
  }

  std::map<std::string, std::string> texts() && { return std::move(texts_); }

 private:
  // No setting ends in an underscore and a number, as the other names that `add` tries do.
  bool is_refused(std::string_view name) const { return avoids_settings_ && may_name_a_setting(name); }

  bool take(const std::string& name, const std::string& text) {
    return !unusable_.contains(name) && texts_.try_emplace(name, text).first->second == text;
  }

  bool avoids_settings_;
  std::set<std::string> unusable_;
  std::set<std::string> declared_;
  std::map<std::string, std::string> texts_;
};

// Over HTTP a server takes no long value, so one goes in pieces. Returns the SQL that joins them and reads them.
std::string add_in_pieces(SentParameters& sent, const std::string& name, const std::string& text, std::string_view type,
                          const Limits& limits) {
  const std::optional<Type> known = known_type(type, limits);
  const bool is_escaped = known && types::unwrapped(*known).layout() == Layout::string;
  const std::string plain = is_escaped ? unescape_parameter(text) : text;
  constexpr std::size_t piece_bytes = most_field_bytes / 2;  // Each byte may be escaped.
  std::string pieces;
  for (std::size_t at = 0; at < plain.size(); at += piece_bytes) {
    const std::string piece = escape_parameter(std::string_view(plain).substr(at, piece_bytes));
    pieces += fmt::format(", {{{}:String}}", sent.add(name, piece));
  }
  return fmt::format("CAST(concat(''{}), {})", pieces, quote_text(type));
}

}  // namespace

void resolve_assignments(Job& job, const ClientOptions& common) {
  for (Assignment& assignment : job.statement.assignments) {
    const std::optional<Placeholder> placeholder = read_placeholder(assignment.literal);
    if (!placeholder) continue;
    std::optional<Written> written = write_parameter(*placeholder, job.options, {.limits = common.limits});
    if (!written) written = kept_parameter(*placeholder, *job.kept);
    if (!written) continue;  // The server will say so.
    assignment.text = is_identifier(*placeholder) ? written->text : unescape_parameter(written->text);
    assignment.literal = quote_text(assignment.text);
    if (job.statement.leaves != Statement::Leaves::database) job.statement.settings[assignment.name] = assignment.text;
  }
}

void write_parameters(Job& job, const ClientOptions& common) {
  const CastOptions options{.timezone = job.info->timezone.empty() ? "UTC" : job.info->timezone,
                            .limits = common.limits};
  SentParameters sent(job, common);
  std::map<std::pair<std::string, std::string>, std::string> replacements;  // By name and type. Empty for no change.
  const std::string& original = job.statement.sql;
  std::string sql;
  std::size_t copied = 0;
  for (const Placeholder& placeholder : job.statement.placeholders) {
    const auto [known, is_new] = replacements.try_emplace({placeholder.name, placeholder.type});
    if (is_new) {
      std::optional<Written> written = write_parameter(placeholder, job.options, options);
      if (!written && !common.session) written = kept_parameter(placeholder, *job.kept);
      if (!written) continue;
      const std::string text = text_to_send(*written, options);
      const bool in_pieces =
          common.transport == Transport::http && text.size() > most_field_bytes && !job.statement.defines_view;
      const std::string name = in_pieces ? "" : sent.add(placeholder.name, text);
      const auto declared_as = [&](std::string_view type) {
        return in_pieces ? add_in_pieces(sent, placeholder.name, text, type, common.limits)
                         : fmt::format("{{{}:{}}}", name, type);
      };
      if (name != placeholder.name || !written->route.empty()) {
        known->second = placeholder_sql(placeholder, declared_as, *written, job);
      }
    }
    if (known->second.empty()) continue;
    sql.append(original, copied, placeholder.offset - copied).append(known->second);
    copied = placeholder.offset + placeholder.size;
  }
  if (copied != 0) job.statement.sql = sql.append(original, copied);
  job.options.params = std::move(sent).texts();
}

}  // namespace colwire::client
