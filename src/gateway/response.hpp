#pragma once

#include <colwire/formats.hpp>

#include <memory>
#include <optional>
#include <string>

#include "gateway/failure.hpp"
#include "gateway/pacer.hpp"
#include "gateway/progress_lines.hpp"
#include "gateway/response_body.hpp"

namespace re2 {
class RE2;
}

namespace colwire::gateway {

/// The answer to one query, in packets or plain. It ends with `succeed` or `fail`, or else the client sees it cut.
class Response {
 public:
  /// All three must outlive it.
  Response(HttpConnection& http, const QueryRequest& request, const Options& gateway);
  ~Response();

  /// Sets the callbacks through which a query reports here, and is cancelled when nobody wants it any more.
  void listen_to(QueryOptions& options);

  /// What the query has said of itself, once it has logged in.
  const std::optional<QueryInfo>& info() const { return info_; }

  /// Says that there will be a result, or throws if its format cannot be had.
  void choose_format();

  /// Reads `result` to its end.
  void send(Result& result);

  void report(const Progress& progress);

  void succeed(Progress progress);
  void fail(const Failure& failure);

 private:
  class PayloadSink;

  bool is_framed() const { return delivery_.framing != Framing::none; }
  void start();
  void tick();
  void end_payload();
  void send_summaries(Result& result, Writer& writer);
  void fail_plainly(const std::string& message);
  std::string_view body_type() const;

  HttpConnection* http_;
  const QueryRequest* request_;
  const Options* gateway_;
  Delivery delivery_;
  std::unique_ptr<re2::RE2> log_sources_;
  std::string tag_;

  std::optional<QueryInfo> info_;
  std::optional<formats::OutputOptions> output_;
  Progress progress_;
  std::optional<Cause> failed_;

  ResponseBody body_;
  PacketEncoder packets_;
  std::optional<ProgressLines> lines_;  // Only for a format that has them.
  bool fails_in_lines_ = false;
  Pacer pacer_;
  Interval header_turn_;
  Payload::Kind payload_kind_ = Payload::Kind::data;
};

}  // namespace colwire::gateway
