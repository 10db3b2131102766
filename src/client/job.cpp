#include "client/job.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "base/ascii.hpp"
#include "base/scalar_text.hpp"
#include "base/split.hpp"
#include "client/quoting.hpp"

namespace colwire::client {
namespace {

// An empty name ends a list on the wire, and what follows would be read as something else.
void check_names(const std::map<std::string, std::string>& values, std::string_view what) {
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

}  // namespace

bool Job::is_on(const std::string& name, const std::string& otherwise) const {
  return parse_flag(setting(name).value_or(otherwise)).value_or(false);
}

Job make_job(std::string_view sql, QueryOptions options, const ClientOptions& common) {
  Statement statement(sql);
  // Over TCP the server passes over the clause, and leaves the file to the client.
  if (statement.into_outfile) {
    fail(ErrorCode::invalid_argument, "INTO OUTFILE is not supported; leave it out, and save the result instead");
  }
  if (statement.from_infile) {
    fail(ErrorCode::invalid_argument, "FROM INFILE is not supported; give the file's content as the INSERT's data");
  }
  if (options.login && common.session) fail(ErrorCode::invalid_argument, "a session cannot change its login");
  if (!options.login) options.login = {common.user, common.password.value_or(""), common.database};
  options.settings.insert(common.settings.begin(), common.settings.end());
  check_names(options.params, "parameter");
  check_external_tables(options.external_tables);
  for (auto& [name, value] : options.params) {
    if (!options.escaped_params) value = escape_parameter(value, statement.parameter_types[name]);
  }
  if (options.query_id.empty()) options.query_id = random_id();
  Login login = *std::exchange(options.login, std::nullopt);
  Watch watch(options.stop, options.on_wait);
  Job job{std::move(statement), std::move(options), std::move(watch), std::move(login)};
  check_settings(job);
  return job;
}

std::string random_id() {
  std::random_device device;
  const auto bits = [&device] { return std::uint64_t{device()} << 32 | device(); };
  const Uuid version4{(bits() & ~0xf000ULL) | 0x4000, bits() >> 2 | 1ULL << 63};
  return scalar_text(write_uuid, version4);
}

}  // namespace colwire::client
