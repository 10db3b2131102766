#include "adbc/connection.hpp"

#include <utility>

#include "adbc/status.hpp"
#include "c/mapping.hpp"
#include "types/type_name.hpp"

namespace colwire::adbc {

void Database::init() {
  if (is_open_) refuse(ADBC_STATUS_INVALID_STATE, "the database has been initialised");
  const Client checked(options_.client());
  options_.fix();
  is_open_ = true;
}

const Options& Database::options() const {
  if (!is_open_) refuse(ADBC_STATUS_INVALID_STATE, "the database has not been initialised");
  return options_;
}

void Connection::set(const std::string& name, const std::string& value) {
  if (name == ADBC_CONNECTION_OPTION_AUTOCOMMIT) {
    if (!c::flag_of(name, value)) refuse(ADBC_STATUS_NOT_IMPLEMENTED, "there are no transactions; keep autocommit on");
  } else if (name == ADBC_CONNECTION_OPTION_ISOLATION_LEVEL) {
    if (value != ADBC_OPTION_ISOLATION_LEVEL_DEFAULT) refuse(ADBC_STATUS_NOT_IMPLEMENTED, "there are no transactions");
  } else if (name == ADBC_CONNECTION_OPTION_READ_ONLY) {
    options_->keep(name, c::flag_of(name, value) ? ADBC_OPTION_VALUE_ENABLED : ADBC_OPTION_VALUE_DISABLED);
  } else if (name == ADBC_CONNECTION_OPTION_CURRENT_CATALOG) {
    require_catalog(value);
  } else if (name != ADBC_CONNECTION_OPTION_CURRENT_DB_SCHEMA) {
    options_->set(name, value);
  } else if (client_) {
    client_->execute("USE " + quote_text(value, '`'), questions().options());
  } else {
    options_->set("database", value);
  }
}

std::string Connection::get(const std::string& name) const {
  if (name == ADBC_CONNECTION_OPTION_AUTOCOMMIT) return ADBC_OPTION_VALUE_ENABLED;
  if (name == ADBC_CONNECTION_OPTION_ISOLATION_LEVEL) return ADBC_OPTION_ISOLATION_LEVEL_DEFAULT;
  if (name == ADBC_CONNECTION_OPTION_READ_ONLY) return options_->find(name).value_or(ADBC_OPTION_VALUE_DISABLED);
  if (name == ADBC_CONNECTION_OPTION_CURRENT_CATALOG) return "";
  if (name == ADBC_CONNECTION_OPTION_CURRENT_DB_SCHEMA) return questions().ask("SELECT currentDatabase()").at(0).at(0);
  return options_->get(name);
}

void Connection::init(const Database& database) {
  if (client_) refuse(ADBC_STATUS_INVALID_STATE, "the connection has been initialised");
  options_->inherit(database.options());
  Client client(options_->client());
  const std::shared_ptr<Operation> operation = latest_.start();
  client.server({.stop = operation->token(), .timeout = options_->choices().query().timeout});
  options_->fix();
  client_ = std::move(client);
}

void Connection::cancel() {
  if (!latest_.cancel()) refuse(ADBC_STATUS_INVALID_STATE, "there is nothing to cancel");
}

const Client& Connection::client() const {
  if (!client_) refuse(ADBC_STATUS_INVALID_STATE, "the connection has not been initialised");
  return *client_;
}

inserting::Questions Connection::questions(std::stop_token stop) const {
  QueryOptions query = options_->choices().query();
  query.stop = std::move(stop);
  return {client(), query, 0};
}

arrow::Node Connection::info(std::optional<std::span<const std::uint32_t>> codes) {
  const std::shared_ptr<Operation> operation = latest_.start();
  return adbc::info(client().server(questions(operation->token()).options()), codes);
}

arrow::Node Connection::objects(int depth, const Filter& filter) {
  const std::shared_ptr<Operation> operation = latest_.start();
  return adbc::objects(questions(operation->token()), depth, filter);
}

arrow::Node Connection::statistics(const Filter& filter) {
  const std::shared_ptr<Operation> operation = latest_.start();
  return adbc::statistics(questions(operation->token()), filter);
}

void Connection::table_schema(std::string_view database, std::string_view table, ArrowSchema* out) {
  const std::shared_ptr<Operation> operation = latest_.start();
  const TableInfo described = client().describe(table_in(database, table), questions(operation->token()).options());
  export_arrow(described.schema, out, options_->choices().mapping_in(described.timezone));
}

}  // namespace colwire::adbc
