#include "client/job.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.hpp"
#include "base/fail.hpp"
#include "base/scalar_text.hpp"
#include "base/split.hpp"
#include "client/parameters.hpp"
#include "protocol/trace_parent.hpp"

namespace colwire::client {
namespace {

// An empty name ends a list on the wire, and what follows would be read as something else.
template <typename Values>
void check_names(const Values& values, std::string_view what) {
  for (const auto& [name, value] : values) {
    if (name.empty() || !std::all_of(name.begin(), name.end(), is_word_character)) {
      fail(ErrorCode::invalid_argument, "expected the name of a {}, found {}", what, excerpt(name));
    }
  }
}

void check_external_tables(const std::map<std::string, std::vector<Block>>& tables) {
  for (const auto& [name, blocks] : tables) {
    const auto differs = [&all = blocks](const Block& block) { return block.schema() != all.front().schema(); };
    if (name.empty() || blocks.empty() || blocks.front().schema().empty() ||
        std::any_of(blocks.begin(), blocks.end(), differs)) {
      fail(ErrorCode::invalid_argument, "an external table needs a name, and blocks of one schema: {}", excerpt(name));
    }
  }
}

void check_settings(const Job& job) {
  check_names(job.options.settings, "setting");
  for (const std::string name :
       {"output_format_native_encode_types_in_binary_format", "input_format_native_decode_types_in_binary_format"}) {
    if (job.is_on(name)) {
      fail(ErrorCode::invalid_argument, "{} would change the client's own protocol", name);
    }
  }
}

void check_statement(const Statement& statement, const QueryOptions& options, const ClientOptions& common) {
  // Over TCP the server passes over the clause, and leaves the file to the client.
  if (statement.into_outfile) {
    fail(ErrorCode::invalid_argument, "INTO OUTFILE is not supported; leave it out, and save the result instead");
  }
  if (statement.from_infile) {
    fail(ErrorCode::invalid_argument, "FROM INFILE is not supported; give the file's content as the INSERT's data");
  }
  if (options.login && common.session) fail(ErrorCode::invalid_argument, "a session cannot change its login");
  if (options.login && statement.leaves != Statement::Leaves::nothing) {
    fail(ErrorCode::invalid_argument, "a statement with a login of its own can leave nothing for later ones");
  }
  if (statement.leaves == Statement::Leaves::server_state && !common.session) {
    throw needs_session(
        {ErrorCode::invalid_argument,
         "without a session, a temporary table, a transaction or a change of role or user would not last"});
  }
}

Login login_for(const Statement& statement, const ClientOptions& common, const KeptState& kept) {
  // USE must work even if the database of the last one has been dropped.
  const bool follows_use = statement.leaves != Statement::Leaves::database && kept.database();
  return {common.user, common.password.value_or(""), follows_use ? *kept.database() : common.database};
}

// The server reads parameters before it applies a statement's SETTINGS, and so would read times in another zone.
void read_parameters_in_statement_zone(Job& job) {
  const Statement& statement = job.statement;
  if (statement.placeholders.empty() || job.options.escaped_params || statement.leaves != Statement::Leaves::nothing) {
    return;
  }
  if (statement.settings.contains("session_timezone") && statement.kind != Statement::Kind::other) {
    job.options.settings["session_timezone"] = *job.chosen_timezone();
  }
}

}  // namespace

bool Job::is_on(const std::string& name, const std::string& otherwise) const {
  return parse_flag(setting(name).value_or(otherwise)).value_or(false);
}

std::optional<std::string> Job::chosen_timezone() const {
  std::optional<std::string> zone = setting("session_timezone");
  if (zone && is_any(*zone, {"DEFAULT"})) zone->clear();
  return zone;
}

Job make_job(std::string_view sql, QueryOptions options, const ClientOptions& common,
             std::shared_ptr<const KeptState> kept) {
  Statement statement(sql);
  check_statement(statement, options, common);
  check_names(options.params, "parameter");
  check_names(options.bound, "parameter");
  check_external_tables(options.external_tables);
  options.settings.merge(kept->still_holding(common.settings));
  if (options.query_id.empty()) options.query_id = random_id();
  if (options.timeout.count() < 0) fail(ErrorCode::invalid_argument, "expected a timeout of 0 or more");
  if (!options.trace_parent.empty()) TraceParent::parse(options.trace_parent);
  const bool has_own_login = options.login.has_value();
  std::string token = has_own_login ? "" : common.token;
  Login login = std::exchange(options.login, std::nullopt).value_or(login_for(statement, common, *kept));
  Watch watch(options);
  Job job{std::move(statement), std::move(options), std::move(watch),
          std::move(login),     std::move(token),   std::move(kept)};
  job.has_own_login = has_own_login;
  resolve_assignments(job, common);
  read_parameters_in_statement_zone(job);
  check_settings(job);
  return job;
}

Error needs_session(const Error& error) { return error.with({"to keep it", "session", "1"}); }

std::string random_id() {
  std::array<std::uint64_t, 2> bits{};
  if (::getentropy(bits.data(), sizeof bits) != 0) fail(ErrorCode::io, "the system gives no random bytes");
  const Uuid version4{(bits[0] & ~0xf000ULL) | 0x4000, bits[1] >> 2 | 1ULL << 63};
  return scalar_text(write_uuid, version4);
}

}  // namespace colwire::client
