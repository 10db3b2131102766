#pragma once

#include <curl/curl.h>

#include <map>
#include <memory>
#include <optional>

#include "base/fail.hpp"
#include "client/watch.hpp"

namespace colwire::client {

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};

/// One libcurl transfer at a time, which never blocks. Its connection is kept for the next.
class CurlTransfer {
 public:
  CurlTransfer();
  CurlTransfer(const CurlTransfer&) = delete;
  CurlTransfer& operator=(const CurlTransfer&) = delete;
  ~CurlTransfer() { abort(); }

  CURL* handle() const { return easy_.get(); }

  /// Aborts the transfer, and forgets its options.
  void reset();

  template <typename Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle(), option, value); code != CURLE_OK) {
      fail(ErrorCode::invalid_argument, "cannot make an HTTP request: {}", curl_easy_strerror(code));
    }
  }

  void begin();

  /// Does what can be done now. The transfer's callbacks run only here.
  void advance();

  /// For a callback that pauses the transfer. The next `advance` lets it go on.
  void note_pause() { is_paused_ = true; }

  bool is_paused() const { return is_paused_; }

  /// Until `advance` has something to do.
  Watch::Waiting wait(const Deadline& deadline, Watch& watch) const;

  bool running() const { return is_running_; }

  /// @pre It is not running.
  CURLcode result() const { return result_; }

  /// Closes the connection of a running transfer.
  void abort();

  /// Whether the last transfer has left a connection, and the server has not closed it.
  bool has_connection() const;

 private:
  static int note_socket(CURL* easy, curl_socket_t socket, int wish, void* self, void* context) noexcept;
  static int note_timer(CURLM* multi, long milliseconds, void* self) noexcept;
  void act_on(curl_socket_t socket);

  std::map<curl_socket_t, short> sockets_;  // With the events that libcurl waits for.
  Clock::time_point timer_ = Clock::time_point::max();
  curl_socket_t kept_socket_ = CURL_SOCKET_BAD;
  bool is_running_ = false;
  bool is_paused_ = false;
  CURLcode result_ = CURLE_OK;
  std::unique_ptr<CURLM, Release<curl_multi_cleanup>> multi_;
  std::unique_ptr<CURL, Release<curl_easy_cleanup>> easy_;
};

}  // namespace colwire::client
