// ADBC's table of functions. Each checks its pointers, calls an object, and turns what that throws into a status.

#include <colwire/colwire.h>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "adbc/statement.hpp"
#include "adbc/status.hpp"
#include "adbc/streams.hpp"
#include "base/fail.hpp"
#include "base/split.hpp"

namespace colwire::adbc {
namespace {

template <typename Call>
AdbcStatusCode guarded(AdbcError* error, Call&& call) try {
  call();
  return ADBC_STATUS_OK;
} catch (const std::exception&) {
  return report(std::current_exception(), error);
}

template <typename Object, typename Handle>
Object& object_in(Handle* handle) {
  if (handle == nullptr || handle->private_data == nullptr) {
    refuse(ADBC_STATUS_INVALID_STATE, "the object has not been made, or has been released");
  }
  return *static_cast<Object*>(handle->private_data);
}

Database& of(AdbcDatabase* handle) { return object_in<Database>(handle); }
Connection& of(AdbcConnection* handle) { return object_in<Connection>(handle); }
Statement& of(AdbcStatement* handle) { return object_in<Statement>(handle); }

template <typename Object, typename Handle>
AdbcStatusCode make(Handle* handle, AdbcError* error) {
  return guarded(error, [&] {
    required(handle, "the handle");
    handle->private_data = new Object;
  });
}

template <typename Handle>
AdbcStatusCode release(Handle* handle, AdbcError* error) {
  return guarded(error, [&] {
    delete &of(handle);
    handle->private_data = nullptr;
  });
}

template <typename Handle>
AdbcStatusCode cancel(Handle* handle, AdbcError* error) {
  return guarded(error, [&] { of(handle).cancel(); });
}

// Every option is text, which the calls for other types convert.

template <typename Handle>
AdbcStatusCode set_text(Handle* handle, const char* key, const char* value, AdbcError* error) {
  return guarded(error, [&] { of(handle).set(required(key, "key"), value != nullptr ? value : ""); });
}

template <typename Handle>
AdbcStatusCode set_bytes(Handle* handle, const char* key, const uint8_t* value, size_t length, AdbcError* error) {
  return guarded(error, [&] {
    of(handle).set(required(key, "key"), length != 0 ? std::string(required(value, "value"), value + length) : "");
  });
}

template <typename Handle, typename Number>
AdbcStatusCode set_number(Handle* handle, const char* key, Number value, AdbcError* error) {
  return guarded(error, [&] { of(handle).set(required(key, "key"), fmt::to_string(value)); });
}

/// Text has a zero at its end, and bytes have none.
template <typename Handle, typename Byte>
AdbcStatusCode get_text(Handle* handle, const char* key, Byte* value, size_t* length, AdbcError* error) {
  return guarded(error, [&] {
    const std::string text = of(handle).get(required(key, "key"));
    const std::size_t size = text.size() + (std::same_as<Byte, char> ? 1 : 0);
    const std::size_t room = std::exchange(*required(length, "length"), size);
    if (size != 0 && size <= room) std::copy_n(text.c_str(), size, required(value, "value"));
  });
}

template <typename Handle, typename Number>
AdbcStatusCode get_number(Handle* handle, const char* key, Number* value, AdbcError* error) {
  return guarded(error, [&] {
    const std::optional<Number> number = parse_number<Number>(of(handle).get(required(key, "key")));
    if (!number) refuse(ADBC_STATUS_NOT_FOUND, "the option {} is no such number", excerpt(key));
    *required(value, "value") = *number;
  });
}

AdbcStatusCode end_transaction(AdbcConnection* /*connection*/, AdbcError* error) {
  return guarded(error, [] { refuse(ADBC_STATUS_INVALID_STATE, "there is no transaction, since autocommit is on"); });
}

AdbcStatusCode lacks(std::string_view what, AdbcError* error) {
  return guarded(error, [&] { refuse(ADBC_STATUS_NOT_IMPLEMENTED, "the driver has no {}", what); });
}

std::optional<std::string> pattern(const char* text) {
  return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
}

/// `answer` gives the batch.
template <typename Answer>
AdbcStatusCode ask(AdbcConnection* connection, ArrowArrayStream* out, AdbcError* error, Answer&& answer) {
  return guarded(error, [&] {
    of(connection).client();
    export_batch(answer(of(connection)), required(out, "out"));
  });
}

void add_database_calls(AdbcDriver& driver) {
  driver.DatabaseNew = make<Database>;
  driver.DatabaseInit = [](AdbcDatabase* self, AdbcError* error) { return guarded(error, [&] { of(self).init(); }); };
  driver.DatabaseRelease = release;
  driver.DatabaseSetOption = set_text;
  driver.DatabaseSetOptionBytes = set_bytes;
  driver.DatabaseSetOptionInt = set_number;
  driver.DatabaseSetOptionDouble = set_number;
  driver.DatabaseGetOption = get_text;
  driver.DatabaseGetOptionBytes = get_text;
  driver.DatabaseGetOptionInt = get_number;
  driver.DatabaseGetOptionDouble = get_number;
}

void add_connection_calls(AdbcDriver& driver) {
  driver.ConnectionNew = make<Connection>;
  driver.ConnectionInit = [](AdbcConnection* self, AdbcDatabase* database, AdbcError* error) {
    return guarded(error, [&] { of(self).init(of(database)); });
  };
  driver.ConnectionRelease = release;
  driver.ConnectionCancel = cancel;
  driver.ConnectionCommit = end_transaction;
  driver.ConnectionRollback = end_transaction;
  driver.ConnectionSetOption = set_text;
  driver.ConnectionSetOptionBytes = set_bytes;
  driver.ConnectionSetOptionInt = set_number;
  driver.ConnectionSetOptionDouble = set_number;
  driver.ConnectionGetOption = get_text;
  driver.ConnectionGetOptionBytes = get_text;
  driver.ConnectionGetOptionInt = get_number;
  driver.ConnectionGetOptionDouble = get_number;
  driver.ConnectionReadPartition = [](AdbcConnection*, const uint8_t*, size_t, ArrowArrayStream*, AdbcError* error) {
    return lacks("partitions", error);
  };
}

void add_metadata_calls(AdbcDriver& driver) {
  driver.ConnectionGetInfo = [](AdbcConnection* self, const uint32_t* codes, size_t count, ArrowArrayStream* out,
                                AdbcError* error) {
    return ask(self, out, error, [&](Connection& connection) {
      return connection.info(codes != nullptr ? std::optional(std::span(codes, count)) : std::nullopt);
    });
  };
  driver.ConnectionGetObjects = [](AdbcConnection* self, int depth, const char* catalog, const char* database,
                                   const char* table, const char** types, const char* column, ArrowArrayStream* out,
                                   AdbcError* error) {
    return ask(self, out, error, [&](Connection& connection) {
      Filter filter{pattern(catalog), pattern(database), pattern(table), pattern(column)};
      if (types != nullptr) filter.table_types.emplace();
      for (; types != nullptr && *types != nullptr; ++types) filter.table_types->emplace_back(*types);
      return connection.objects(depth, filter);
    });
  };
  driver.ConnectionGetTableSchema = [](AdbcConnection* self, const char* catalog, const char* database,
                                       const char* table, ArrowSchema* out, AdbcError* error) {
    return guarded(error, [&] {
      require_catalog(pattern(catalog).value_or(""));
      of(self).table_schema(pattern(database).value_or(""), required(table, "table_name"), required(out, "schema"));
    });
  };
  driver.ConnectionGetTableTypes = [](AdbcConnection* self, ArrowArrayStream* out, AdbcError* error) {
    return ask(self, out, error, [](Connection&) { return table_types(); });
  };
  driver.ConnectionGetStatistics = [](AdbcConnection* self, const char* catalog, const char* database,
                                      const char* table, char /*approximate*/, ArrowArrayStream* out,
                                      AdbcError* error) {
    return ask(self, out, error, [&](Connection& connection) {
      return connection.statistics({pattern(catalog), pattern(database), pattern(table)});
    });
  };
  driver.ConnectionGetStatisticNames = [](AdbcConnection* self, ArrowArrayStream* out, AdbcError* error) {
    return ask(self, out, error, [](Connection&) { return statistic_names(); });
  };
}

void add_statement_calls(AdbcDriver& driver) {
  driver.StatementNew = [](AdbcConnection* connection, AdbcStatement* self, AdbcError* error) {
    return guarded(error, [&] {
      required(self, "statement");
      self->private_data = new Statement(of(connection));
    });
  };
  driver.StatementRelease = release;
  driver.StatementCancel = cancel;
  driver.StatementSetOption = set_text;
  driver.StatementSetOptionBytes = set_bytes;
  driver.StatementSetOptionInt = set_number;
  driver.StatementSetOptionDouble = set_number;
  driver.StatementGetOption = get_text;
  driver.StatementGetOptionBytes = get_text;
  driver.StatementGetOptionInt = get_number;
  driver.StatementGetOptionDouble = get_number;
  driver.StatementSetSqlQuery = [](AdbcStatement* self, const char* sql, AdbcError* error) {
    return guarded(error, [&] { of(self).set_sql(required(sql, "query")); });
  };
  driver.StatementPrepare = [](AdbcStatement* self, AdbcError* error) {
    return guarded(error, [&] { of(self).prepare(); });
  };
  driver.StatementGetParameterSchema = [](AdbcStatement* self, ArrowSchema* out, AdbcError* error) {
    return guarded(error, [&] { of(self).parameter_schema(required(out, "schema")); });
  };
  driver.StatementBind = [](AdbcStatement* self, ArrowArray* values, ArrowSchema* schema, AdbcError* error) {
    return guarded(error, [&] {
      Statement& statement = of(self);
      if (required(values, "values")->release == nullptr || required(schema, "schema")->release == nullptr) {
        refuse(ADBC_STATUS_INVALID_ARGUMENT, "the Arrow array or its schema has been released");
      }
      ArrowArrayStream rows;
      export_batch(schema, values, &rows);
      statement.bind(&rows);
    });
  };
  driver.StatementBindStream = [](AdbcStatement* self, ArrowArrayStream* rows, AdbcError* error) {
    return guarded(error, [&] { of(self).bind(required(rows, "stream")); });
  };
  driver.StatementExecuteQuery = [](AdbcStatement* self, ArrowArrayStream* out, int64_t* rows, AdbcError* error) {
    return guarded(error, [&] {
      const std::int64_t written = of(self).execute(out);
      if (rows != nullptr) *rows = written;
    });
  };
  driver.StatementExecuteSchema = [](AdbcStatement* self, ArrowSchema* out, AdbcError* error) {
    return guarded(error, [&] { of(self).execute_schema(required(out, "schema")); });
  };
  driver.StatementExecutePartitions = [](AdbcStatement*, ArrowSchema*, AdbcPartitions*, int64_t*, AdbcError* error) {
    return lacks("partitions", error);
  };
  driver.StatementSetSubstraitPlan = [](AdbcStatement*, const uint8_t*, size_t, AdbcError* error) {
    return lacks("Substrait", error);
  };
}

void init_driver(int version, void* out) {
  if (version != ADBC_VERSION_1_0_0 && version != ADBC_VERSION_1_1_0) {
    refuse(ADBC_STATUS_NOT_IMPLEMENTED, "expected the version of ADBC 1.0.0 or 1.1.0, found {}", version);
  }
  AdbcDriver driver{};
  driver.release = [](AdbcDriver*, AdbcError*) -> AdbcStatusCode { return ADBC_STATUS_OK; };
  driver.ErrorGetDetailCount = [](const AdbcError*) { return 0; };
  driver.ErrorGetDetail = [](const AdbcError*, int) { return AdbcErrorDetail{}; };
  driver.ErrorFromArrayStream = error_of_stream;
  add_database_calls(driver);
  add_connection_calls(driver);
  add_metadata_calls(driver);
  add_statement_calls(driver);
  // The caller's table ends where its version's does, whichever header this was built with.
  constexpr std::size_t size_of_1_1 = offsetof(AdbcDriver, StatementSetOptionInt) + sizeof driver.StatementSetOptionInt;
  std::memcpy(required(out, "driver"), &driver, version == ADBC_VERSION_1_0_0 ? ADBC_DRIVER_1_0_0_SIZE : size_of_1_1);
}

}  // namespace
}  // namespace colwire::adbc

uint8_t AdbcColwireInit(int version, void* driver, AdbcError* error) {
  return colwire::adbc::guarded(error, [&] { colwire::adbc::init_driver(version, driver); });
}

/// The name that a driver manager tries if the library has been renamed.
extern "C" AdbcStatusCode AdbcDriverInit(int version, void* driver, AdbcError* error) {
  return AdbcColwireInit(version, driver, error);
}
