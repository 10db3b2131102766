#include <utility>

#include "client/attempt.hpp"
#include "client/connection.hpp"
#include "client/quoting.hpp"
#include "client/tcp_events.hpp"
#include "client/tcp_link.hpp"

namespace colwire::client {
namespace {

using tcp::Feature;
using State = tcp::Conversation::State;

tcp::Login login_of(const Job& job) {
  constexpr std::string_view token_marker = " JWT AUTHENTICATION ";
  if (!job.token.empty()) return {job.login.database, token_marker, job.token};
  return {job.login.database, job.login.user, job.login.password};
}

class TcpConnection final : public Connection {
 public:
  TcpConnection(Destination destination, net::Socket socket, const Job& job)
      : destination_(std::move(destination)),
        options_(destination_.options),
        link_(std::move(socket), login_of(job),
              {options_->compression, options_->chunked, options_->quota_key, options_->limits}) {}

  Task<> log_in(Job& job) {
    Deadline handshake = destination_.handshake;
    handshake.restart();
    co_await await_hello(handshake, job);
    const tcp::Hello& hello = link_.talk().hello();
    server_ = {destination_.endpoint, hello.version, hello.display_name, hello.timezone, hello.revision};
    profile_ = hello.settings;
    if (!job.login.roles.empty()) {
      const std::string sql = set_role_statement(job.login.roles);
      co_await ask(sql, handshake, job);
    }
    if (!options_->session) {
      const std::vector<std::string> statements = job.kept->set_statements(options_->settings);
      for (const std::string& sql : statements) co_await ask(sql, handshake, job);
    }
    const bool unannounced = has(Feature::session_timezone) && !has(Feature::server_settings);
    if (unannounced || job.kept->has_profile()) co_await learn_profile(handshake, job);
  }

  const ServerInfo& server() const override { return server_; }

  // A firewall can drop a resting connection without a word, and only a round trip shows that. For a statement that
  // can do no harm by arriving, the ping and the statement share one.
  Task<> resume(Job& job, bool doubtful) override {
    const bool is_harmless = job.statement.read_only() || job.statement.wants_rows;
    pings_with_query_ = is_harmless;
    if (!is_harmless && link_.try_receive(job.watch)) fail(ErrorCode::io, "the server has ended the connection");
    if (doubtful && !is_harmless) co_await ping(job);
    if (std::exchange(profile_changed_, false)) co_await learn_profile(destination_.connect_timeout(), job);
  }

  bool died_resting(const Job& job) const override { return !job.sent || link_.talk().awaits_pong(); }

  Task<> ping(Job& job) override {
    link_.talk().ping();
    co_await await_pong(job.watch);
  }

  // The server tells a TCP client its own zone, but not the session's.
  Task<std::string> timezone_for(Job& job) override {
    const std::string zone = job.chosen_timezone().value_or(profile_["session_timezone"]);
    co_return zone.empty() ? server_.timezone : zone;
  }

  Task<> start_query(Job& job) override { return start(job); }

  Task<std::optional<Block>> next_block(Job& job) override {
    std::optional<Block> block = co_await receive_rows(destination_.read_timeout(), job, job.watch);
    if (state() == State::inserting) {
      fail(ErrorCode::unsupported,
           "over TCP this server takes no rows from a statement's text; use insert, or http://");
    }
    if (!block) profile_changed_ |= job.statement.sets_profile();
    co_return block;
  }

  Task<Schema> start_insert(Job& job) override {
    // Blocks are sent whatever the format's name, and for this one an old server does not tell the columns.
    if (job.statement.format == "Native") job.statement.sql = job.statement.with_data_format("Values");
    co_await start(job);
    const std::optional<Block> header = co_await receive_rows(destination_.read_timeout(), job, job.watch);
    job.sent = !header;
    if (!header) fail(ErrorCode::invalid_argument, "the statement has run without asking for any rows");
    co_return header->schema();
  }

  Task<> write_block(Job& job, const Block& block) override {
    job.info->progress.result_rows += block.rows();
    return send_rows(job, &block);
  }

  Task<> finish_insert(Job& job) override {
    co_await send_rows(job, nullptr);
    const std::optional<Block> block = co_await receive_rows(destination_.read_timeout(), job, job.watch);
    if (block) fail(ErrorCode::corrupt, "expected the end of the INSERT, found a block");
  }

  Task<bool> release(const Job& /*job*/, Watch& watch) override {
    if (!link_.has_sent_all()) co_return false;
    if (state() == State::answering) co_await cancel(watch);
    if (state() == State::refused_rows && options_->session) link_.talk().end_rows();
    co_return state() == State::idle&& link_.has_sent_all() && !link_.talk().awaits_pong() && !changed_settings_;
  }

 private:
  State state() const { return link_.talk().state(); }
  bool has(Feature feature) const { return tcp::has(server_.revision, feature); }

  Task<> receive_hello(Deadline deadline, Job& job) {
    const tcp::ServerPacket packet = co_await link_.receive(deadline, job.watch);
    if (const auto* refusal = std::get_if<ServerException>(&packet)) throw refusal->to_error();
  }

  Task<> await_pong(Watch& watch) {
    const tcp::ServerPacket packet = co_await link_.receive(destination_.connect_timeout(), watch);
    if (const auto* farewell = std::get_if<ServerException>(&packet)) {
      fail(ErrorCode::io, "the server has ended the connection: {}", farewell->message);
    }
  }

  // A service that is waking is silent for long, and so is the wrong port.
  Task<> await_hello(Deadline handshake, Job& job) {
    const Deadline usual(std::chrono::seconds(3), "");
    const bool is_patient = handshake.end() > usual.end();
    std::optional<Error> error = co_await attempt(receive_hello(is_patient ? usual : handshake, job));
    const auto is_silence = [&] { return error && error->code() == ErrorCode::timeout && !job.watch.has_ended(); };
    if (is_patient && is_silence()) {
      const bool is_http = co_await speaks_http(destination_, job.watch);
      if (is_http) net::fail_by_setup("expected ClickHouse's TCP protocol, found HTTP; try http://");
      error = co_await attempt(receive_hello(handshake, job));
    }
    if (is_silence()) fail(error->code(), "{}; if this is the HTTP port, try http://", error->reason());
    if (error) throw Error(*error);
  }

  Task<> start(Job& job) {
    if (!job.options.params.empty() && !has(Feature::parameters)) {
      fail(ErrorCode::unsupported, "ClickHouse {} has no query parameters", server_.version);
    }
    Settings settings = settings_for(job);
    // Old servers take settings in a binary form that depends on each one's type. They parse SET as well as any.
    if (!settings.empty() && !has(Feature::settings_as_strings)) {
      changed_settings_ = !options_->session;
      const std::string sql = set_statement(std::exchange(settings, {}));
      co_await ask(sql, destination_.read_timeout(), job);
    }
    tcp::Query query{job.options.query_id, job.statement.sql, settings, job.options.params};
    query.is_insert = job.statement.kind == Statement::Kind::insert;
    if (!job.options.trace_parent.empty()) query.trace = TraceParent::parse(job.options.trace_parent);
    query.quota_key = job.options.quota_key;
    query.more_sql_bytes = job.more_text_bytes;
    job.sent = !job.statement.wants_rows;
    co_await send_query(query, job, job.watch);
    while (state() == State::asking) {
      const std::string_view text = job.more_text->read();
      if (text.empty()) fail(ErrorCode::truncated, "the statement's text is shorter than it was said to be");
      link_.talk().send_text(text);
      co_await send_all(job);
    }
  }

  Task<> send_query(const tcp::Query& query, Job& job, Watch& watch) {
    const bool pings = std::exchange(pings_with_query_, false);
    const tcp::Conversation::Tables& tables = job.options.external_tables;
    try {
      pings ? link_.talk().ping_and_start(query, tables) : link_.talk().start(query, tables);
    } catch (const Error& error) {
      // A server that refuses a query may hang up while we send its tables.
      if (error.code() == ErrorCode::io) deliver_arrivals(job);
      throw;
    }
    if (pings) co_await await_pong(watch);
  }

  // The next block of rows, or nothing once the server has said that the job succeeded.
  Task<std::optional<Block>> receive_rows(Deadline patience, Job& job, Watch& watch) {
    while (state() != State::idle) {
      watch.check();
      patience.restart();
      tcp::ServerPacket packet = co_await link_.receive(patience, watch);
      if (std::optional<Block> block = deliver(std::move(packet), job, server_.timezone)) co_return block;
    }
    co_return std::nullopt;
  }

  // A statement of our own for the sake of `cause`, with a small result.
  Task<std::vector<Block>> ask(std::string_view sql, Deadline patience, Job& cause) {
    Watch& watch = cause.watch;
    Job job{Statement(""), {}, {}};
    tcp::Query query{"", sql, job.options.settings, job.options.params};
    query.quota_key = cause.options.quota_key;
    co_await send_query(query, job, watch);
    std::vector<Block> blocks;
    while (true) {
      std::optional<Block> block = co_await receive_rows(patience, job, watch);
      if (!block) co_return blocks;
      blocks.push_back(std::move(*block));
    }
  }

  // The settings that we must know, where the server's hello did not have them or a profile has changed them since.
  Task<> learn_profile(Deadline patience, Job& job) {
    constexpr std::string_view sql =
        "SELECT name, value FROM system.settings WHERE name IN ('readonly', 'session_timezone')";
    try {
      const std::vector<Block> blocks = co_await ask(sql, patience, job);
      for (const Block& block : blocks) {
        const auto names = block.column("name").as<std::string_view>();
        const auto values = block.column("value").as<std::string_view>();
        for (std::size_t row = 0; row < block.rows(); ++row) profile_[std::string(names[row])] = values[row];
      }
    } catch (const Error& error) {
      // A user whose limits forbid this query can still run others.
      if (error.code() != ErrorCode::server || state() != State::idle) throw;
    }
  }

  bool may_set(const Job& job) const {
    if (const Assignment* read_only = job.kept->find("readonly")) return read_only->text != "1";
    const auto read_only = profile_.find("readonly");
    return read_only == profile_.end() || read_only->second != "1";
  }

  Settings settings_for(const Job& job) const {
    // The packet only turns compression on; a setting picks the method.
    Settings settings = job.options.settings;
    const bool zstd = options_->compression == Compression::zstd;
    if (options_->compression != Compression::none && may_set(job) && (zstd || has(Feature::zstd_by_default))) {
      settings.emplace("network_compression_method", zstd ? "zstd" : "lz4");
    }
    return settings;
  }

  void deliver_arrivals(Job& job) {
    while (std::optional<tcp::ServerPacket> packet = link_.try_receive(job.watch)) {
      // What comes before a pong is a farewell, and no answer to this job.
      if (!link_.talk().awaits_pong()) deliver(std::move(*packet), job, server_.timezone);
    }
  }

  Task<> send_all(Job& job) {
    // After the last of a query's text, what comes is its answer.
    while (!link_.has_sent_all() && state() != State::answering) {
      std::optional<tcp::ServerPacket> packet = co_await link_.send(destination_.read_timeout(), job.watch);
      if (packet) deliver(std::move(*packet), job, server_.timezone);
    }
  }

  /// A null `block` is the end of the rows.
  Task<> send_rows(Job& job, const Block* block) {
    deliver_arrivals(job);
    job.sent = true;
    try {
      block != nullptr ? link_.talk().send_rows(*block) : link_.talk().end_rows();
      co_await send_all(job);
    } catch (const Error& error) {
      // A server that refuses a block may hang up while we send the next. Its reason is the better error.
      if (error.code() == ErrorCode::io) deliver_arrivals(job);
      throw;
    }
  }

  // The rest may be long in coming, and only a session is worth that wait. But to close at once would reset the
  // connection, and an old server that has not yet read the Cancel would then run the query on.
  Task<> cancel(Watch& watch) {
    co_await watch.sleep(std::chrono::milliseconds(0));
    const Deadline briefly(Watch::slice, "");
    while (state() == State::answering && !briefly.passed() && link_.try_receive(watch)) {
    }  // A small result has often ended already.
    if (state() != State::answering) co_return;
    link_.talk().cancel();
    const Deadline deadline(options_->session ? cancel_timeout : cancel_grace, "the time to cancel");
    while (state() == State::answering) {
      deadline.check();
      co_await link_.receive(deadline, watch);
    }
  }

  /// Several times the interval at which a server looks for a Cancel.
  static constexpr std::chrono::milliseconds cancel_grace{500};

  Destination destination_;
  const ClientOptions* options_;
  TcpLink link_;
  ServerInfo server_;
  Settings profile_;  // What the user's profile changes.
  bool pings_with_query_ = false;
  bool profile_changed_ = false;
  bool changed_settings_ = false;  // For one job, in a way that would last into the next.
};

}  // namespace

Task<std::unique_ptr<Connection>> connect_tcp(const Destination& destination, Job& job) {
  const Deadline deadline = destination.connect_timeout();
  net::Socket socket = co_await dial(destination, deadline, job.watch);
  auto connection = std::make_unique<TcpConnection>(destination, std::move(socket), job);
  co_await connection->log_in(job);
  co_return std::move(connection);
}

}  // namespace colwire::client
