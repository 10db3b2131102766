// What the gateway does with a request before and after it asks a server; also SQL and URLs on their own.
// Nothing here opens a socket.

#include <algorithm>

#include "base/split.hpp"
#include "client/quoting.hpp"
#include "gateway/format_settings.hpp"
#include "gateway/origins.hpp"
#include "gateway/response.hpp"
#include "gateway/sql.hpp"
#include "targets.hpp"

namespace colwire::fuzz {
namespace {

using gateway::HttpConnection;
using gateway::Patience;

/// A client that sends the given bytes and then ends its side.
class ScriptedClient final : public gateway::Duplex {
 public:
  ScriptedClient(std::string_view bytes, std::size_t chunk_size)
      : rest_(bytes), chunk_size_(chunk_size == 0 ? bytes.size() : chunk_size) {}

  std::optional<std::size_t> read(std::span<char> buffer, const Patience& /*patience*/) override {
    const std::size_t count = rest_.copy(buffer.data(), std::min(buffer.size(), chunk_size_));
    rest_.remove_prefix(count);
    return count;
  }

  std::size_t write(std::string_view bytes, const Patience& /*patience*/) override {
    received_ += bytes;
    return bytes.size();
  }

  const std::string& peer() const override { return peer_; }
  bool peer_has_left() const override { return false; }
  bool has_room() const override { return true; }
  void linger(const Patience& /*patience*/) override {}

  std::string take_received() { return std::exchange(received_, {}); }

 private:
  std::string peer_ = "a client";
  std::string_view rest_;
  std::size_t chunk_size_;
  std::string received_;
};

bool read_sql(std::string_view text) {
  const client::Statement statement(text);
  require(statement.data_offset.value_or(0) <= text.size(), "an INSERT's data starts past its end");
  for (const client::Placeholder& placeholder : statement.placeholders) {
    const std::string_view written = std::string_view(statement.sql).substr(placeholder.offset, placeholder.size);
    require(written.starts_with('{') && written.ends_with('}'), "a placeholder is not where it is said to be");
  }

  const std::string_view sql = text.substr(0, statement.data_offset.value_or(text.size()));
  const std::string blanked =
      gateway::blank_settings(std::string(sql), [](std::string_view name) { return name.size() % 2 == 0; });
  require(std::ranges::equal(sql, blanked, [](char before, char after) { return after == before || after == ' '; }),
          "taking settings out did more than blank them");
  gateway::may_reset_readonly(sql);
  gateway::defines_settings(sql);
  if (const std::optional<client::InsertTarget>& target = statement.target) {
    require(target->list_offset + target->list_size <= sql.size(), "an INSERT's list of columns is not in its text");
    std::string quoted;
    if (!refusal_of([&] { quoted = sql::quote_table(target->table); })) {
      require(sql::quote_table(quoted) == quoted, "a quoted table is read as another");
    }
  }
  return statement.kind != client::Statement::Kind::other;
}

/// The data of an INSERT. The formats have their own target, so this only takes in what a stream would.
void read_data(gateway::QueryRequest& request) {
  gateway::input_options(request.settings, request.statement.format);
  std::size_t total = 0;
  for (std::string_view bytes; request.more_data && !(bytes = request.more_data->read()).empty();) {
    if ((total += bytes.size()) > limits.max_frame_bytes) throw Error(ErrorCode::limit_exceeded, "enough data");
  }
}

void answer(HttpConnection& http, const gateway::Options& options) {
  static const gateway::Origins origins({"https://example.com"}, true);
  origins.admit(http);
  gateway::QueryRequest request(http, options);
  request.delivery.headers.clear();  // They have been parsed, and `check_head` would not know their names.
  gateway::Response response(http, request, options);
  try {
    if (request.statement.read_only()) response.choose_format();
    if (request.statement.data_offset) read_data(request);
    response.report({.read_rows = 1});
  } catch (const gateway::Failure& failure) {
    return response.fail(failure);
  } catch (const Error& error) {
    return response.fail(gateway::Failure::from(error));
  }
  response.succeed({.read_rows = 1});
}

/// Nothing that a request says may start a header line of its own, or a second response.
void check_head(std::string_view response) {
  constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
  if (response.starts_with(go_on)) response.remove_prefix(go_on.size());
  require(take_until(response, '\n').starts_with("HTTP/1.1 "), "a response has no status line");
  constexpr std::array starts{"Access-Control-", "Connection:",   "Content-",
                              "Date:",           "Keep-Alive:",   "Transfer-Encoding:",
                              "Vary:",           "X-ClickHouse-", "X-Accel-Buffering:"};
  for (std::string_view line; (line = take_until(response, '\n')) != "\r";) {
    const bool ours = std::ranges::any_of(starts, [line](const char* start) { return line.starts_with(start); });
    require(ours && line.find('\r') == line.size() - 1, "a response has a header that is not ours");
  }
}

bool read_requests(Case& input) {
  ScriptedClient client(input.bytes(), input.one_of(chunk_sizes));
  const gateway::Options options{.max_header_bytes = 2048, .max_query_bytes = 256, .limits = limits};
  HttpConnection http(client, options, {});
  const auto refuse = [&http](const gateway::Failure& failure) {
    http.close_after_response();
    if (http.outcome().status == 0) http.reply(failure.cause.status, gateway::plain_text, failure.message());
  };
  bool all_succeeded = true;
  do {
    try {
      if (!http.next_request()) break;
      answer(http, options);
    } catch (const gateway::ClientLost&) {
      return false;
    } catch (const gateway::Failure& failure) {
      refuse(failure);
    } catch (const Error& error) {
      refuse(gateway::Failure::from(error));
    }
    check_head(client.take_received());
    all_succeeded = all_succeeded && http.outcome().status == 200;
  } while (http.outcome().complete);
  return all_succeeded;
}

}  // namespace

bool gateway_requests(Case input) {
  switch (input.pick(4)) {
    case 2: return read_sql(input.bytes());
    case 3: return !refusal_of([&] { ClientOptions::from_url(input.bytes()); });
    default: return read_requests(input);
  }
}

}  // namespace colwire::fuzz
