#include "gateway/upstream.hpp"

#include "base/fail.hpp"
#include "client/url.hpp"
#include "gateway/external_tables.hpp"
#include "gateway/insert.hpp"
#include "gateway/response.hpp"
#include "gateway/sql.hpp"

namespace colwire::gateway {
namespace {

using StatementKind = client::Statement::Kind;

// From about 21.11. Older servers ignore the data in an INSERT's text, and wait for blocks.
constexpr std::uint64_t revision_with_inline_data = 54451;

ClientOptions upstream_options(const Options& options) {
  ClientOptions upstream = ClientOptions::from_url(options.upstream);
  if (upstream.transport != Transport::tcp) {
    fail(ErrorCode::invalid_argument, "expected clickhouse:// or clickhouses:// for the upstream");
  }
  const bool names_user = upstream.user != "default" && upstream.user != client::default_user();
  if (names_user || upstream.password || !upstream.token.empty() || !upstream.cert_file.empty() || upstream.session) {
    fail(ErrorCode::invalid_argument, "the upstream's URL can have no login or session: each request brings its own");
  }
  upstream.password = "";
  upstream.max_connections = options.max_connections;
  upstream.limits = options.limits;
  return upstream;
}

// A request's settings include the URL's, less those that the server must not see.
ClientOptions without_settings(ClientOptions options) {
  options.settings.clear();
  return options;
}

void check_allowed(const QueryRequest& request) {
  if (request.statement.kind == StatementKind::session || request.flag("session_check")) {
    refuse(cause::no_session,
           "the gateway keeps no sessions, so SET, USE, transactions and temporary tables would "
           "be lost; put settings and the database in the URL");
  }
  if (request.read_only && request.statement.kind == StatementKind::insert) {
    refuse(cause::read_only, "GET is read-only; send an INSERT with POST");
  }
  if (request.read_only && may_reset_readonly(request.sql)) {
    refuse(cause::read_only, "GET is read-only, and this query might set readonly = DEFAULT; send it with POST");
  }
}

// The server judges what is read-only. Level 2 lets a query have settings, but a user at level 1 may not ask for it.
Result start_read_only(const Client& client, const std::string& sql, QueryOptions options) {
  if (std::string& level = options.settings["readonly"]; level != "1") level = "2";
  try {
    return client.query(sql, options);
  } catch (const Error& error) {
    if (error.server_code() != cause::read_only.code) throw;
  }
  options.settings["readonly"] = "1";
  return client.query(sql, std::move(options));
}

// Data that came whole goes to the server as it is, which then has all its formats, settings and expressions.
bool must_stream(const Client& client, const QueryRequest& request) {
  if (!request.statement.data_offset) return false;
  if (request.more_data || request.statement.wants_rows || request.statement.reads_input) return true;
  if (request.flag("input_format_native_decode_types_in_binary_format")) return true;
  return client.server(request.options).revision < revision_with_inline_data;
}

Progress run_query(const Client& client, QueryRequest& request, Response& response, const Limits& limits) {
  check_allowed(request);
  response.listen_to(request.options);
  if (request.statement.read_only()) response.choose_format();
  read_external_tables(client, request, limits);
  if (must_stream(client, request)) return stream_insert(client, request, response, limits);
  Result result = request.read_only ? start_read_only(client, request.sql, request.options)
                                    : client.query(request.sql + request.data, request.options);
  response.send(result);
  return result.info().progress;
}

}  // namespace

Upstream::Upstream(const Options& options)
    : options_(&options), defaults_(upstream_options(options)), client_(without_settings(defaults_)) {}

void Upstream::answer(HttpConnection& http) {
  QueryRequest request(http, *options_, defaults_);
  Response response(http, request, *options_);
  Progress total;
  try {
    total = run_query(client_, request, response, options_->limits);
  } catch (const ClientLost&) {
    throw;
  } catch (const std::exception& error) {
    Failure failure = Failure::from(error);
    if (failure.from_server && response.info()) {
      failure.cause.name = error_name(failure.cause.code, *request.options.login);
      failure.version = response.info()->server.version;
    }
    return response.fail(failure);
  }
  response.succeed(total);  // If this fails, part of a success may be out, and nothing can follow it.
}

// Over HTTP a message ends with its code's name, which clients look for. Over TCP it does not, so we ask, once.
std::string_view Upstream::error_name(int code, const Login& login) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = error_names_.find(code); known != error_names_.end()) return known->second;
  }
  try {
    const std::optional<Block> block = [&] {
      Result result = client_.query(fmt::format("SELECT errorCodeToName({})", code), {.login = login});
      std::optional<Block> first = result.next();
      result.next();  // Its end, without which the connection could not be kept.
      return first;
    }();
    if (!block) return {};
    const std::lock_guard lock(mutex_);
    return error_names_.emplace(code, block->column(0).as<std::string_view>()[0]).first->second;
  } catch (const Error&) {
    return {};  // An old server, or a user who may not ask. The message will do without.
  }
}

}  // namespace colwire::gateway
