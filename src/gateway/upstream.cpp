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
  // The server reads a user's password, roles and settings only when a connection opens.
  if (upstream.max_lifetime.count() == 0) upstream.max_lifetime = std::chrono::minutes(1);
  return upstream;
}

ClientOptions without_gateway_settings(ClientOptions options) {
  std::erase_if(options.settings, [](const auto& setting) { return is_gateway_setting(setting.first); });
  return options;
}

void check_allowed(const QueryRequest& request) {
  if (request.read_only && request.statement.kind == StatementKind::insert) {
    refuse(cause::read_only, "GET is read-only; send an INSERT with POST");
  }
  if (request.read_only && may_reset_readonly(request.sql)) {
    refuse(cause::read_only, "GET is read-only, and this query might set readonly = DEFAULT; send it with POST");
  }
}

// The server judges what is read-only. Level 2 lets a query have settings, but a user at level 1 may not ask for it.
Result start_read_only(const Client& client, const QueryRequest& request) {
  QueryOptions options = request.options;
  options.settings.merge(Settings{{"readonly", client.settings()["readonly"]}});
  if (std::string& level = options.settings["readonly"]; level != "1") level = "2";
  try {
    try_settings(client, options);
    return client.query(request.sql, options);
  } catch (const Error& error) {
    if (error.server_code() != cause::read_only.code) throw;
  }
  options.settings["readonly"] = "1";
  return client.query(request.sql, std::move(options));
}

// All that it sets is the gateway's, so nothing is left of it for the server.
bool is_emptied_set(const QueryRequest& request) {
  const std::string_view first = Tokens(request.sql).peek();
  return request.statement.leaves == client::Statement::Leaves::settings && (first.empty() || first == ";");
}

Progress run_query(const Client& client, QueryRequest& request, Response& response, const Options& gateway) {
  if (is_emptied_set(request)) return {};
  if (request.statement.read_only()) response.choose_format();
  read_external_tables(client, request, gateway.limits);
  if (request.statement.data_offset) return run_insert(client, request, response, gateway);
  Result result = request.read_only ? start_read_only(client, request) : client.query(request.sql, request.options);
  response.send(result);
  return result.info().progress;
}

}  // namespace

Upstream::Upstream(const Options& options, Metrics& metrics)
    : options_(&options),
      defaults_(upstream_options(options)),
      client_(without_gateway_settings(defaults_)),
      sessions_(client_.options(), options.max_sessions, metrics.sessions) {}

Progress Upstream::run(QueryRequest& request, Sessions::Turn& turn, Response& response) {
  check_allowed(request);
  response.listen_to(request.options);
  Session* const session = turn.state();
  if (session == nullptr && request.login.database.empty()) request.login.database = defaults_.database;
  request.inherit(format_defaults_.of(client_, request));
  turn.confirm_login();
  if (session == nullptr) {
    request.options.login = request.login;
    return run_query(client_, request, response, *options_);
  }
  session->prepare(request);
  const Progress total = run_query(session->client(), request, response, *options_);
  session->keep(request);
  return total;
}

void Upstream::answer(HttpConnection& http) {
  QueryRequest request(http, *options_);
  std::optional<Sessions::Turn> turn(std::in_place, sessions_, request);
  if (const Session* session = turn->state()) request.inherit(session->settings());
  request.inherit(defaults_.settings);
  Response response(http, request, *options_);
  Progress total;
  try {
    total = run(request, *turn, response);
  } catch (const ClientLost&) {
    throw;
  } catch (const std::exception& error) {
    turn.reset();
    Failure failure = Failure::from(error);
    if (failure.from_server && response.info()) {
      failure.cause.name = error_name(failure.cause.code, request);
      failure.version = response.info()->server.version;
    }
    return response.fail(failure);
  }
  turn.reset();
  response.succeed(total);  // If this fails, part of a success may be out, and nothing can follow it.
}

// Over HTTP a message ends with its code's name, which clients look for. Over TCP it does not, so we ask, once.
std::string_view Upstream::error_name(int code, const QueryRequest& request) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = error_names_.find(code); known != error_names_.end()) return known->second;
  }
  try {
    const std::optional<Block> block = [&] {
      Result result = client_.query(fmt::format("SELECT errorCodeToName({})", code),
                                    {.login = request.login, .quota_key = request.options.quota_key});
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
