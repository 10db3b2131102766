#include "gateway/access_log.hpp"

#include <colwire/framing.hpp>

#include <fmt/chrono.h>

#include <cstdio>

namespace colwire::gateway {
namespace {

std::string log_string(std::string_view text) {
  constexpr std::size_t max_bytes = 256;
  return json_string(text.substr(0, max_bytes));
}

// One call, so that lines from several threads do not mix.
void log_line(std::string_view members) {
  const std::string line = fmt::format("{{\"time\":\"{:%FT%TZ}\",{}}}\n", fmt::gmtime(std::time(nullptr)), members);
  std::fputs(line.c_str(), stderr);
}

}  // namespace

void log_request(HttpConnection& http) {
  const Outcome& outcome = http.outcome();
  log_line(fmt::format(R"("peer":{},"method":{},"path":{},"user":{},"query_id":{},"status":{},"exception_code":{},)"
                       R"("complete":{},"received_bytes":{},"sent_bytes":{},"seconds":{:.6f})",
                       log_string(http.peer()), log_string(http.request().method), log_string(http.request().path),
                       log_string(outcome.user), log_string(outcome.query_id), outcome.status, outcome.exception_code,
                       outcome.complete, outcome.received_bytes, outcome.sent_bytes,
                       std::chrono::duration<double>(Clock::now() - outcome.start).count()));
}

void log_problem(std::string_view message) { log_line("\"problem\":" + log_string(message)); }

}  // namespace colwire::gateway
