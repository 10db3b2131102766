#include "gateway/request.hpp"

#include <colwire/io.hpp>

#include <array>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "client/job.hpp"
#include "client/url.hpp"
#include "gateway/failure.hpp"
#include "gateway/form.hpp"
#include "gateway/response_headers.hpp"
#include "gateway/sql.hpp"
#include "io/stream_codec.hpp"
#include "protocol/trace_parent.hpp"
#include "simd/base64.hpp"

namespace colwire::gateway {
namespace {

constexpr std::string_view parameter_prefix = "param_";

/// Of a name that is repeated the last value counts, but each `role` goes to `roles`.
Settings parse_parameters(std::string_view query, std::vector<std::string>& roles) {
  const auto decode = [](std::string_view encoded) {
    std::string text(encoded);
    std::ranges::replace(text, '+', ' ');
    std::optional<std::string> plain = client::try_percent_decode(text);
    if (!plain) refuse(cause::bad_request, "expected two hex digits after each % in the URL; write % itself as %25");
    return std::move(*plain);
  };
  Settings parameters;
  while (!query.empty()) {
    std::string_view pair = take_until(query, '&');
    const std::string name = decode(take_until(pair, '='));
    if (name == "role") {
      roles.push_back(decode(pair));
    } else if (!name.empty()) {
      parameters[name] = decode(pair);
    }
  }
  return parameters;
}

std::optional<std::string> take(Settings& parameters, const std::string& name) {
  auto node = parameters.extract(name);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

std::string take_either(Settings& parameters, const std::string& name, const RequestHead& head,
                        std::string_view header) {
  return take(parameters, name).value_or(std::string(head.header(header).value_or("")));
}

Login parse_basic_login(std::string_view authorization) {
  Buffer decoded;
  if (!equal_ignoring_case(take_until(authorization, ' '), "Basic") ||
      simd::decode_base64(trimmed(authorization), decoded)) {
    refuse(cause::bad_request, "expected Basic and Base64 in the Authorization header");
  }
  std::string_view pair = decoded.view();
  const std::string_view user = take_until(pair, ':');
  return {std::string(user), std::string(pair)};
}

Login take_login(const RequestHead& head, Settings& parameters) {
  std::vector<Login> given;
  const auto add = [&given](const auto& user, const auto& password) {
    if (user || password) given.push_back({std::string(user.value_or("")), std::string(password.value_or(""))});
  };
  add(take(parameters, "user"), take(parameters, "password"));
  add(head.header("X-ClickHouse-User"), head.header("X-ClickHouse-Key"));
  if (const auto header = head.header("Authorization"); header && header != "never") {
    given.push_back(parse_basic_login(*header));
  }
  if (given.size() > 1) {
    refuse(cause::bad_request, "give the login in one way only: the URL, X-ClickHouse-User or Authorization");
  }
  Login login = given.empty() ? Login{} : given.front();
  if (login.user.empty()) login.user = "default";
  // In the TCP protocol such names select other ways to log in, which are for servers.
  if (login.user.starts_with(' ')) refuse(cause::bad_request, "a user's name cannot start with a space");
  login.database = take_either(parameters, "database", head, "X-ClickHouse-Database");
  return login;
}

SessionTerms take_session(Settings& parameters) {
  constexpr std::uint64_t longest_timeout =
      3600;  // As in ClickHouse, which also closes a connection that rests longer.
  const auto take_flag = [&](const std::string& name) {
    return parse_flag(take(parameters, name).value_or("0")).value_or(false);
  };
  SessionTerms terms{.id = take(parameters, "session_id").value_or(""),
                     .must_exist = take_flag("session_check"),
                     .closes = take_flag("close_session")};
  const std::optional<std::string> timeout = take(parameters, "session_timeout");
  if (!timeout || terms.id.empty()) return terms;
  const std::optional<std::uint64_t> seconds = parse_number<std::uint64_t>(*timeout);
  if (!seconds || *seconds > longest_timeout) {
    refuse(cause::bad_session_timeout, "expected 0 to {} seconds for session_timeout, found {}", longest_timeout,
           excerpt(*timeout));
  }
  terms.timeout = std::chrono::seconds(*seconds);
  return terms;
}

// W3C says to go on without a parent that cannot be read.
std::string trace_parent_of(const RequestHead& head) try {
  const std::optional<std::string_view> header = head.header("traceparent");
  if (header) TraceParent::parse(*header);
  return std::string(header.value_or(""));
} catch (const Error&) {
  return {};
}

void refuse_other_multipart(const RequestHead& head) {
  const std::string_view type = head.header("Content-Type").value_or("");
  if (type.starts_with("multipart/") && !is_form(type)) {
    refuse(cause::unsupported, "of multipart bodies the gateway reads only multipart/form-data, found {}",
           excerpt(type));
  }
}

// In the order of preference.
constexpr std::array<std::pair<std::string_view, StreamCodec>, 3> content_encodings{
    {{"zstd", StreamCodec::zstd}, {"lz4", StreamCodec::lz4}, {"gzip", StreamCodec::gzip}}};

bool accepts(std::string_view accept_encoding, std::string_view name) {
  while (!accept_encoding.empty()) {
    std::string_view item = take_until(accept_encoding, ',');
    if (!equal_ignoring_case(trimmed(take_until(item, ';')), name)) continue;
    take_until(item, '=');
    return parse_number<double>(trimmed(item)).value_or(1) > 0;
  }
  return false;
}

class BodySource final : public Source {
 public:
  explicit BodySource(HttpConnection& http) : http_(&http) {}
  std::string_view read() override { return http_->read_body(); }
  std::string name() const override { return "the request's body"; }

 private:
  HttpConnection* http_;
};

std::unique_ptr<Source> open_body(HttpConnection& http, bool frames, const Limits& limits) {
  // HTTP says that there is no body then, so an INSERT would succeed without its rows.
  if (!http.request().header("Content-Length") && !http.request().header("Transfer-Encoding")) {
    refuse(cause::no_length, "a POST needs Content-Length or Transfer-Encoding: chunked");
  }
  std::unique_ptr<Source> body = std::make_unique<BodySource>(http);
  const std::string_view name = http.request().header("Content-Encoding").value_or("");
  if (!name.empty() && name != "identity") {
    const auto known = std::ranges::find_if(
        content_encodings, [name](const auto& entry) { return equal_ignoring_case(entry.first, name); });
    if (known == content_encodings.end()) {
      refuse(cause::unsupported, "expected the Content-Encoding gzip, zstd or lz4, found {}", excerpt(name));
    }
    body = decompressing(std::move(body), known->second);
  }
  return frames ? from_frames(std::move(body), limits) : std::move(body);
}

// A form may hold what would have fitted in the URL and a plain body together.
std::vector<FormPart> read_form(HttpConnection& http, const Options& gateway) {
  const std::unique_ptr<Source> source = open_body(http, /*frames=*/false, gateway.limits);
  std::string body;
  for (std::string_view bytes; !(bytes = source->read()).empty();) {
    body += bytes;
    if (body.size() > gateway.max_query_bytes && body.size() - gateway.max_query_bytes > gateway.max_header_bytes) {
      refuse(cause::too_large, "the form exceeds --max-query-bytes = {} and --max-header-bytes = {} together",
             gateway.max_query_bytes, gateway.max_header_bytes);
    }
  }
  return parse_form(http.request().header("Content-Type").value_or(""), body);
}

// As in ClickHouse, the first value of a name counts, the URL's come first, and a form holds no settings.
void take_form(std::vector<FormPart> parts, QueryRequest& request) {
  Settings fields = request.settings;
  for (const FormPart& part : parts) {
    if (part.is_file) continue;
    if (part.name == "query") request.sql += part.content;
    if (part.name.starts_with(parameter_prefix)) request.settings.emplace(part.name, part.content);
    fields.emplace(part.name, part.content);
  }
  for (FormPart& part : parts) {
    if (!part.is_file) continue;
    const auto option = [&](const std::string& name) {
      if (name != "default_format") request.settings.erase(name);
      return fields[name];
    };
    ExternalFile file{part.name, std::move(part.content), option(part.name + "_format"),
                      option(part.name + "_structure"), option(part.name + "_types")};
    if (file.structure.empty() && file.types.empty()) {
      refuse(cause::bad_request, "expected {} or {} for the external table, found neither",
             excerpt(file.table + "_structure"), excerpt(file.table + "_types"));
    }
    if (file.format.empty()) file.format = "TabSeparated";
    request.files.push_back(std::move(file));
  }
}

Delivery delivery_for(const QueryRequest& request, const RequestHead& head) {
  const auto microseconds = [](std::uint64_t count, std::uint64_t unit) {
    constexpr std::uint64_t longest = 1ULL << 40;  // Far from where a clock overflows.
    return std::chrono::microseconds(std::min(count, longest) * unit);
  };
  Delivery delivery;
  try {
    delivery.framing = parse_framing(request.text("framing_output_format", "None"));
  } catch (const Error& error) {
    refuse(cause::unknown_format, "{}", error.reason());
  }
  delivery.frames = request.flag("compress");
  for (const auto& [name, codec] : content_encodings) {
    if (delivery.encoding || !accepts(head.header("Accept-Encoding").value_or(""), name)) continue;
    if (!request.flag("enable_http_compression", true)) break;
    delivery.encoding = codec;
    delivery.encoding_name = name;
  }
  delivery.buffer_bytes = request.number("buffer_size", request.number("http_response_buffer_size"));
  delivery.wait_for_end = request.flag("wait_end_of_query", request.flag("http_wait_end_of_query"));
  delivery.interactive_delay = microseconds(request.number("interactive_delay", 100'000), 1);
  if (request.flag("send_progress_in_http_headers") && delivery.framing == Framing::none) {
    delivery.progress_in_headers = microseconds(request.number("http_headers_progress_interval_ms", 100), 1000);
  }
  delivery.profile_events = request.flag("send_profile_events", true);
  delivery.log_sources = request.text("send_logs_source_regexp");
  delivery.headers = parse_response_headers(request.text("http_response_headers"));
  return delivery;
}

}  // namespace

bool is_gateway_setting(std::string_view name) {
  constexpr std::array names{"framing_output_format",
                             "default_format",
                             "client_protocol_version",
                             "compress",
                             "decompress",
                             "buffer_size",
                             "http_response_buffer_size",
                             "wait_end_of_query",
                             "http_wait_end_of_query",
                             "enable_http_compression",
                             "send_progress_in_http_headers",
                             "http_headers_progress_interval_ms",
                             "http_write_exception_in_output_format",
                             "cancel_http_readonly_queries_on_client_close",
                             "add_http_cors_header",
                             "send_profile_events",
                             "send_logs_source_regexp",
                             "http_response_headers",
                             "stacktrace"};
  // The last two would change the blocks between the server and us.
  return std::ranges::find(names, name) != names.end() || name.starts_with("output_format_native_") ||
         name == "input_format_native_decode_types_in_binary_format";
}

QueryRequest::QueryRequest(HttpConnection& http, const Options& gateway) : head_(&http.request()) {
  const RequestHead& head = *head_;
  std::vector<std::string> roles;
  settings = parse_parameters(head.query, roles);
  refuse_other_multipart(head);
  login = take_login(head, settings);
  login.roles = std::move(roles);
  session = take_session(settings);
  options.quota_key = take_either(settings, "quota_key", head, "X-ClickHouse-Quota");
  options.trace_parent = trace_parent_of(head);
  options.query_id = take_either(settings, "query_id", head, "X-ClickHouse-Query-Id");
  if (options.query_id.empty()) options.query_id = client::random_id();
  http.outcome().user = login.user;
  http.outcome().query_id = options.query_id;
  sql = take(settings, "query").value_or("");
  read_only = head.method != "POST";
  const bool has_form = !read_only && is_form(head.header("Content-Type").value_or(""));
  if (has_form) take_form(read_form(http, gateway), *this);

  options.escaped_params = true;
  for (const auto& [name, value] : settings) {
    if (name.starts_with(parameter_prefix)) options.params[name.substr(parameter_prefix.size())] = value;
  }
  std::erase_if(settings, [](const auto& entry) { return entry.first.starts_with(parameter_prefix); });
  options.settings = settings;
  std::erase_if(options.settings, [](const auto& entry) { return is_gateway_setting(entry.first); });

  if (!sql.empty() && !has_form) sql += '\n';
  if (!read_only && !has_form) more_data = open_body(http, flag("decompress"), gateway.limits);
  body_bytes = parse_number<std::uint64_t>(head.header("Content-Length").value_or("")).value_or(0);
  while (more_data && sql.size() <= gateway.max_query_bytes) {
    const std::string_view bytes = more_data->read();
    if (bytes.empty()) more_data.reset();
    sql += bytes;
  }
  statement = client::Statement(sql);
  const std::size_t sql_bytes = statement.data_offset.value_or(sql.size());
  if (sql_bytes > gateway.max_query_bytes) {
    refuse(cause::too_large, "the query exceeds --max-query-bytes = {}", gateway.max_query_bytes);
  }
  data = sql.substr(sql_bytes);
  sql.resize(sql_bytes);

  outer_settings = settings;
  if (!defines_settings(sql)) {
    sql = blank_settings(sql, is_gateway_setting);
    has_own_settings_ = true;
  }
  inherit({});
}

void QueryRequest::inherit(const Settings& defaults) {
  outer_settings.insert(defaults.begin(), defaults.end());
  settings = outer_settings;
  if (has_own_settings_) {
    for (const auto& [name, value] : statement.settings) settings[name] = value;
    for (const client::Assignment& assignment : statement.assignments) {
      if (assignment.is_default()) settings.erase(assignment.name);
    }
  }
  const bool has_clause = !statement.format.empty() && !statement.data_offset;
  format = head_->header("X-ClickHouse-Format")
               .value_or(has_clause ? statement.format : text("default_format", "TabSeparated"));
  delivery = delivery_for(*this, *head_);
}

std::string QueryRequest::text(const std::string& name, std::string_view otherwise) const {
  const auto found = settings.find(name);
  return found == settings.end() ? std::string(otherwise) : found->second;
}

bool QueryRequest::flag(const std::string& name, bool otherwise) const {
  const std::string value = text(name, otherwise ? "1" : "0");
  if (const std::optional<bool> parsed = parse_flag(value)) return *parsed;
  refuse(cause::bad_request, "expected 0 or 1 for {}, found {}", name, excerpt(value));
}

std::uint64_t QueryRequest::number(const std::string& name, std::uint64_t otherwise) const {
  const std::string value = text(name, std::to_string(otherwise));
  if (const auto parsed = parse_number<std::uint64_t>(value)) return *parsed;
  refuse(cause::bad_request, "expected a whole number for {}, found {}", name, excerpt(value));
}

}  // namespace colwire::gateway
