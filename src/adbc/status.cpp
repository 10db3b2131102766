#include "adbc/status.hpp"

#include <cstdlib>
#include <cstring>

namespace colwire::adbc {
namespace {

AdbcStatusCode status_of_server(int code) {
  switch (code) {
    case 60:  // UNKNOWN_TABLE
    case 81:  // UNKNOWN_DATABASE
      return ADBC_STATUS_NOT_FOUND;
    case 57:  // TABLE_ALREADY_EXISTS
    case 82:  // DATABASE_ALREADY_EXISTS
      return ADBC_STATUS_ALREADY_EXISTS;
    case 192:  // UNKNOWN_USER
    case 193:  // WRONG_PASSWORD
    case 194:  // REQUIRED_PASSWORD
    case 195:  // IP_ADDRESS_NOT_ALLOWED
    case 516:  // AUTHENTICATION_FAILED
      return ADBC_STATUS_UNAUTHENTICATED;
    case 164:  // READONLY
    case 291:  // DATABASE_ACCESS_DENIED
    case 392:  // QUERY_IS_PROHIBITED
    case 497:  // ACCESS_DENIED
      return ADBC_STATUS_UNAUTHORIZED;
    case 10:   // NOT_FOUND_COLUMN_IN_BLOCK
    case 15:   // DUPLICATE_COLUMN
    case 16:   // NO_SUCH_COLUMN_IN_TABLE
    case 20:   // NUMBER_OF_COLUMNS_DOESNT_MATCH
    case 36:   // BAD_ARGUMENTS
    case 42:   // NUMBER_OF_ARGUMENTS_DOESNT_MATCH
    case 43:   // ILLEGAL_TYPE_OF_ARGUMENT
    case 44:   // ILLEGAL_COLUMN
    case 46:   // UNKNOWN_FUNCTION
    case 47:   // UNKNOWN_IDENTIFIER
    case 50:   // UNKNOWN_TYPE
    case 56:   // UNKNOWN_STORAGE
    case 62:   // SYNTAX_ERROR
    case 115:  // UNKNOWN_SETTING
    case 184:  // ILLEGAL_AGGREGATION
    case 215:  // NOT_AN_AGGREGATE
    case 386:  // NO_COMMON_TYPE
    case 456:  // UNKNOWN_QUERY_PARAMETER
      return ADBC_STATUS_INVALID_ARGUMENT;
    case 6:    // CANNOT_PARSE_TEXT
    case 27:   // CANNOT_PARSE_INPUT_ASSERTION_FAILED
    case 38:   // CANNOT_PARSE_DATE
    case 41:   // CANNOT_PARSE_DATETIME
    case 53:   // TYPE_MISMATCH
    case 69:   // ARGUMENT_OUT_OF_BOUND
    case 70:   // CANNOT_CONVERT_TYPE
    case 72:   // CANNOT_PARSE_NUMBER
    case 117:  // INCORRECT_DATA
    case 131:  // TOO_LARGE_STRING_SIZE
    case 153:  // ILLEGAL_DIVISION
    case 321:  // VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
    case 349:  // CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN
    case 376:  // CANNOT_PARSE_UUID
    case 395:  // FUNCTION_THROW_IF_VALUE_IS_NON_ZERO
    case 407:  // DECIMAL_OVERFLOW
    case 457:  // BAD_QUERY_PARAMETER
    case 691:  // UNKNOWN_ELEMENT_OF_ENUM
      return ADBC_STATUS_INVALID_DATA;
    case 469:  // VIOLATED_CONSTRAINT
      return ADBC_STATUS_INTEGRITY;
    case 1:    // UNSUPPORTED_METHOD
    case 48:   // NOT_IMPLEMENTED
    case 344:  // SUPPORT_IS_DISABLED
      return ADBC_STATUS_NOT_IMPLEMENTED;
    case 159:  // TIMEOUT_EXCEEDED
    case 209:  // SOCKET_TIMEOUT
      return ADBC_STATUS_TIMEOUT;
    case 394:  // QUERY_WAS_CANCELLED
    case 735:  // QUERY_WAS_CANCELLED_BY_CLIENT
      return ADBC_STATUS_CANCELLED;
    case 210:  // NETWORK_ERROR
    case 279:  // ALL_CONNECTION_TRIES_FAILED
      return ADBC_STATUS_IO;
    case 49:  // LOGICAL_ERROR
      return ADBC_STATUS_INTERNAL;
    default: return ADBC_STATUS_UNKNOWN;
  }
}

AdbcStatusCode status_of(const Error& error) {
  switch (error.code()) {
    case ErrorCode::invalid_argument: return ADBC_STATUS_INVALID_ARGUMENT;
    case ErrorCode::type_mismatch:
    case ErrorCode::corrupt:
    case ErrorCode::limit_exceeded: return ADBC_STATUS_INVALID_DATA;
    case ErrorCode::unsupported: return ADBC_STATUS_NOT_IMPLEMENTED;
    case ErrorCode::truncated:
    case ErrorCode::io: return ADBC_STATUS_IO;
    case ErrorCode::timeout: return ADBC_STATUS_TIMEOUT;
    case ErrorCode::cancelled: return ADBC_STATUS_CANCELLED;
    case ErrorCode::server: break;
  }
  return status_of_server(error.server_code());
}

std::string as_option(const Advice& advice) {
  if (advice.option == "create") return "use the mode create_append";
  if (advice.option == "structure") return {};
  return advice.value.empty() ? "set the option " + advice.option
                              : fmt::format("set the option {} to {}", advice.option, advice.value);
}

AdbcStatusCode fill(AdbcError* error, AdbcStatusCode status, const char* message, int server_code) noexcept {
  if (error == nullptr) return status;
  if (error->release != nullptr) error->release(error);
  error->message = ::strdup(message);
  // The server's code takes the place of the mark of an extended error, so there are no details.
  if (server_code != 0 || error->vendor_code != ADBC_ERROR_VENDOR_CODE_PRIVATE_DATA) error->vendor_code = server_code;
  std::memset(error->sqlstate, 0, sizeof error->sqlstate);
  error->release = [](AdbcError* self) {
    std::free(self->message);
    self->message = nullptr;
    self->release = nullptr;
  };
  return status;
}

}  // namespace

Refusal refusal_of(const Error& error, AdbcStatusCode status) {
  return {status, error.spelled(as_option).what(), error.server_code()};
}

AdbcStatusCode report(const std::exception_ptr& thrown, AdbcError* error) noexcept {
  try {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& own) {
      throw refusal_of(own, status_of(own));
    }
  } catch (const Refusal& refusal) {
    return fill(error, refusal.status, refusal.what(), refusal.server_code);
  } catch (const std::exception& other) {
    return fill(error, ADBC_STATUS_INTERNAL, other.what(), 0);
  }
}

}  // namespace colwire::adbc
