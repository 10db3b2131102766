#include "client/http_channel.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.hpp"
#include "base/buffer.hpp"
#include "client/curl_transfer.hpp"
#include "client/url.hpp"
#include "simd/base64.hpp"
#include "types/sql_tokens.hpp"

namespace colwire::client {
namespace {

constexpr std::size_t transfer_bytes = std::size_t{256} << 10;
constexpr std::size_t max_headers = 1000;

using CurlList = std::unique_ptr<curl_slist, Release<curl_slist_free_all>>;

curl_slist* fill(CurlList& list, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) list.reset(curl_slist_append(list.release(), line.c_str()));
  return list.get();
}

std::string percent_encode(const std::string& text) {
  const std::unique_ptr<char, Release<curl_free>> encoded(
      curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())));
  if (!encoded) fail(ErrorCode::invalid_argument, "a value of {} bytes does not fit in a URL", text.size());
  return encoded.get();
}

std::string query_string(const Settings& arguments, const std::vector<std::string>& roles) {
  std::string text;
  const auto add = [&text](const std::string& name, const std::string& value) {
    text += fmt::format("{}{}={}", text.empty() ? '?' : '&', percent_encode(name), percent_encode(value));
  };
  for (const std::string& role : roles) add("role", role);
  // The server applies settings in order, and a profile must not undo the others.
  for (const bool profile : {true, false}) {
    for (const auto& [name, value] : arguments) {
      if ((name == "profile") == profile) add(name, value);
    }
  }
  return text;
}

constexpr std::array proxy_variables{"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"};

/// Then the host's name may mean something only to the proxy.
bool may_use_proxy() {
  return std::ranges::any_of(proxy_variables, [](const char* name) { return !variable(name).empty(); });
}

/// libcurl quotes a proxy's URL that it cannot use, with the password. It may cut the quote short.
std::string without_proxy_url(std::string_view reason) {
  for (const char* const name : proxy_variables) {
    const std::string url = variable(name);
    const std::size_t at = url.empty() ? std::string_view::npos : reason.find('\'' + url.substr(0, 100));
    if (at != std::string_view::npos) return fmt::format("{}${}", reason.substr(0, at), name);
  }
  return std::string(reason);
}

bool is_login_header(std::string_view name) {
  return is_any(name, {"Authorization", "X-ClickHouse-User", "X-ClickHouse-Key", "X-ClickHouse-SSL-Certificate-Auth"});
}

std::string basic_login(const Login& login) {
  Buffer encoded;
  simd::encode_base64(login.user + ':' + login.password, encoded);
  return std::string(encoded.view());
}

}  // namespace

// libcurl pushes and pulls through callbacks. Pausing them keeps a fast side from filling memory.
class HttpChannel::Impl {
 public:
  Impl(Destination destination, const Job& job)
      : by_certificate(!destination.options->cert_file.empty() && job.login.password.empty() && job.token.empty()),
        destination_(std::move(destination)),
        options_(destination_.options),
        login_(job.login),
        token_(job.token),
        headers_(options_->headers) {
    // Or the query would run as the client's user, whatever its own password.
    if (job.has_own_login) std::erase_if(headers_, [](const auto& header) { return is_login_header(header.first); });
  }

  ~Impl() { curl.abort(); }

  Task<> start(HttpRequest request, Watch& watch) {
    curl.reset();
    exchange = Exchange();
    exchange.request = std::move(request);
    if (!options_->quota_key.empty()) exchange.request.arguments.emplace("quota_key", options_->quota_key);
    // libcurl would start a thread for each connection.
    if (!curl.has_connection() && !may_use_proxy()) {
      const Deadline deadline = destination_.connect_timeout();
      addresses_ = co_await look_up(destination_.endpoint, deadline, watch);
    }
    set_route();
    if (options_->tls) set_tls();
    set_body();
    set_headers();
    set_callbacks();
    curl.begin();
  }

  void check_complete() const {
    const auto reason = [this] {
      return without_proxy_url(exchange.error[0] != 0 ? exchange.error.data() : curl_easy_strerror(curl.result()));
    };
    if (exchange.would_repeat || curl.result() == CURLE_SEND_FAIL_REWIND) {
      fail(ErrorCode::io, "the server closed the connection without an answer");
    }
    if (curl.result() != CURLE_OK && !exchange.headers_ended && exchange.header_bytes > transfer_bytes) {
      net::fail_by_setup(
          "the response has more progress headers than libcurl takes; raise http_headers_progress_interval_ms");
    }
    switch (curl.result()) {
      case CURLE_OK: break;
      case CURLE_OPERATION_TIMEDOUT: fail(ErrorCode::timeout, "no answer within connect_timeout: {}", reason());
      case CURLE_PEER_FAILED_VERIFICATION:
        net::fail_by_setup(fmt::format("the server's TLS certificate is refused: {}", reason()));
      case CURLE_SSL_CACERT_BADFILE:
      case CURLE_SSL_CERTPROBLEM:
      case CURLE_BAD_FUNCTION_ARGUMENT:
        net::TlsContext::for_client(*options_);  // It names the file, as it does for TCP.
        fail(ErrorCode::invalid_argument, "cannot make an HTTP request: {}", reason());
      case CURLE_COULDNT_CONNECT: fail(ErrorCode::io, "cannot connect: {}", reason());
      default: fail(ErrorCode::io, "the HTTP request failed: {}", reason());
    }
    // libcurl takes a connection that ends among the headers for an empty response.
    if (!exchange.headers_ended) fail(ErrorCode::io, "the server closed the connection inside the HTTP headers");
    if (exchange.request.is_streamed() && !exchange.body_taken) {
      fail(ErrorCode::io, "the server ended the INSERT before it had all the rows");
    }
  }

  int status() const {
    long code = 0;
    curl_easy_getinfo(curl.handle(), CURLINFO_RESPONSE_CODE, &code);
    return code < 200 ? 0 : static_cast<int>(code);
  }

  std::vector<std::string> secrets() const {
    std::vector<std::string> all{basic_login(login_), login_.password, token_};
    for (const auto& header : options_->headers) all.push_back(header.second);
    return all;
  }

  /// One request and its response.
  struct Exchange {
    HttpRequest request;
    CurlList header_list;
    CurlList resolve_list;
    CurlList connect_list;
    std::unique_ptr<curl_mime, Release<curl_mime_free>> form;
    std::string_view unsent;
    Buffer received;
    Settings headers;
    std::size_t header_bytes = 0;
    bool has_moved = false;  // Some bytes have, since the last wait.
    bool has_left = false;   // As `HttpRequest::sent`.
    bool has_more_to_send = false;
    bool would_repeat = false;
    bool body_ended = false;
    bool body_taken = false;
    bool headers_ended = false;
    std::array<char, CURL_ERROR_SIZE> error{};
  };

  CurlTransfer curl;
  Exchange exchange;
  Buffer lent;
  bool by_certificate;

 private:
  void set_route() {
    const Endpoint& real = destination_.endpoint;
    const Endpoint named{options_->tls_server_name.empty() ? real.host : options_->tls_server_name, real.port};
    const std::string& path = options_->http_path;
    const std::string url =
        fmt::format("{}://{}{}{}{}", options_->tls ? "https" : "http", to_string(named),
                    path.starts_with('/') ? "" : "/", path, query_string(exchange.request.arguments, login_.roles));
    curl.set(CURLOPT_URL, url.c_str());
    if (named.host != real.host) curl.set(CURLOPT_CONNECT_TO, fill(exchange.connect_list, {"::" + to_string(real)}));
    if (!addresses_.empty() && real.host.find(':') == std::string::npos) {
      std::string entry = to_string(real);
      for (const net::Address& address : addresses_)
        entry += (&address == addresses_.data() ? ':' : ',') + address.host();
      curl.set(CURLOPT_RESOLVE, fill(exchange.resolve_list, {entry}));
    }
    curl.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});  // Pausing an HTTP/2 stream does not slow its sender.
    curl.set(CURLOPT_TCP_KEEPALIVE, 1L);
    curl.set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options_->connect_timeout.count()));
    curl.set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  }

  void set_path(CURLoption option, const std::string& path) { curl.set(option, path.empty() ? nullptr : path.c_str()); }

  void set_tls() {
    curl.set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    curl.set(CURLOPT_SSL_VERIFYPEER, options_->verify_tls ? 1L : 0L);
    curl.set(CURLOPT_SSL_VERIFYHOST, options_->verify_tls ? 2L : 0L);
    if (!options_->ca_file.empty() || !options_->ca_path.empty()) {
      set_path(CURLOPT_CAINFO, options_->ca_file);
      set_path(CURLOPT_CAPATH, options_->ca_path);
    }
    set_path(CURLOPT_SSLCERT, options_->cert_file);
    set_path(CURLOPT_SSLKEY, options_->key_file);
    curl.set(CURLOPT_KEYPASSWD, "");  // Or OpenSSL asks the terminal.
  }

  void set_body() {
    const HttpRequest& request = exchange.request;
    curl.set(CURLOPT_POST, 1L);
    if (request.body) {
      curl.set(CURLOPT_POSTFIELDS, request.body->data());
      curl.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
    }
    if (request.form.empty()) return;
    exchange.form.reset(curl_mime_init(curl.handle()));
    for (const auto& [name, content, is_file] : request.form) {
      curl_mimepart* const part = curl_mime_addpart(exchange.form.get());
      if (curl_mime_name(part, name.c_str()) != CURLE_OK ||
          curl_mime_data(part, content.data(), content.size()) != CURLE_OK ||
          curl_mime_filename(part, is_file ? "table" : nullptr) != CURLE_OK) {
        throw std::bad_alloc();
      }
    }
    curl.set(CURLOPT_MIMEPOST, exchange.form.get());
  }

  bool has_header(std::string_view name) const {
    return std::ranges::any_of(headers_, [name](const auto& own) { return equal_ignoring_case(own.first, name); });
  }

  std::vector<std::string> login_headers() const {
    if (!token_.empty()) return {header_line("Authorization", "Bearer " + token_)};
    if (by_certificate) return {header_line("X-ClickHouse-User", login_.user), "X-ClickHouse-SSL-Certificate-Auth: on"};
    // A server refuses a request that has both kinds.
    const bool is_basic = !has_header("X-ClickHouse-User") && !has_header("X-ClickHouse-Key");
    if (is_basic && login_.user.find(':') == std::string::npos) return {"Authorization: Basic " + basic_login(login_)};
    return {header_line("X-ClickHouse-User", login_.user), header_line("X-ClickHouse-Key", login_.password)};
  }

  void set_headers() {
    std::vector<std::string> lines = std::move(exchange.request.headers);
    const auto is_given = [this](std::string_view line) {
      return has_header(line.substr(0, line.find_first_of(":;")));
    };
    std::ranges::remove_copy_if(login_headers(), std::back_inserter(lines), is_given);
    for (const auto& [name, value] : headers_) lines.push_back(header_line(name, value));
    lines.emplace_back("Expect:");
    if (!exchange.form) lines.emplace_back("Content-Type: application/octet-stream");
    if (exchange.request.is_streamed()) lines.emplace_back("Transfer-Encoding: chunked");
    curl.set(CURLOPT_HTTPHEADER, fill(exchange.header_list, lines));
    curl.set(CURLOPT_USERAGENT, "colwire");
  }

  void set_callbacks() {
    curl.set(CURLOPT_ERRORBUFFER, exchange.error.data());
    curl.set(CURLOPT_BUFFERSIZE, long{transfer_bytes});
    curl.set(CURLOPT_UPLOAD_BUFFERSIZE, long{transfer_bytes});
    curl.set(CURLOPT_PREREQFUNCTION, &admit);
    curl.set(CURLOPT_READFUNCTION, &relay<&Impl::give_body>);
    curl.set(CURLOPT_WRITEFUNCTION, &relay<&Impl::take_body>);
    curl.set(CURLOPT_HEADERFUNCTION, &relay<&Impl::take_header>);
    for (const CURLoption data : {CURLOPT_PREREQDATA, CURLOPT_READDATA, CURLOPT_WRITEDATA, CURLOPT_HEADERDATA}) {
      curl.set(data, this);
    }
  }

  void note_departure() {
    exchange.has_left = true;
    if (exchange.request.sent != nullptr) *exchange.request.sent = true;
  }

  // Before the request goes out. libcurl would send it again when a connection that it reused dies without an answer.
  static int admit(void* context, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*local_port*/) noexcept {
    auto& self = *static_cast<Impl*>(context);
    self.exchange.would_repeat = self.exchange.has_left && !self.exchange.request.repeatable;
    if (!self.exchange.request.is_streamed()) self.note_departure();
    return self.exchange.would_repeat ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  // No exception may pass through C. To all three callbacks, this value is a failure.
  template <auto member>
  static std::size_t relay(char* bytes, std::size_t size, std::size_t count, void* self) noexcept try {
    return (static_cast<Impl*>(self)->*member)(bytes, size * count);
  } catch (const std::exception&) {
    return CURL_READFUNC_ABORT;
  }

  std::size_t give_body(char* into, std::size_t room) {
    if (exchange.unsent.empty() && !exchange.body_ended) {
      curl.note_pause();
      return CURL_READFUNC_PAUSE;
    }
    note_departure();
    const std::size_t given = exchange.unsent.copy(into, room);
    exchange.unsent.remove_prefix(given);
    exchange.body_taken = given == 0;
    exchange.has_moved = true;
    return given;
  }

  std::size_t take_body(char* bytes, std::size_t size) {
    if (exchange.received.size() >= 4 * transfer_bytes) {
      curl.note_pause();
      return CURL_WRITEFUNC_PAUSE;
    }
    exchange.received.append({bytes, size});
    exchange.has_moved = true;
    return size;
  }

  std::size_t take_header(char* bytes, std::size_t size) {
    const std::string_view line = trimmed({bytes, size});
    exchange.has_moved = true;
    exchange.header_bytes += size;
    exchange.headers_ended = line.empty() && status() != 0;
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      std::string name(line.substr(0, colon));
      std::transform(name.begin(), name.end(), name.begin(), to_lower);
      exchange.headers[name] = trimmed(line.substr(colon + 1));
    }
    return exchange.headers.size() > max_headers ? 0 : size;
  }

  Destination destination_;
  const ClientOptions* options_;
  Login login_;
  std::string token_;
  std::map<std::string, std::string> headers_;
  std::vector<net::Address> addresses_;
};

HttpChannel::HttpChannel(const Destination& destination, const Job& job)
    : impl_(std::make_unique<Impl>(destination, job)) {}
HttpChannel::~HttpChannel() = default;

bool HttpChannel::logs_in_by_certificate() const { return impl_->by_certificate; }
void HttpChannel::log_in_by_password() { impl_->by_certificate = false; }
bool HttpChannel::has_connection() const { return impl_->curl.has_connection(); }
Task<> HttpChannel::start(HttpRequest request, Watch& watch) { return impl_->start(std::move(request), watch); }

std::size_t HttpChannel::send(std::string_view bytes) {
  impl_->exchange.unsent = bytes;
  impl_->curl.advance();
  impl_->exchange.has_more_to_send = !impl_->exchange.unsent.empty();
  return bytes.size() - std::exchange(impl_->exchange.unsent, {}).size();
}

void HttpChannel::end_body() { impl_->exchange.body_ended = true; }

std::string_view HttpChannel::take() {
  Buffer& received = impl_->exchange.received;
  if (received.empty()) impl_->curl.advance();
  std::swap(impl_->lent, received);
  received.clear();
  return impl_->lent.view();
}

Watch::Waiting HttpChannel::wait(Deadline& silence, Watch& watch) {
  if (std::exchange(impl_->exchange.has_moved, false)) silence.restart();
  const bool has_room = std::exchange(impl_->exchange.has_more_to_send, false) && impl_->curl.is_paused();
  return has_room ? watch.sleep({}) : impl_->curl.wait(silence, watch);
}

bool HttpChannel::ended() const { return !running() && impl_->exchange.received.empty(); }
int HttpChannel::status() const { return impl_->status(); }

std::optional<std::string_view> HttpChannel::header(const std::string& name) const {
  const auto found = impl_->exchange.headers.find(name);
  return found == impl_->exchange.headers.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

void HttpChannel::check_complete() const { impl_->check_complete(); }
bool HttpChannel::could_not_connect() const { return !running() && impl_->curl.result() == CURLE_COULDNT_CONNECT; }
bool HttpChannel::running() const { return impl_->curl.running(); }
void HttpChannel::abort() { impl_->curl.abort(); }

std::string HttpChannel::without_secrets(std::string text) const {
  constexpr std::string_view mask = "***";
  for (const std::string& secret : impl_->secrets()) {
    for (std::size_t at = 0; !secret.empty() && (at = text.find(secret, at)) != text.npos; at += mask.size()) {
      text.replace(at, secret.size(), mask);
    }
  }
  return text;
}

}  // namespace colwire::client
