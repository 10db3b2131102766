#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "protocol/trace_parent.hpp"

// What a client sends. Each function appends one packet, as of the connection's revision.

namespace colwire::tcp {

enum class ClientCode : std::uint8_t { hello = 0, query = 1, data = 2, cancel = 3, ping = 4 };

struct Login {
  std::string_view database;
  std::string_view user;
  std::string_view password;
};

/// Whether packets travel in chunks, for each direction as the client sees it.
struct Chunking {
  bool send = false;
  bool receive = false;
};

struct Query {
  std::string_view id;
  std::string_view sql;
  const std::map<std::string, std::string>& settings;    ///< Must be empty without `Feature::settings_as_strings`.
  const std::map<std::string, std::string>& parameters;  ///< Escaped as in TSV. Needs `Feature::parameters`.
  bool compressed = false;                               ///< Blocks travel in frames, both ways.
  bool is_insert = false;
  std::string_view quota_key{};
  std::optional<TraceParent> trace{};
  std::uint64_t more_sql_bytes = 0;  ///< How much text follows `sql`.
};

void append_hello(const Login& login, Buffer& out);

/// Follows the server's Hello. It has no code, and is nothing at all before `Feature::addendum`.
void append_addendum(const Chunking& chunking, std::string_view quota_key, std::uint64_t revision, Buffer& out);

/// Returns the place in `out` at which the `more_sql_bytes` belong.
std::size_t append_query(const Query& query, std::uint64_t revision, Buffer& out);

/// A block must follow. `table` names an external table, or is empty.
void append_data_header(std::string_view table, Buffer& out);

/// Cancel and Ping, which have no body.
inline void append_code(ClientCode code, Buffer& out) { out.append_varuint(static_cast<std::uint8_t>(code)); }

}  // namespace colwire::tcp
