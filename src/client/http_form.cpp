#include "client/http_form.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"

namespace colwire::client {
namespace {

// Proxies take request lines of 8 KB, and a byte may need three.
constexpr std::size_t most_url_bytes = 2000;

}  // namespace

bool is_lost_beside_form(std::string_view name) {
  return name != "default_format" &&
         (name.ends_with("_format") || name.ends_with("_types") || name.ends_with("_structure"));
}

bool wants_form(const Job& job, const Settings& arguments) {
  if (!job.options.external_tables.empty()) return true;
  std::size_t bytes = 0;
  for (const auto& [name, value] : job.options.params) bytes += name.size() + value.size();
  // Only a statement that reads can carry such a setting in its text.
  const auto is_lost = [](const auto& argument) { return is_lost_beside_form(argument.first); };
  return bytes > most_url_bytes && (job.statement.read_only() || std::ranges::none_of(arguments, is_lost));
}

void make_form(HttpRequest& request, const Job& job, const EncodeOptions& encoding) {
  std::string sql = *std::exchange(request.body, std::nullopt);
  if (sql.size() <= most_url_bytes) {
    request.arguments["query"] = std::move(sql);  // 18.16 looks for it nowhere else.
  } else {
    for (std::size_t at = 0; at < sql.size(); at += most_field_bytes) {
      request.form.push_back({"query", sql.substr(at, most_field_bytes)});  // The server joins them.
    }
  }
  for (const auto& [name, value] : job.options.params) {
    request.arguments.erase("param_" + name);
    request.form.push_back({"param_" + name, value});
  }
  for (const auto& [name, blocks] : job.options.external_tables) {
    if (std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; })) {
      fail(ErrorCode::unsupported, "over HTTP an external table cannot be named {}", excerpt(name));
    }
    request.arguments[name + "_format"] = "Native";
    request.arguments[name + "_structure"] = blocks.front().schema().to_string();
    StringSink rows(request.form.emplace_back(HttpRequest::Part{name, "", true}).content);
    Encoder encoder(encoding);
    for (const Block& block : blocks) {
      if (block.rows() != 0) encoder.encode(block, rows);
    }
  }
}

}  // namespace colwire::client
