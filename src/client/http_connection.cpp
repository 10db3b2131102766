#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/split.hpp"
#include "client/connection.hpp"
#include "client/description.hpp"
#include "client/http_form.hpp"
#include "client/http_server.hpp"
#include "client/http_settings.hpp"
#include "client/outbox.hpp"
#include "client/url.hpp"
#include "types/type_name.hpp"

namespace colwire::client {
namespace {

constexpr int session_not_found = 372;
constexpr int session_is_locked = 373;
constexpr int unknown_parameter = 456;

// In a URL these are not settings, or they would change what the bytes of the response mean.
constexpr std::array<std::string_view, 12> reserved_names{"query",
                                                          "user",
                                                          "password",
                                                          "database",
                                                          "query_id",
                                                          "compress",
                                                          "decompress",
                                                          "default_format",
                                                          "output_format",
                                                          "session_id",
                                                          "client_protocol_version",
                                                          "framing_output_format"};

bool knows_protocol_versions(std::string_view version) {
  const int major = parse_number<int>(take_until(version, '.')).value_or(0);
  const int minor = parse_number<int>(take_until(version, '.')).value_or(0);
  return std::pair(major, minor) >= std::pair(23, 3);
}

Settings parameters_of(const Job& job) {
  Settings arguments;
  for (const auto& [name, value] : job.options.params) arguments["param_" + name] = value;
  return arguments;
}

class HttpConnection final : public Connection {
 public:
  HttpConnection(const Destination& destination, const Job& job)
      : destination_(destination), options_(destination.options), server_(destination, job) {
    if (options_->session) session_id_ = random_id();
  }

  Task<> log_in(Job& job) { return server_.introduce(destination_.handshake, job.watch); }

  const ServerInfo& server() const override { return server_.info(); }

  // libcurl replaces a dead socket by itself, and sends a statement that only reads again. But it knows only this host.
  Task<> resume(Job& job, bool doubtful) override {
    const bool has_other_hosts = options_->endpoints.size() > 1;
    const bool is_closed = has_other_hosts && !channel().has_connection();
    if (is_closed || (doubtful && (has_other_hosts || !job.statement.read_only()))) co_await ping(job);
    if (options_->session && std::exchange(unconcluded_, false)) co_await wait_for_session(job.watch);
    if (std::exchange(profile_changed_, false)) co_await server_.introduce(destination_.connect_timeout(), job.watch);
  }

  bool died_resting(const Job& job) const override {
    const bool holds_session = options_->session && has_session_ && !session_lost_;  // That outlives a socket.
    if (holds_session && options_->endpoints.size() == 1) return false;
    return !job.sent || (job.statement.read_only() && server_.channel().could_not_connect());
  }

  Task<> ping(Job& job) override {
    co_await server_.ask(no_operation, Settings(), destination_.connect_timeout(), job.watch);
  }

  Task<std::string> timezone_for(Job& job) override {
    const std::optional<std::string> zone = job.chosen_timezone();
    if (zone && !zone->empty()) co_return *zone;
    const bool needs_zone = job.statement.wants_rows || !job.statement.placeholders.empty();
    const bool other_profile = job.options.settings.contains("profile") || job.kept->has_profile();
    if (!needs_zone || (!zone && !other_profile)) co_return server().timezone;
    // The introduction told neither the zone of another profile, nor the server's own. The answer's header does.
    const HttpServer::Answer answer =
        co_await guarded(server_.ask(no_operation, context_of(job), patience(), job.watch));
    co_return answer.timezone.empty() ? server().timezone : answer.timezone;
  }

  Task<> start_query(Job& job) override {
    const bool extremes = job.is_on("extremes", server_.own_setting("extremes"));
    const bool is_raw = !job.raw_format.empty();
    const bool has_summary = job.statement.kind == Statement::Kind::select && (job.statement.with_totals || extremes);
    const bool as_text = has_summary && !is_raw;
    Settings settings = context_of(job);
    settings["default_format"] = is_raw ? job.raw_format : "Native";
    if (as_text) ask_for_text(settings);
    // Inside a format that we cannot read, an error would pass for data.
    const std::string error_as_data = "http_write_exception_in_output_format";
    if (is_raw && server_.may_set(error_as_data)) settings[error_as_data] = "0";
    const bool in_form = wants_form(job, settings);
    const Settings stranded = co_await take_stranded(settings, in_form, job);

    HttpRequest request = request_for(job, settings, in_form);
    request.body = job.statement.sql;
    if (!stranded.empty()) *request.body += settings_clause(settings["default_format"], stranded);
    if (in_form) make_form(request, job, server_.encoding(job));
    request.repeatable = job.statement.read_only();
    co_await start(job, std::move(request));
    blocks_ = as_text ? text_blocks(*job.info, options_->limits) : native_blocks(server_.decoding());
    if (is_raw) blocks_ = raw_blocks();
    has_schema_ = false;
    // Only an answer shows that the connection was alive.
    first_block_ = co_await guarded(response_->next_block(*blocks_));
  }

  Task<std::optional<Block>> next_block(Job& job) override {
    if (!blocks_) co_return std::nullopt;
    std::optional<Block> block = std::exchange(first_block_, std::nullopt);
    if (!block) block = co_await guarded(response_->next_block(*blocks_));
    if (block) {
      has_schema_ = true;
      rows_ += block->rows();
      co_return block;
    }
    job.totals = blocks_->totals;
    job.extremes = blocks_->extremes;
    blocks_.reset();
    if (!job.raw_format.empty()) response_->check_for_bare_exception();
    conclude(job);
    if (job.statement.leaves == Statement::Leaves::settings && !options_->session) co_await fit_for_urls(job);
    if (job.statement.sets_profile() && options_->session) {
      server_.profile_argument["profile"] = job.statement.settings.at("profile");
      profile_changed_ = true;
    }
    const bool lacks_schema = !has_schema_ && job.statement.kind == Statement::Kind::select && job.raw_format.empty();
    if (lacks_schema) block = co_await empty_result(job);
    co_return block;
  }

  Task<Schema> start_insert(Job& job) override {
    if (!job.options.external_tables.empty()) {
      fail(ErrorCode::unsupported, "over HTTP an INSERT cannot take both rows and external tables; use clickhouse://");
    }
    Settings settings = context_of(job);
    co_await take_stranded(settings, false, job);
    const std::string conversion = "input_format_native_allow_types_conversion";
    if (job.options.insert_schema && server_.may_set(conversion) && !server_.is_filtered())
      settings.emplace(conversion, "0");
    const bool is_raw = !job.raw_format.empty();
    Schema schema = raw_block({}).schema();
    if (!is_raw) schema = co_await schema_to_send(job);
    HttpRequest request = request_for(job, std::move(settings), false);
    request.arguments["query"] = job.statement.with_data_format(is_raw ? job.raw_format : "Native");
    EncodeOptions encoding = server_.encoding(job);
    if (options_->compression != Compression::none && !is_raw) {
      request.arguments["decompress"] = "1";
      encoding.compression = options_->compression;
    }
    encoder_ = Encoder(std::move(encoding));
    co_await start(job, std::move(request));
    co_return schema;
  }

  Task<> write_block(Job& job, const Block& block) override {
    job.raw_format.empty() ? encoder_.encode(block, outbox_) : outbox_.write(block.column(0).bytes());
    rows_ += block.rows();
    // Framed progress arrives all along, and a refusal at any time.
    for (Deadline stall = patience();;) {
      job.watch.check();
      outbox_.send();
      co_await guarded(response_->expect_nothing_yet());
      if (outbox_.empty()) break;
      co_await channel().wait(stall, job.watch);
    }
  }

  Task<> finish_insert(Job& job) override {
    channel().end_body();
    co_await guarded(response_->expect_nothing());
    conclude(job);
  }

  Task<bool> release(const Job& job, Watch& watch) override {
    blocks_.reset();
    first_block_.reset();
    response_.reset();
    outbox_.clear();
    const bool unfinished = std::exchange(on_server_, false) && channel().running() && job.sent;
    channel().abort();
    // A server notices a closed connection only when it next writes, which may be hours away.
    if (unfinished) {
      const std::string id(channel().header("x-clickhouse-query-id").value_or(job.options.query_id));
      // A token, a header or a proxy may have chosen the user. 18.16 cannot say whom.
      const bool can_ask = !job.token.empty() || knows_protocol_versions(server().version);
      const std::string sql =
          fmt::format("KILL QUERY WHERE query_id = {} AND user = {} {}", quote_text(id),
                      can_ask ? "currentUser()" : quote_text(job.login.user), options_->session ? "SYNC" : "ASYNC");
      const Deadline deadline(cancel_timeout, "the time to cancel");
      co_await watch.sleep(std::chrono::milliseconds(0));
      co_await server_.ask(sql, Settings(), deadline, watch);
    }
    co_return !session_lost_;
  }

 private:
  HttpChannel& channel() { return server_.channel(); }
  Deadline patience() const { return destination_.read_timeout(); }

  void ask_for_text(Settings& arguments) const {
    if (!server_.may_set("output_format_tsv_crlf_end_of_line")) {
      fail(ErrorCode::unsupported, "over HTTP this server or user cannot give totals or extremes; use clickhouse://");
    }
    arguments["default_format"] = "TabSeparatedWithNamesAndTypes";
    // Times in UTC, since a local time repeats when clocks go back.
    for (const auto& [name, value] : Settings{{"output_format_tsv_crlf_end_of_line", "1"},
                                              {"date_time_output_format", "iso"},
                                              {"format_tsv_null_representation", "\\N"}}) {
      if (server_.may_set(name)) arguments[name] = value;
    }
  }

  /// Takes out the settings that a URL would not bring to the server, and returns those that the statement's text must.
  Task<Settings> take_stranded(Settings& settings, bool in_form, Job& job) {
    std::vector<std::string> names;
    Settings chosen = settings;
    std::erase_if(chosen, [](const auto& each) { return std::ranges::count(reserved_names, each.first) != 0; });
    std::erase_if(chosen,
                  [](const auto& each) { return each.first == "session_timeout" || each.first == "session_check"; });
    if (server_.is_filtered() && !chosen.empty()) names = co_await server_.dropped(chosen, patience(), job.watch);
    for (const auto& each : chosen) {
      if (in_form && is_lost_beside_form(each.first)) names.push_back(each.first);
    }
    Settings stranded;
    for (const std::string& name : names) {
      auto setting = settings.extract(name);
      if (!job.statement.settings.contains(name)) stranded.insert(std::move(setting));
    }
    if (!stranded.empty() && !job.statement.read_only()) {
      fail(ErrorCode::unsupported, "{} the setting {} from the URL; put it in the statement's SETTINGS",
           server_.is_filtered() ? "a proxy drops" : "beside external tables, the server drops",
           stranded.begin()->first);
    }
    co_return stranded;
  }

  // A query that fails or is killed lets go of its session a moment after it has said so.
  Task<> wait_for_session(Watch& watch) {
    for (const Deadline deadline = destination_.connect_timeout();; deadline.check()) {
      try {
        co_await server_.ask("SELECT 1", session_arguments(), deadline, watch);
        co_return;
      } catch (const Error& error) {
        session_lost_ = error.server_code() == session_not_found;
        if (session_lost_) fail(ErrorCode::io, "the server has forgotten the session");
        if (error.server_code() != session_is_locked) throw;
      }
      co_await watch.sleep(Watch::slice);
    }
  }

  Settings session_arguments() const {
    if (!options_->session) return {};
    return {{"session_id", session_id_}, {"session_timeout", "3600"}, {"session_check", has_session_ ? "1" : "0"}};
  }

  // What gives a statement its meaning.
  Settings context_of(const Job& job) {
    Settings arguments = job.options.settings;
    if (!options_->session) arguments.merge(as_arguments(*job.kept));
    for (const std::string_view name : reserved_names) {
      if (job.setting(std::string(name))) fail(ErrorCode::invalid_argument, "the client itself must set {}", name);
    }
    if (!job.login.database.empty()) arguments["database"] = job.login.database;
    if (!job.options.quota_key.empty()) arguments["quota_key"] = job.options.quota_key;
    arguments.merge(session_arguments());
    unconcluded_ = true;
    return arguments;
  }

  HttpRequest request_for(Job& job, Settings arguments, bool in_form) const {
    arguments.merge(parameters_of(job));
    arguments["query_id"] = job.options.query_id;
    // A session of 26.9 whose database has been dropped takes no request that names none, not even a USE.
    if (job.statement.leaves == Statement::Leaves::database && !job.statement.assignments.empty()) {
      arguments["database"] = job.statement.assignments.front().text;
    }
    if (job.statement.leaves != Statement::Leaves::nothing && !options_->session) {
      arguments.insert(
          {{"session_id", random_id()}, {"session_timeout", "1"}});  // 18.16 takes USE and SET only in one.
    }
    if (server_.compresses()) arguments["compress"] = "1";
    const bool is_raw = !job.raw_format.empty();
    if (knows_protocol_versions(server().version) && job.statement.kind != Statement::Kind::insert && !is_raw) {
      arguments["client_protocol_version"] = std::to_string(http_revision);
    }
    if (server().framing && !in_form && !is_raw) {
      arguments["framing_output_format"] = to_string(Framing::event_stream);
      if (!job.options.on_profile_events) arguments.emplace("send_profile_events", "0");
    }
    // They keep a load balancer from giving up. At the usual ten a second, libcurl's room for headers lasts minutes.
    const std::string interval = "http_headers_progress_interval_ms";
    if (job.is_on("send_progress_in_http_headers") && server_.may_set(interval) &&
        server_.own_setting(interval) == "100") {
      arguments.emplace(interval, "10000");
    }
    HttpRequest request{.arguments = std::move(arguments), .sent = &job.sent};
    if (!job.options.trace_parent.empty())
      request.headers.push_back(header_line("traceparent", job.options.trace_parent));
    return request;
  }

  // The columns of a table or subquery: those named, or else all that an INSERT takes.
  Task<Schema> describe(Job& job, std::string_view subject, const std::vector<std::string>& names) {
    HttpRequest request{.arguments = context_of(job), .body = fmt::format("DESCRIBE TABLE {}", subject)};
    std::erase_if(request.arguments, [](const auto& setting) { return setting.first.starts_with("describe_"); });
    const bool in_form = wants_form(job, request.arguments);
    request.arguments.merge(parameters_of(job));
    if (in_form) make_form(request, job, server_.encoding(job));
    const HttpServer::Answer answer = co_await guarded(server_.ask(std::move(request), patience(), job.watch));
    co_return read_description(answer.blocks, names, options_->limits).schema;
  }

  // In Native it is no bytes at all.
  Task<std::optional<Block>> empty_result(Job& job) {
    const std::string subquery = fmt::format("(\n{}\n)", job.statement.sql);
    const std::vector<std::string> all;
    try {
      const Schema schema = co_await describe(job, subquery, all);
      co_return Block::empty(schema);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::server) throw;
    }
    co_return std::nullopt;  // The query succeeded all the same.
  }

  // Over HTTP the server does not say what an INSERT expects.
  Task<Schema> schema_to_send(Job& job) {
    if (const std::optional<std::string>& structure = job.statement.input_structure) {
      co_return Schema::parse(*structure, options_->limits);
    }
    if (job.options.insert_schema) co_return *job.options.insert_schema;
    const std::optional<InsertTarget>& target = job.statement.target;
    if (!target || (target->list_size != 0 && target->columns.empty())) {
      fail(ErrorCode::unsupported,
           "over HTTP an INSERT must name its table and columns, or give input() its structure; use clickhouse://");
    }
    co_return co_await describe(job, target->table, target->columns);
  }

  // The server has accepted a SET. Later requests will carry it in their URLs, where it must mean the same.
  Task<> fit_for_urls(Job& job) {
    std::vector<Assignment>& assignments = job.statement.assignments;
    try {
      if (const std::optional<std::string> sql = settings_lookup(assignments)) {
        const HttpServer::Answer found = co_await server_.ask(*sql, server_.profile_argument, patience(), job.watch);
        spell_out_for_urls(assignments, found.blocks);
      }
      KeptState changed = *job.kept;
      changed.apply(assignments);
      check_order_for_urls(changed);
      Settings arguments = changed.still_holding(options_->settings);
      arguments.merge(as_arguments(changed));
      co_await server_.ask(no_operation, std::move(arguments), patience(), job.watch);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::server && error.code() != ErrorCode::unsupported) throw;
      throw needs_session(error);
    }
  }

  Task<> start(Job& job, HttpRequest request) {
    co_await channel().start(std::move(request), job.watch);
    response_.emplace(channel(), job, job.watch, patience(), server_.compresses(), options_->limits);
    rows_ = 0;
    on_server_ = true;
  }

  // Notes what a server's exception says about the state that we keep.
  template <typename T>
  Task<T> guarded(Task<T> step) {
    try {
      co_return co_await step;
    } catch (const Error& error) {
      // Its id may even be another query's, if that is what the server complains of.
      if (error.code() == ErrorCode::server) on_server_ = false;
      session_lost_ = error.server_code() == session_not_found;
      if (error.server_code() != unknown_parameter || !server_.is_filtered()) throw;
      throw Error(error.code(), error.reason() + "; a proxy drops arguments from the URL", {}, unknown_parameter);
    }
  }

  void conclude(Job& job) {
    on_server_ = false;
    has_session_ = true;
    unconcluded_ = false;
    if (job.statement.kind == Statement::Kind::select && rows_ > 0 && response_->unconfirmed()) {
      fail(ErrorCode::truncated, "the response has rows but ends without the final counters");
    }
    if (!response_->framed() && rows_ > 0 && job.raw_format.empty()) job.info->progress.result_rows = rows_;
  }

  Destination destination_;
  const ClientOptions* options_;
  HttpServer server_;
  bool profile_changed_ = false;

  std::string session_id_;
  bool has_session_ = false;
  bool session_lost_ = false;
  bool unconcluded_ = false;  // The last request in the session did not end well.

  std::optional<HttpResponse> response_;
  std::unique_ptr<HttpBlocks> blocks_;
  std::optional<Block> first_block_;
  Encoder encoder_;
  Outbox outbox_{[this](std::string_view bytes) { return channel().send(bytes); }};
  std::uint64_t rows_ = 0;
  bool has_schema_ = false;
  bool on_server_ = false;  // The job may be running there.
};

}  // namespace

Task<std::unique_ptr<Connection>> connect_http(const Destination& destination, Job& job) {
  auto connection = std::make_unique<HttpConnection>(destination, job);
  co_await connection->log_in(job);
  co_return std::move(connection);
}

}  // namespace colwire::client
