#include "gateway/response.hpp"

#include <re2/re2.h>

#include <random>

#include "base/fail.hpp"
#include "framing/names.hpp"
#include "gateway/format_settings.hpp"
#include "protocol/trailer.hpp"

namespace colwire::gateway {
namespace {

// Data must not be able to guess it.
std::string random_tag() {
  std::random_device device;
  std::uniform_int_distribution<int> letter('a', 'z');
  std::string tag(16, ' ');
  for (char& c : tag) c = static_cast<char>(letter(device));
  return tag;
}

std::string summary_of(const Progress& progress) {
  std::string json;
  for (const framing::Counter& counter : framing::counters) {
    json += fmt::format(R"({}"{}":"{}")", json.empty() ? '{' : ',', counter.name, progress.*counter.member);
  }
  return json + '}';
}

std::unique_ptr<RE2> compile_log_sources(const std::string& pattern) {
  if (pattern.empty()) return nullptr;
  auto compiled = std::make_unique<RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) refuse(cause::bad_request, "bad send_logs_source_regexp: {}", excerpt(compiled->error()));
  return compiled;
}

}  // namespace

/// Takes what the output format writes.
class Response::PayloadSink final : public Sink {
 public:
  explicit PayloadSink(Response& response) : response_(&response) {}

  void write(std::string_view bytes) override {
    if (response_->lines_) return response_->lines_->write(bytes);
    response_->packets_.write_piece({response_->payload_kind_, bytes});
  }

 private:
  Response* response_;
};

Response::Response(HttpConnection& http, const QueryRequest& request, const Options& gateway)
    : http_(&http),
      request_(&request),
      gateway_(&gateway),
      delivery_(request.delivery),
      log_sources_(compile_log_sources(delivery_.log_sources)),
      tag_(random_tag()),
      body_(http, delivery_, gateway.max_held_bytes, [this] { start(); }),
      packets_(body_, delivery_.framing),
      pacer_(delivery_.interactive_delay),
      header_turn_(delivery_.progress_in_headers.value_or(std::chrono::microseconds())) {}

Response::~Response() = default;

void Response::listen_to(QueryOptions& options) {
  options.on_start = [this](const QueryInfo& info) { info_ = info; };
  options.on_progress = [this](const Progress& progress) { report(progress); };
  options.on_wait = [this] { tick(); };
  if (!is_framed()) return;
  options.on_log = [this](const LogEntry& entry) {
    if (!log_sources_ || RE2::PartialMatch(entry.source, *log_sources_)) packets_.write(entry);
  };
  if (!delivery_.profile_events) return;
  options.on_profile_events = [this](const ProfileEvents& events) {
    pacer_.add(events);
    tick();
  };
}

void Response::report(const Progress& progress) {
  progress_ = progress;
  pacer_.add(progress);
  tick();
}

// Most clients read nothing until they have sent all of an INSERT, so these reports never wait for room.
void Response::tick() {
  http_->check_wanted();
  body_.check_held();
  if (!http_->has_room()) return;
  if (is_framed()) pacer_.send_due(packets_);
  if (const std::optional<Progress> due = lines_ ? pacer_.take_due_progress() : std::nullopt) {
    lines_->write_progress(*due);
    body_.push();
  }
  if (delivery_.progress_in_headers && !body_.has_started() && header_turn_.take_turn()) {
    http_->add_header("X-ClickHouse-Progress", summary_of(progress_));
    http_->send_headers_early();
  }
}

void Response::choose_format() {
  if (output_) return;
  output_ = output_options(*request_);
  if (!has_progress_lines(request_->format)) return;
  fails_in_lines_ = request_->flag("http_write_exception_in_output_format");
  lines_.emplace(body_);
}

void Response::send(Result& result) {
  info_ = result.info();  // Now with the session's zone.
  if (result.schema().empty()) return;
  choose_format();
  check_header(result.schema(), *output_->format, delivery_.framing);
  const QueryInfo& info = result.info();
  formats::OutputOptions options = *output_;
  options.timezone = info.timezone;
  options.native.server_version = info.server.version;  // Clients go by the version that they see.
  options.limits = gateway_->limits;
  options.statistics = [&info] { return info.statistics(); };
  if (is_framed()) {
    options.on_part = [this](formats::Part part) { payload_kind_ = static_cast<Payload::Kind>(part); };
  }

  Writer writer = formats::create(std::make_unique<PayloadSink>(*this), result.schema(), std::move(options));
  if (lines_) lines_->write_meta(result.schema());
  while (const std::optional<Block> block = result.next()) {
    writer.write(*block);
    end_payload();
    body_.check_held();
  }
  send_summaries(result, writer);
  // Native has no closing text. Where there were no rows, colwire would write a header, and ClickHouse does not.
  if (output_->format->family != formats::Family::native) writer.finish();
  end_payload();
}

void Response::send_summaries(Result& result, Writer& writer) {
  const std::optional<Block> totals = result.totals();
  const std::optional<Block> extremes = result.extremes();
  if (!lines_) {
    if (totals) writer.write_totals(*totals);
    if (extremes) writer.write_extremes(*extremes);
    return;
  }
  const auto write_row = [&](std::string_view key, const std::optional<Block>& block, std::size_t row) {
    lines_->use_key(key);
    if (block && row < block->rows()) writer.write(block->slice(row, 1));
  };
  write_row("totals", totals, 0);
  write_row("min", extremes, 0);
  write_row("max", extremes, 1);
  if (result.info().progress.read_rows != 0) lines_->write_progress(result.info().progress);
  lines_->write_counts(result.info());
}

void Response::end_payload() {
  packets_.write(Payload{payload_kind_});
  body_.flush();
}

void Response::succeed(Progress progress) {
  if (progress.elapsed_ns == 0) {
    progress.elapsed_ns = std::chrono::nanoseconds(Clock::now() - http_->outcome().start).count();
  }
  if (!output_) {
    progress.result_rows = std::max(progress.result_rows, progress.written_rows);
    progress.result_bytes = std::max(progress.result_bytes, progress.written_bytes);
  }
  progress_ = progress;
  pacer_.send_events(packets_);
  packets_.finish(progress);
  http_->finish();
}

void Response::fail(const Failure& failure) {
  failed_ = failure.cause;
  http_->outcome().exception_code = failure.cause.code;
  // ClickHouse refuses a login before it looks at any setting.
  if (!info_ && failure.from_server) delivery_.framing = Framing::none;
  if (is_framed()) {
    pacer_.send_events(packets_);
    packets_.fail({failure.cause.code, failure.message()});
    return http_->finish();
  }
  fail_plainly(failure.message());
}

void Response::fail_plainly(const std::string& message) {
  const bool too_late = body_.has_started();
  body_.discard();
  if (lines_ && !too_late) lines_.emplace(body_);  // Its lines have been discarded.
  const bool in_lines = fails_in_lines_ && lines_->is_between_lines();
  if (in_lines) {
    lines_->write_exception(message);
  } else {
    body_.write(too_late ? make_trailer(tag_, message) : message + '\n');
  }
  body_.finish();
  if (in_lines || !too_late) http_->finish();
}

std::string_view Response::body_type() const {
  if (is_framed()) return content_type(delivery_.framing);
  if (!output_ || (failed_ && !fails_in_lines_)) return plain_text;
  return lines_ ? "application/json; charset=UTF-8" : output_->format->content_type();
}

void Response::start() {
  http_->add_header("Content-Type", body_type());
  http_->add_header("X-ClickHouse-Query-Id", request_->options.query_id);
  http_->add_header("X-ClickHouse-Summary", summary_of(progress_));
  http_->add_header("X-ClickHouse-Exception-Tag", tag_);
  if (output_) http_->add_header("X-ClickHouse-Format", request_->format);
  if (info_) {
    http_->add_header("X-ClickHouse-Timezone", info_->timezone);
    http_->add_header("X-ClickHouse-Server-Display-Name", info_->server.display_name);
  }
  if (failed_) http_->add_header("X-ClickHouse-Exception-Code", std::to_string(failed_->code));
  // nginx would otherwise hold packets back until its buffer is full.
  if (is_framed() || lines_) http_->add_header("X-Accel-Buffering", "no");
  if (!failed_) {
    for (const auto& [name, value] : delivery_.headers) http_->remove_header(name);
    for (const auto& [name, value] : delivery_.headers) http_->add_header(name, value);
  }
  // An EventSource throws the body of any other status away, and the exception with it.
  const bool event_source =
      delivery_.framing == Framing::event_stream && http_->request().header("Accept") == "text/event-stream";
  http_->start(failed_ && !event_source ? failed_->status : 200);
}

}  // namespace colwire::gateway
