#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "base/split.hpp"
#include "client/connection.hpp"
#include "client/description.hpp"
#include "client/http_blocks.hpp"
#include "client/http_settings.hpp"
#include "types/type_name.hpp"

namespace colwire::client {
namespace {

constexpr int session_not_found = 372;
constexpr int session_is_locked = 373;

// It changes no setting, so that any user may run it on any version.
constexpr std::string_view introduction =
    "SELECT version() AS version, timezone() AS timezone, name, value FROM system.settings WHERE name IN "
    "('readonly', 'extremes', 'framing_output_format', 'output_format_tsv_crlf_end_of_line', "
    "'date_time_output_format', 'format_tsv_null_representation')";

// It reads no rows, so no limit that a user may set makes it fail.
constexpr std::string_view no_operation = "EXISTS TABLE system.one";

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

std::string_view text_at(const Block& block, std::string_view column, std::size_t row) {
  return block.column(column).as<std::string_view>()[row];
}

Settings parameters_of(const Job& job) {
  Settings arguments;
  for (const auto& [name, value] : job.options.params) arguments["param_" + name] = value;
  return arguments;
}

class HttpConnection final : public Connection, private Sink {
 public:
  HttpConnection(const Endpoint& endpoint, const ClientOptions& options, Job& job)
      : options_(&options),
        channel_(endpoint, options, job.login),
        compressed_answers_(options.compression != Compression::none) {
    server_.endpoint = endpoint;
    if (options.session) session_id_ = random_id();
    if (const Assignment* profile = job.kept->find("profile")) profile_argument_["profile"] = profile->text;
    introduce(job.watch);
  }

  const ServerInfo& server() const override { return server_; }

  // libcurl replaces a dead socket by itself. But it knows only this host.
  void check_alive(Watch& watch) override {
    if (options_->endpoints.size() > 1) introduce(watch);
    if (options_->session && std::exchange(unconcluded_, false)) wait_for_session(watch);
    if (std::exchange(profile_changed_, false)) introduce(watch);
  }

  std::string timezone_for(Job& job) override {
    const std::optional<std::string> zone = job.chosen_timezone();
    if (zone && !zone->empty()) return *zone;
    const bool needs_zone = job.statement.wants_rows || !job.statement.placeholders.empty();
    const bool other_profile = job.options.settings.contains("profile") || job.kept->has_profile();
    if (!needs_zone || (!zone && !other_profile)) return server_.timezone;
    // The introduction told neither the zone of another profile, nor the server's own. The answer's header does.
    QueryInfo answer;
    answer.timezone = server_.timezone;
    guard([&] { return ask(std::string(no_operation), context_of(job), job.watch, patience(), &answer); });
    return answer.timezone;
  }

  void start_query(Job& job) override {
    HttpChannel::Request request = request_for(job);
    const bool extremes = job.is_on("extremes", profile_["extremes"]);
    const bool as_text = job.statement.kind == Statement::Kind::select && (job.statement.with_totals || extremes);
    request.arguments["default_format"] = "Native";
    if (as_text) ask_for_text(request.arguments);
    request.body = job.statement.sql;
    request.repeatable = job.statement.read_only();
    start(job, std::move(request));
    blocks_ = as_text ? text_blocks(*response_, *job.info, options_->limits)
                      : native_blocks(*response_, options_->limits, server_.version);
    has_schema_ = false;
  }

  std::optional<Block> next_block(Job& job) override {
    if (!blocks_) return std::nullopt;
    if (std::optional<Block> block = guard([&] { return blocks_->next(); })) {
      has_schema_ = true;
      rows_ += block->rows();
      return block;
    }
    job.totals = blocks_->totals();
    job.extremes = blocks_->extremes();
    blocks_.reset();
    conclude(job);
    if (job.statement.leaves == Statement::Leaves::settings && !options_->session) fit_for_urls(job);
    if (job.statement.sets_profile() && options_->session) {
      profile_argument_["profile"] = job.statement.settings.at("profile");
      profile_changed_ = true;
    }
    if (has_schema_ || job.statement.kind != Statement::Kind::select) return std::nullopt;
    try {
      // An empty result in Native is no bytes at all.
      return Block::empty(describe(job, fmt::format("(\n{}\n)", job.statement.sql), {}));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::server) throw;
      return std::nullopt;  // The query succeeded all the same.
    }
  }

  Schema start_insert(Job& job) override {
    Schema schema = schema_to_send(job);
    HttpChannel::Request request = request_for(job);
    request.arguments["query"] = job.statement.with_data_format("Native");
    const bool compressed = options_->compression != Compression::none;
    if (compressed) request.arguments["decompress"] = "1";
    start(job, std::move(request));
    encoder_ = Encoder({.compression = compressed ? std::optional(options_->compression) : std::nullopt,
                        .timezone = job.info->timezone,
                        .server_version = server_.version});
    return schema;
  }

  void write_block(Job& job, const Block& block) override {
    uploader_ = &job;
    encoder_.encode(block, *this);
    rows_ += block.rows();
  }

  void finish_insert(Job& job) override {
    channel_.end_body();
    expect_no_output(&HttpResponse::read);
    conclude(job);
  }

  bool release(Job& job) override {
    blocks_.reset();
    response_.reset();
    const bool unfinished = channel_.running() && std::exchange(on_server_, false);
    channel_.abort();
    // A server notices a closed connection only when it next writes, which may be hours away.
    if (unfinished) {
      Watch unwatched;
      ask(fmt::format("KILL QUERY WHERE query_id = {} AND user = {} {}", quote_text(job.options.query_id),
                      quote_text(job.login.user), options_->session ? "SYNC" : "ASYNC"),
          {}, unwatched, {cancel_timeout, "the time to cancel"});
    }
    return !session_lost_;
  }

 private:
  Deadline patience() const { return {options_->read_timeout, "read_timeout"}; }

  bool may_set(const std::string& name) const {
    const auto read_only = profile_.find("readonly");
    return profile_.contains(name) && (read_only == profile_.end() || read_only->second != "1");
  }

  void ask_for_text(Settings& arguments) const {
    if (!may_set("output_format_tsv_crlf_end_of_line")) {
      fail(ErrorCode::unsupported, "over HTTP this server or user cannot give totals or extremes; use clickhouse://");
    }
    arguments["default_format"] = "TabSeparatedWithNamesAndTypes";
    // Times in UTC, since a local time repeats when clocks go back.
    for (const auto& [name, value] : Settings{{"output_format_tsv_crlf_end_of_line", "1"},
                                              {"date_time_output_format", "iso"},
                                              {"format_tsv_null_representation", "\\N"}}) {
      if (may_set(name)) arguments[name] = value;
    }
  }

  // A query of our own, with a small result.
  std::vector<Block> ask(std::string sql, Settings arguments, Watch& watch, const Deadline& deadline,
                         QueryInfo* info = nullptr) {
    Job job{Statement(""), {}, watch};
    arguments["default_format"] = "Native";
    const bool compressed = arguments.contains("compress");
    channel_.start({.arguments = std::move(arguments), .body = std::move(sql), .repeatable = true});
    HttpResponse response(channel_, job, deadline, compressed, options_->limits);
    const std::unique_ptr<BlockSource> source = native_blocks(response, options_->limits, server_.version);
    std::vector<Block> blocks;
    while (std::optional<Block> block = source->next()) blocks.push_back(std::move(*block));
    if (info != nullptr && !job.info->timezone.empty()) info->timezone = job.info->timezone;
    return blocks;
  }

  void introduce(Watch& watch) {
    const Deadline deadline(options_->connect_timeout, "connect_timeout");
    std::vector<Block> blocks;
    Settings compressing = profile_argument_;
    compressing["compress"] = "1";
    if (compressed_answers_) blocks = ask(std::string(introduction), compressing, watch, deadline);
    // Asked to compress a small result, 18.16 answers with status 200 and no bytes, as if it were empty.
    compressed_answers_ = !blocks.empty();
    if (blocks.empty()) blocks = ask(std::string(introduction), profile_argument_, watch, deadline);
    for (const Block& block : blocks) {
      for (std::size_t row = 0; row < block.rows(); ++row) {
        server_.version = text_at(block, "version", row);
        server_.timezone = text_at(block, "timezone", row);
        profile_[std::string(text_at(block, "name", row))] = text_at(block, "value", row);
      }
    }
    if (server_.version.empty()) fail(ErrorCode::io, "expected an answer from ClickHouse, found an empty one");
    server_.display_name = channel_.header("x-clickhouse-server-display-name").value_or("");
    server_.framing = options_->framing && may_set("framing_output_format");
  }

  // A query that fails or is killed lets go of its session a moment after it has said so.
  void wait_for_session(Watch& watch) {
    for (const Deadline deadline(options_->connect_timeout, "connect_timeout");; deadline.check()) {
      try {
        ask("SELECT 1", session_arguments(), watch, deadline);
        return;
      } catch (const Error& error) {
        if (error.server_code() != session_is_locked) throw;
      }
      std::this_thread::sleep_for(Watch::slice);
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
    arguments.merge(session_arguments());
    unconcluded_ = true;
    return arguments;
  }

  HttpChannel::Request request_for(const Job& job) {
    if (!job.options.external_tables.empty()) {
      fail(ErrorCode::unsupported, "external tables need the TCP protocol; use clickhouse://");
    }
    Settings arguments = context_of(job);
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
    if (compressed_answers_) arguments["compress"] = "1";
    if (knows_protocol_versions(server_.version) && job.statement.kind != Statement::Kind::insert) {
      arguments["client_protocol_version"] = std::to_string(http_revision);
    }
    if (server_.framing) {
      arguments["framing_output_format"] = to_string(Framing::event_stream);
      if (!job.options.on_profile_events) arguments.emplace("send_profile_events", "0");
    }
    return {.arguments = std::move(arguments)};
  }

  // The columns of a table or subquery: those named, or else all that an INSERT takes.
  Schema describe(Job& job, std::string_view subject, const std::vector<std::string>& names) {
    Settings context = context_of(job);
    context.merge(parameters_of(job));
    std::erase_if(context, [](const auto& setting) { return setting.first.starts_with("describe_"); });
    const auto blocks =
        guard([&] { return ask(fmt::format("DESCRIBE TABLE {}", subject), context, job.watch, patience()); });
    return read_description(blocks, names, options_->limits).schema;
  }

  // Over HTTP the server does not say what an INSERT expects.
  Schema schema_to_send(Job& job) {
    if (const std::optional<std::string>& structure = job.statement.input_structure) {
      return Schema::parse(*structure, options_->limits);
    }
    const std::optional<InsertTarget>& target = job.statement.target;
    if (!target || (target->list_size != 0 && target->columns.empty())) {
      fail(ErrorCode::unsupported,
           "over HTTP an INSERT must name its table and columns, or give input() its structure; use clickhouse://");
    }
    return describe(job, target->table, target->columns);
  }

  // The server has accepted a SET. Later requests will carry it in their URLs, where it must mean the same.
  void fit_for_urls(Job& job) try {
    std::vector<Assignment>& assignments = job.statement.assignments;
    if (const std::optional<std::string> sql = settings_lookup(assignments)) {
      const auto found = ask(*sql, profile_argument_, job.watch, patience());
      spell_out_for_urls(assignments, found);
    }
    KeptState changed = *job.kept;
    changed.apply(assignments);
    check_order_for_urls(changed);
    Settings arguments = changed.still_holding(options_->settings);
    arguments.merge(as_arguments(changed));
    ask(std::string(no_operation), std::move(arguments), job.watch, patience());
  } catch (const Error& error) {
    if (error.code() != ErrorCode::server && error.code() != ErrorCode::unsupported) throw;
    throw needs_session(error);
  }

  void start(Job& job, HttpChannel::Request request) {
    channel_.start(std::move(request));
    response_.emplace(channel_, job, patience(), compressed_answers_, options_->limits);
    rows_ = 0;
    on_server_ = true;
  }

  // Notes what a server's exception says about the state that we keep.
  template <typename Step>
  auto guard(Step step) -> decltype(step()) try {
    return step();
  } catch (const Error& error) {
    // Its id may even be another query's, if that is what the server complains of.
    if (error.code() == ErrorCode::server) on_server_ = false;
    session_lost_ = error.server_code() == session_not_found;
    throw;
  }

  void conclude(Job& job) {
    on_server_ = false;
    has_session_ = true;
    unconcluded_ = false;
    if (job.statement.kind == Statement::Kind::select && rows_ > 0 && response_->unconfirmed()) {
      fail(ErrorCode::truncated, "the response has rows but ends without the final counters");
    }
    if (!response_->framed() && rows_ > 0) job.info->progress.result_rows = rows_;
  }

  // The body of an INSERT.
  void write(std::string_view bytes) override {
    channel_.offer(bytes);
    do {
      channel_.send(patience(), uploader_->watch);
      // Framed progress arrives all along, and a refusal at any time.
      if (channel_.readable() || !channel_.running()) expect_no_output(&HttpResponse::read_arrived);
    } while (!channel_.sent());
  }

  void expect_no_output(std::string_view (HttpResponse::*read)()) {
    guard([&] {
      const std::string_view output = (*response_.*read)();
      if (output.empty()) return;
      const std::string found = excerpt(output);
      response_->blame_server_if_it_failed();
      fail(ErrorCode::corrupt, "expected an empty answer to the INSERT, found {}", found);
    });
  }

  const ClientOptions* options_;
  HttpChannel channel_;
  bool compressed_answers_;
  ServerInfo server_;
  Settings profile_;           // The user's values of the settings in `introduction` that the server has.
  Settings profile_argument_;  // The `profile` that a SET chose, if any.
  bool profile_changed_ = false;

  std::string session_id_;
  bool has_session_ = false;
  bool session_lost_ = false;
  bool unconcluded_ = false;  // The last request in the session did not end well.

  std::optional<HttpResponse> response_;
  std::unique_ptr<BlockSource> blocks_;
  Encoder encoder_;
  Job* uploader_ = nullptr;
  std::uint64_t rows_ = 0;
  bool has_schema_ = false;
  bool on_server_ = false;  // The job may be running there.
};

}  // namespace

std::unique_ptr<Connection> connect_http(const Endpoint& endpoint, const ClientOptions& options, Job& job) {
  return std::make_unique<HttpConnection>(endpoint, options, job);
}

}  // namespace colwire::client
