#include "client/http_channel.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.hpp"
#include "base/buffer.hpp"
#include "client/url.hpp"

namespace colwire::client {
namespace {

constexpr std::size_t transfer_bytes = std::size_t{256} << 10;
constexpr std::size_t max_headers = 1000;

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};

std::string percent_encode(const std::string& text) {
  const std::unique_ptr<char, Release<curl_free>> encoded(
      curl_easy_escape(nullptr, text.c_str(), static_cast<int>(text.size())));
  if (!encoded) fail(ErrorCode::invalid_argument, "a value of {} bytes does not fit in a URL", text.size());
  return encoded.get();
}

}  // namespace

// libcurl pushes and pulls through callbacks. Its multi interface runs them only while we wait, and pausing them
// keeps a fast side from filling memory.
class HttpChannel::Impl {
 public:
  Impl(const Endpoint& endpoint, const ClientOptions& options, Login login)
      : options_(&options), login_(std::move(login)) {
    static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
    multi_.reset(curl_multi_init());
    easy_.reset(curl_easy_init());
    if (initialised != CURLE_OK || !multi_ || !easy_) fail(ErrorCode::io, "cannot start libcurl");
    origin_ = fmt::format("{}://{}/", options.tls ? "https" : "http", to_string(endpoint));
  }

  ~Impl() { abort(); }

  void start(Request request) {
    abort();
    curl_easy_reset(easy_.get());
    transfer_ = {};
    transfer_.request = std::move(request);
    set_connection_options();
    set_request_options();
    if (curl_multi_add_handle(multi_.get(), easy_.get()) != CURLM_OK) fail(ErrorCode::io, "cannot start a request");
    transfer_.running = true;
  }

  void offer(std::string_view bytes) { transfer_.unsent = bytes; }
  bool sent() const { return transfer_.unsent.empty(); }
  bool readable() const { return !transfer_.received.empty(); }

  void send(const Deadline& deadline, Watch& watch) {
    run_until([this] { return sent() || readable(); }, deadline, watch);
  }

  void end_body() { transfer_.body_ended = true; }

  std::string_view read(const Deadline& deadline, Watch& watch) {
    run_until([this] { return readable(); }, deadline, watch);
    std::swap(lent_, transfer_.received);
    transfer_.received.clear();
    return lent_.view();
  }

  int status() const {
    long code = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &code);
    return code < 200 ? 0 : static_cast<int>(code);
  }

  std::optional<std::string_view> header(const std::string& name) const {
    const auto found = transfer_.headers.find(name);
    return found == transfer_.headers.end() ? std::nullopt : std::optional<std::string_view>(found->second);
  }

  void check_complete() const {
    const char* reason = transfer_.error[0] != 0 ? transfer_.error.data() : curl_easy_strerror(transfer_.result);
    switch (transfer_.result) {
      case CURLE_OK: break;
      case CURLE_OPERATION_TIMEDOUT: fail(ErrorCode::timeout, "no answer within connect_timeout: {}", reason);
      case CURLE_PEER_FAILED_VERIFICATION: fail(ErrorCode::io, "the server's TLS certificate is refused: {}", reason);
      case CURLE_SSL_CACERT_BADFILE:
        fail(ErrorCode::invalid_argument, "cannot read PEM certificates from the CA file {}",
             excerpt(options_->ca_file));
      case CURLE_COULDNT_CONNECT: fail(ErrorCode::io, "cannot connect: {}", reason);
      default: fail(ErrorCode::io, "the HTTP request failed: {}", reason);
    }
    // libcurl takes a connection that ends among the headers for an empty response.
    if (!transfer_.headers_ended) fail(ErrorCode::io, "the server closed the connection inside the HTTP headers");
    if (!transfer_.request.body && !transfer_.body_taken) {
      fail(ErrorCode::io, "the server ended the INSERT before it had all the rows");
    }
  }

  bool running() const { return transfer_.running; }

  void abort() {
    if (!std::exchange(transfer_.running, false)) return;
    curl_multi_remove_handle(multi_.get(), easy_.get());
    transfer_.result = CURLE_ABORTED_BY_CALLBACK;
  }

 private:
  struct Transfer {
    Request request;
    std::unique_ptr<curl_slist, Release<curl_slist_free_all>> header_list;
    std::string_view unsent;
    Buffer received;
    Settings headers;
    bool running = false;
    bool paused = false;
    bool active = false;  // Some bytes moved since the deadline last restarted.
    bool body_ended = false;
    bool body_taken = false;
    bool headers_ended = false;
    CURLcode result = CURLE_OK;
    std::array<char, CURL_ERROR_SIZE> error{};
  };

  template <typename Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(easy_.get(), option, value); code != CURLE_OK) {
      fail(ErrorCode::invalid_argument, "cannot make an HTTP request: {}", curl_easy_strerror(code));
    }
  }

  void set_connection_options() {
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, transfer_.error.data());
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});  // Pausing an HTTP/2 stream does not slow its sender.
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_BUFFERSIZE, long{transfer_bytes});
    set(CURLOPT_UPLOAD_BUFFERSIZE, long{transfer_bytes});
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options_->connect_timeout.count()));
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_USERAGENT, "colwire");
    set(CURLOPT_USERNAME, login_.user.c_str());
    set(CURLOPT_PASSWORD, login_.password.c_str());
    set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    set(CURLOPT_SSL_VERIFYPEER, options_->verify_tls ? 1L : 0L);
    set(CURLOPT_SSL_VERIFYHOST, options_->verify_tls ? 2L : 0L);
    if (!options_->ca_file.empty()) {
      set(CURLOPT_CAINFO, options_->ca_file.c_str());
      set(CURLOPT_CAPATH, nullptr);
    }
  }

  void set_request_options() {
    Request& request = transfer_.request;
    std::string url = origin_;
    // The server applies settings in order, and a profile must not undo the others.
    for (const bool profile : {true, false}) {
      for (const auto& [name, value] : request.arguments) {
        if ((name == "profile") != profile) continue;
        url += fmt::format("{}{}={}", url == origin_ ? '?' : '&', percent_encode(name), percent_encode(value));
      }
    }
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_POST, 1L);
    // libcurl sends a request again when a connection that it reused dies without an answer.
    set(CURLOPT_FRESH_CONNECT, request.repeatable ? 0L : 1L);
    if (request.body) {
      set(CURLOPT_POSTFIELDS, request.body->data());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
    } else {
      request.headers.emplace_back("Transfer-Encoding: chunked");
    }
    request.headers.insert(request.headers.end(), {"Expect:", "Content-Type: application/octet-stream"});
    for (const std::string& line : request.headers) {
      transfer_.header_list.reset(curl_slist_append(transfer_.header_list.release(), line.c_str()));
    }
    set(CURLOPT_HTTPHEADER, transfer_.header_list.get());
    set(CURLOPT_READFUNCTION, &relay<&Impl::give_body>);
    set(CURLOPT_WRITEFUNCTION, &relay<&Impl::take_body>);
    set(CURLOPT_HEADERFUNCTION, &relay<&Impl::take_header>);
    for (const CURLoption data : {CURLOPT_READDATA, CURLOPT_WRITEDATA, CURLOPT_HEADERDATA}) set(data, this);
  }

  // No exception may pass through C. To all three callbacks, this value is a failure.
  template <auto member>
  static std::size_t relay(char* bytes, std::size_t size, std::size_t count, void* self) noexcept try {
    static_cast<Impl*>(self)->transfer_.active = true;
    return (static_cast<Impl*>(self)->*member)(bytes, size * count);
  } catch (const std::exception&) {
    return CURL_READFUNC_ABORT;
  }

  std::size_t give_body(char* into, std::size_t room) {
    if (transfer_.unsent.empty() && !transfer_.body_ended) {
      transfer_.paused = true;
      return CURL_READFUNC_PAUSE;
    }
    const std::size_t given = transfer_.unsent.copy(into, room);
    transfer_.unsent.remove_prefix(given);
    transfer_.body_taken = given == 0;
    return given;
  }

  std::size_t take_body(char* bytes, std::size_t size) {
    if (transfer_.received.size() >= 4 * transfer_bytes) {
      transfer_.paused = true;
      return CURL_WRITEFUNC_PAUSE;
    }
    transfer_.received.append({bytes, size});
    return size;
  }

  std::size_t take_header(char* bytes, std::size_t size) {
    const std::string_view line = trimmed({bytes, size});
    transfer_.headers_ended = line.empty() && status() != 0;
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      std::string name(line.substr(0, colon));
      std::transform(name.begin(), name.end(), name.begin(), to_lower);
      transfer_.headers[name] = trimmed(line.substr(colon + 1));
    }
    return transfer_.headers.size() > max_headers ? 0 : size;
  }

  template <typename Ready>
  void run_until(Ready ready, Deadline deadline, Watch& watch) {
    watch.check();
    if (transfer_.running && std::exchange(transfer_.paused, false)) curl_easy_pause(easy_.get(), CURLPAUSE_CONT);
    while (transfer_.running && !ready()) {
      int open = 0;
      if (const CURLMcode code = curl_multi_perform(multi_.get(), &open); code != CURLM_OK) {
        fail(ErrorCode::io, "the HTTP request failed: {}", curl_multi_strerror(code));
      }
      if (const CURLMsg* done = curl_multi_info_read(multi_.get(), &open)) {
        const CURLcode result = done->data.result;
        abort();
        transfer_.result = result;
      }
      if (!transfer_.running || ready()) return;
      std::exchange(transfer_.active, false) ? deadline.restart() : deadline.check();
      watch.check();
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(Watch::slice.count()), nullptr);
    }
  }

  const ClientOptions* options_;
  Login login_;
  std::string origin_;
  Transfer transfer_;
  Buffer lent_;
  std::unique_ptr<CURLM, Release<curl_multi_cleanup>> multi_;
  std::unique_ptr<CURL, Release<curl_easy_cleanup>> easy_;
};

HttpChannel::HttpChannel(const Endpoint& endpoint, const ClientOptions& options, const Login& login)
    : impl_(std::make_unique<Impl>(endpoint, options, login)) {}
HttpChannel::~HttpChannel() = default;

void HttpChannel::start(Request request) { impl_->start(std::move(request)); }
void HttpChannel::offer(std::string_view bytes) { impl_->offer(bytes); }
bool HttpChannel::sent() const { return impl_->sent(); }
void HttpChannel::send(const Deadline& deadline, Watch& watch) { impl_->send(deadline, watch); }
bool HttpChannel::readable() const { return impl_->readable(); }
void HttpChannel::end_body() { impl_->end_body(); }
std::string_view HttpChannel::read(const Deadline& deadline, Watch& watch) { return impl_->read(deadline, watch); }
int HttpChannel::status() const { return impl_->status(); }
std::optional<std::string_view> HttpChannel::header(const std::string& name) const { return impl_->header(name); }
void HttpChannel::check_complete() const { impl_->check_complete(); }
bool HttpChannel::running() const { return impl_->running(); }
void HttpChannel::abort() { impl_->abort(); }

}  // namespace colwire::client
