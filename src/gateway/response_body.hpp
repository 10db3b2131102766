#pragma once

#include <colwire/stream.hpp>

#include <functional>
#include <memory>

#include "gateway/http.hpp"
#include "gateway/request.hpp"
#include "gateway/spool.hpp"

namespace colwire::gateway {

/// A response's bytes on their way out: held back for as long as the request asks, so that a failure can still change
/// the status, and then compressed. `finish` ends the compression but not the HTTP response.
class ResponseBody final : public Sink {
 public:
  /// `start` must start the response. It is called once, before the first byte goes out.
  ResponseBody(HttpConnection& http, const Delivery& delivery, std::uint64_t max_held_bytes,
               std::function<void()> start);

  void write(std::string_view bytes) override;
  void flush() override;
  void finish() override;

  /// As `flush`, but it also ends the holding back that the request has not asked for.
  void push();

  bool has_started() const { return out_ != nullptr; }

  /// Refuses to go on once `max_held_bytes` are held. `write` does not, since a failure needs room too.
  void check_held() const;

  /// Forgets what is held.
  void discard();

 private:
  void release();

  HttpConnection* http_;
  const Delivery* delivery_;
  std::uint64_t max_held_bytes_;
  std::function<void()> start_;

  Spool held_;
  std::unique_ptr<Sink> out_;
};

}  // namespace colwire::gateway
