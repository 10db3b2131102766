#include "protocol/tcp/client_packets.hpp"

#include <colwire/version.h>
#include <colwire/native.hpp>

#include "protocol/tcp/features.hpp"
#include "types/type_name.hpp"

namespace colwire::tcp {
namespace {

constexpr std::string_view client_name = "colwire";
constexpr std::uint64_t parallel_replicas_version = 7;  // Servers check it, though only servers use it.

// Without it, a server ignores a setting that it does not know.
constexpr std::uint64_t important_flag = 1;
// The value is an SQL literal, not the setting's own text.
constexpr std::uint64_t custom_flag = 2;

void append_version(Buffer& out) {
  out.append_string(client_name);
  out.append_varuint(COLWIRE_VERSION_MAJOR);
  out.append_varuint(COLWIRE_VERSION_MINOR);
  out.append_varuint(newest_revision);
}

void append_trace(const std::optional<TraceParent>& trace, Buffer& out) {
  out.push(trace ? 1 : 0);
  if (!trace) return;
  for (const std::uint64_t part : {trace->trace_high, trace->trace_low, trace->span}) out.append_fixed(part);
  out.append_string("");  // No vendor's state.
  out.append_fixed(trace->flags);
}

// Most of it is for queries that one server passes to another. A zero byte is 0, false, "" and "absent" alike.
void append_client_info(const Query& query, std::uint64_t revision, Buffer& out) {
  const auto zeros_if = [&](Feature feature, std::size_t count) {
    out.append_fill(has(revision, feature) ? count : 0, 0);
  };
  constexpr char initial_query = 1;
  constexpr char tcp_interface = 1;
  out.push(initial_query);
  out.append_string("");           // The initial user,
  out.append_string("");           // query id
  out.append_string("0.0.0.0:0");  // and address. The server fills in all three.
  zeros_if(Feature::query_start_time, 8);
  out.push(tcp_interface);
  out.append_string("");  // Our user's login name
  out.append_string("");  // and host name.
  append_version(out);
  if (has(revision, Feature::quota_key)) out.append_string(query.quota_key);
  zeros_if(Feature::distributed_depth, 1);
  if (has(revision, Feature::version_patch)) out.append_varuint(COLWIRE_VERSION_PATCH);
  if (has(revision, Feature::trace_context)) append_trace(query.trace, out);
  zeros_if(Feature::parallel_replicas, 3);
  zeros_if(Feature::script_position, 2);
  zeros_if(Feature::jwt, 1);
  zeros_if(Feature::client_agent, 1);
  zeros_if(Feature::internal_flag, 1);
  zeros_if(Feature::current_roles, 1);
}

// Only the server knows the prefixes of its custom settings. It takes its own settings as custom ones too, and refuses
// a name that is neither.
void append_settings(const std::map<std::string, std::string>& settings, std::uint64_t revision, Buffer& out) {
  const bool custom = has(revision, Feature::custom_settings);
  for (const auto& [name, value] : settings) {
    out.append_string(name);
    out.append_varuint(custom ? custom_flag : important_flag);
    out.append_string(custom ? quote_text(value) : value);
  }
  out.append_string("");
}

}  // namespace

void append_hello(const Login& login, Buffer& out) {
  append_code(ClientCode::hello, out);
  append_version(out);
  out.append_string(login.database);
  out.append_string(login.user);
  out.append_string(login.password);
}

void append_addendum(const Chunking& chunking, std::string_view quota_key, std::uint64_t revision, Buffer& out) {
  if (has(revision, Feature::addendum)) out.append_string(quota_key);
  if (has(revision, Feature::chunking)) {
    out.append_string(chunking.send ? "chunked" : "notchunked");
    out.append_string(chunking.receive ? "chunked" : "notchunked");
  }
  if (has(revision, Feature::parallel_replicas_version)) out.append_varuint(parallel_replicas_version);
}

std::size_t append_query(const Query& query, std::uint64_t revision, Buffer& out) {
  constexpr std::uint64_t complete_stage = 2;
  append_code(ClientCode::query, out);
  out.append_string(query.id);
  if (has(revision, Feature::client_info)) append_client_info(query, revision, out);
  append_settings(query.settings, revision, out);
  if (has(revision, Feature::external_roles)) out.append_string({"\0", 1});  // An empty list.
  if (has(revision, Feature::interserver_secret)) out.append_string("");
  out.append_varuint(complete_stage);
  out.append_varuint(query.compressed ? 1 : 0);
  out.append_varuint(query.sql.size() + query.more_sql_bytes);
  out.append(query.sql);
  const std::size_t gap = out.size();
  if (has(revision, Feature::parameters)) append_settings(query.parameters, revision, out);
  return gap;
}

void append_data_header(std::string_view table, Buffer& out) {
  append_code(ClientCode::data, out);
  out.append_string(table);
}

}  // namespace colwire::tcp
