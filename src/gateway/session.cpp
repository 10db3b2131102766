#include "gateway/session.hpp"

#include <utility>

#include "client/quoting.hpp"
#include "gateway/failure.hpp"
#include "protocol/tcp/features.hpp"
#include "types/type_name.hpp"

namespace colwire::gateway {
namespace {

using Leaves = client::Statement::Leaves;

ClientOptions session_options(ClientOptions options, const Login& login) {
  options.user = login.user;
  options.password = login.password;
  options.session = true;
  options.max_lifetime = {};
  return options;
}

bool is_set_role(std::string_view sql) {
  Tokens tokens(sql);
  return tokens.accept("SET") && tokens.accept("ROLE");
}

std::string use_statement(std::string_view database) { return "USE " + quote_text(database, '`'); }

std::vector<std::string> ask_for_names(const Client& client, std::string_view sql, const QueryOptions& options) {
  std::optional<std::vector<std::string>> names;
  Result result = client.query(sql, options);
  while (const std::optional<Block> block = result.next()) names = block->column(0).as<std::vector<std::string>>()[0];
  if (!names) refuse(cause::unsupported, "the session's settings hide the answer to {}", sql);
  return *names;
}

std::string current_database(const Client& client, const QueryOptions& options) {
  return use_statement(ask_for_names(client, "SELECT [currentDatabase()]", options).at(0));
}

std::string current_roles(const Client& client, const QueryOptions& options) {
  return client::set_role_statement(ask_for_names(client, "SELECT currentRoles()", options));
}

}  // namespace

void try_settings(const Client& client, const QueryOptions& options) {
  if (!client.options().session || options.settings.empty()) return;
  std::string clause;
  for (const auto& [name, value] : options.settings) {
    clause += fmt::format("{} {} = {}", clause.empty() ? "SETTINGS" : ",", quote_text(name, '`'), quote_text(value));
  }
  client.execute("SELECT 1 WHERE 0 " + clause, {.on_wait = options.on_wait, .quota_key = options.quota_key});
}

Session::Session(ClientOptions upstream, const Login& login) : client_(session_options(std::move(upstream), login)) {}

Settings Session::settings() const {
  Settings settings = client_.settings();
  settings.insert(gateway_settings_.begin(), gateway_settings_.end());
  return settings;
}

void Session::prepare(const QueryRequest& request) {
  const QueryOptions options{.on_wait = request.options.on_wait, .quota_key = request.options.quota_key};
  if (!has_state_) {
    const ServerInfo server = client_.server(options);
    if (!tcp::has(server.revision, tcp::Feature::settings_as_strings)) {
      refuse(cause::unsupported, "a session on ClickHouse {} would keep the settings of each request", server.version);
    }
  }
  try_settings(client_, request.options);
  const Login& login = request.login;
  if (!is_set_role(request.sql)) {
    choose(roles_, login.roles.empty() ? "" : client::set_role_statement(login.roles), current_roles, options);
  }
  // USE must work even if the session's own database has been dropped.
  if (request.statement.leaves != Leaves::database) {
    choose(database_, login.database.empty() ? "" : use_statement(login.database), current_database, options);
  }
  // Such a statement may change either, even if we never hear that it has run.
  if (request.statement.leaves != Leaves::nothing) database_.in_force = roles_.in_force = "";
}

void Session::choose(Choice& choice, const std::string& wanted, Describe current, const QueryOptions& options) {
  if (wanted.empty()) {
    if (choice.restoring) client_.execute(*choice.restoring, options);
    choice = {};
  } else if (wanted != choice.in_force) {
    if (!choice.restoring) choice.restoring = current(client_, options);
    choice.in_force.clear();  // The server may run it although we stop waiting.
    client_.execute(wanted, options);
    choice.in_force = wanted;
  }
}

void Session::keep(const QueryRequest& request) {
  const client::Statement& statement = request.statement;
  if (statement.leaves == Leaves::nothing) return;
  has_state_ = true;
  if (statement.leaves == Leaves::database) database_ = {};
  if (is_set_role(request.sql)) roles_ = {};
  if (statement.leaves != Leaves::settings) return;
  for (const client::Assignment& assignment : statement.assignments) {
    gateway_settings_.erase(assignment.name);
    if (is_gateway_setting(assignment.name) && !assignment.is_default()) {
      gateway_settings_[assignment.name] = assignment.text;
    }
  }
}

}  // namespace colwire::gateway
