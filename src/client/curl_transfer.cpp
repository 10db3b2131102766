#include "client/curl_transfer.hpp"

#include <algorithm>
#include <utility>

#include "client/url.hpp"
#include "net/socket.hpp"
#include "net/tls.hpp"

namespace colwire::client {
namespace {

int close_for_good(void* /*context*/, curl_socket_t descriptor) {
  ::shutdown(descriptor, SHUT_RDWR);  // The child of a fork may have it open too.
  return ::close(descriptor);
}

}  // namespace

CurlTransfer::CurlTransfer() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  multi_.reset(curl_multi_init());
  easy_.reset(curl_easy_init());
  if (initialised != CURLE_OK || !multi_ || !easy_) fail(ErrorCode::io, "cannot start libcurl");
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, &note_socket);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, &note_timer);
  for (const CURLMoption data : {CURLMOPT_SOCKETDATA, CURLMOPT_TIMERDATA}) curl_multi_setopt(multi_.get(), data, this);
}

int CurlTransfer::note_socket(CURL* /*easy*/, curl_socket_t socket, int wish, void* self, void* /*context*/) noexcept {
  auto& sockets = static_cast<CurlTransfer*>(self)->sockets_;
  if (wish == CURL_POLL_REMOVE) {
    sockets.erase(socket);
  } else {
    sockets[socket] =
        static_cast<short>(((wish & CURL_POLL_IN) != 0 ? POLLIN : 0) | ((wish & CURL_POLL_OUT) != 0 ? POLLOUT : 0));
  }
  return 0;
}

int CurlTransfer::note_timer(CURLM* /*multi*/, long milliseconds, void* self) noexcept {
  static_cast<CurlTransfer*>(self)->timer_ =
      milliseconds < 0 ? Clock::time_point::max() : Clock::now() + std::chrono::milliseconds(milliseconds);
  return 0;
}

void CurlTransfer::reset() {
  abort();
  curl_easy_reset(handle());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CLOSESOCKETFUNCTION, &close_for_good);
  // The same certificates as over TCP. libcurl does not heed OpenSSL's variables.
  if (const std::string file = net::default_ca_file(); !file.empty()) set(CURLOPT_CAINFO, file.c_str());
  if (const std::string folder = variable("SSL_CERT_DIR"); !folder.empty()) set(CURLOPT_CAPATH, folder.c_str());
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  set(CURLOPT_QUICK_EXIT, 1L);  // Or an abort waits for the lookup of a proxy's name.
#endif
}

void CurlTransfer::begin() {
  if (curl_multi_add_handle(multi_.get(), handle()) != CURLM_OK) fail(ErrorCode::io, "cannot start a request");
  is_running_ = true;
  is_paused_ = false;
  kept_socket_ = CURL_SOCKET_BAD;
}

void CurlTransfer::act_on(curl_socket_t socket) {
  int count = 0;
  if (const CURLMcode code = curl_multi_socket_action(multi_.get(), socket, 0, &count); code != CURLM_OK) {
    fail(ErrorCode::io, "the HTTP request failed: {}", curl_multi_strerror(code));
  }
}

void CurlTransfer::advance() {
  if (!is_running_) return;
  if (std::exchange(is_paused_, false)) curl_easy_pause(handle(), CURLPAUSE_CONT);
  // With one transfer, any of its sockets runs all of it.
  act_on(sockets_.empty() ? CURL_SOCKET_TIMEOUT : sockets_.begin()->first);
  int left = 0;
  if (const CURLMsg* const done = curl_multi_info_read(multi_.get(), &left)) {
    const CURLcode result = done->data.result;
    curl_easy_getinfo(handle(), CURLINFO_ACTIVESOCKET, &kept_socket_);
    abort();
    result_ = result;
  }
}

Watch::Waiting CurlTransfer::wait(const Deadline& deadline, Watch& watch) const {
  if (sockets_.size() == 1) return watch.wait(sockets_.begin()->first, sockets_.begin()->second, deadline, timer_);
  // Only while it connects, perhaps to two addresses at once.
  return watch.wait(-1, 0, deadline, std::min(timer_, Clock::now() + std::chrono::milliseconds(5)));
}

void CurlTransfer::abort() {
  if (!std::exchange(is_running_, false)) return;
  curl_multi_remove_handle(multi_.get(), handle());
  result_ = CURLE_ABORTED_BY_CALLBACK;
}

bool CurlTransfer::has_connection() const {
  pollfd entry{kept_socket_, POLLIN, 0};
  return kept_socket_ != CURL_SOCKET_BAD && ::poll(&entry, 1, 0) == 0;
}

}  // namespace colwire::client
