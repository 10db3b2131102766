#include <algorithm>
#include <utility>

#include "client/connection.hpp"
#include "client/socket.hpp"
#include "protocol/tcp/chunks.hpp"
#include "protocol/tcp/client_packets.hpp"
#include "protocol/tcp/event_blocks.hpp"
#include "protocol/tcp/server_packets.hpp"

namespace colwire::client {
namespace {

using tcp::Feature;
using BlockKind = tcp::BlockPacket::Kind;

void add(Progress& total, const Progress& increment) {
  for (const auto counter :
       {&Progress::read_rows, &Progress::read_bytes, &Progress::written_rows, &Progress::written_bytes,
        &Progress::total_rows_to_read, &Progress::total_bytes_to_read, &Progress::elapsed_ns}) {
    total.*counter += increment.*counter;
  }
}

class TcpConnection final : public Connection, private Sink {
 public:
  TcpConnection(const Endpoint& endpoint, const ClientOptions& options, Job& job)
      : options_(&options),
        watch_(&job.watch),
        patience_(options.connect_timeout, "connect_timeout"),
        socket_(endpoint, options, patience_, job.watch),
        decoder_(options.limits) {
    const Login& login = job.login;
    send([&](Buffer& out) { tcp::append_hello({login.database, login.user, login.password}, out); });
    try {
      hello_ = expect<tcp::Hello>();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::timeout) throw;
      fail(error.code(), "{}; if this is the HTTP port, try http://", error.reason());  // That waits for a whole line.
    }
    const tcp::Chunking chunking{hello_.server_receives.settle(options.chunked),
                                 hello_.server_sends.settle(options.chunked)};
    send([&](Buffer& out) { tcp::append_addendum(chunking, hello_.revision, out); });
    packets_.use_chunks(chunking.send);
    if (chunking.receive) chunks_.emplace();

    server_ = {endpoint, hello_.version, hello_.display_name, hello_.timezone, hello_.revision};
    encoder_ = Encoder({.revision = hello_.revision,
                        .compression = compressed() ? std::optional(options.compression) : std::nullopt,
                        .server_version = hello_.version});
    if (!options.session) {
      for (const std::string& sql : job.kept->set_statements(options.settings)) ask(sql);
    }
    const bool unannounced =
        has(hello_.revision, Feature::session_timezone) && !has(hello_.revision, Feature::server_settings);
    if (unannounced || job.kept->has_profile()) learn_profile();
  }

  const ServerInfo& server() const override { return server_; }

  // A firewall can drop an idle connection without a word, and only a round trip shows that.
  void check_alive(Watch& watch) override {
    attend(watch, {options_->connect_timeout, "connect_timeout"});
    send([](Buffer& out) { tcp::append_code(tcp::ClientCode::ping, out); });
    expect<tcp::Pong>();
    if (std::exchange(profile_changed_, false)) learn_profile();
  }

  // The server tells a TCP client its own zone, but not the session's.
  std::string timezone_for(Job& job) override {
    const std::string zone = job.chosen_timezone().value_or(hello_.settings["session_timezone"]);
    return zone.empty() ? server_.timezone : zone;
  }

  void start_query(Job& job) override { start(job); }

  std::optional<Block> next_block(Job& job) override {
    std::optional<Block> block = receive_data(job);
    if (block && job.statement.kind == Statement::Kind::insert) {
      state_ = State::inserting;
      fail(ErrorCode::unsupported,
           "over TCP this server takes no rows from a statement's text; use insert, or http://");
    }
    return block;
  }

  Schema start_insert(Job& job) override {
    // Blocks are sent whatever the format's name, and for this one an old server does not tell the columns.
    if (job.statement.format == "Native") job.statement.sql = job.statement.with_data_format("Values");
    start(job);
    const std::optional<Block> header = receive_data(job);
    if (!header) fail(ErrorCode::invalid_argument, "the statement has run without asking for any rows");
    state_ = State::inserting;
    return header->schema();
  }

  void write_block(Job& job, const Block& block) override {
    send_rows(job, block);
    job.info->progress.result_rows += block.rows();
  }

  void finish_insert(Job& job) override {
    send_rows(job, Block());
    state_ = State::committing;
    if (receive_data(job)) fail(ErrorCode::corrupt, "expected the end of the INSERT, found a block");
  }

  bool release(Job& /*job*/) override {
    Watch unwatched;
    // The rest may be long in coming, and only a session is worth that wait. But to close at once would reset the
    // connection, and an old server that has not yet read the Cancel would then run the query on.
    const Deadline deadline(options_->session ? cancel_timeout : cancel_grace, "the time to cancel");
    attend(unwatched, deadline);
    if (state_ == State::answering) skip_arrivals();  // A small result has often ended already.
    if (state_ == State::answering) {
      send([](Buffer& out) { tcp::append_code(tcp::ClientCode::cancel, out); });
      for (; state_ != State::idle; skip(receive())) deadline.check();
    } else if (state_ == State::refused_rows && options_->session) {
      send_block("", Block());  // The server is dropping blocks until this one.
      state_ = State::idle;
    }
    // An unfinished INSERT gets no Cancel: old servers take that for its end, and commit.
    return state_ == State::idle && !changed_settings_;
  }

 private:
  enum class State { idle, broken, answering, inserting, refused_rows, committing };

  bool compressed() const { return options_->compression != Compression::none; }

  // Says who can interrupt the waits that follow, and how long each may take.
  void attend(Watch& watch, const Deadline& patience) {
    watch_ = &watch;
    patience_ = patience;
  }

  // Sending

  void write(std::string_view bytes) override { socket_.write(bytes, patience_, *watch_); }

  template <typename Append>
  void send(Append append) {
    Buffer packet;
    append(packet);
    packets_.write(packet.view());
    packets_.end_packet();
    packets_.send();
  }

  void send_block(std::string_view table, const Block& block) {
    Buffer header;
    tcp::append_data_header(table, header);
    packets_.write(header.view());
    encoder_.encode(block, packets_);
    packets_.end_packet();
    packets_.send();
  }

  void start(Job& job) {
    attend(job.watch, {options_->read_timeout, "read_timeout"});
    if (!job.options.params.empty() && !has(hello_.revision, Feature::parameters)) {
      fail(ErrorCode::unsupported, "ClickHouse {} has no query parameters", server_.version);
    }
    Settings settings = settings_for(job);
    // Old servers take settings in a binary form that depends on each one's type. They parse SET as well as any.
    if (!settings.empty() && !has(hello_.revision, Feature::settings_as_strings)) {
      changed_settings_ = !options_->session;
      ask(set_statement(std::exchange(settings, {})));
    }
    send_query({job.options.query_id, job.statement.sql, settings, job.options.params, compressed()},
               job.options.external_tables);
  }

  // A statement of our own, with a small result.
  std::vector<Block> ask(const std::string& sql) {
    Job job{Statement(""), {}, *watch_};
    send_query({"", sql, {}, {}, compressed()}, {});
    std::vector<Block> blocks;
    while (std::optional<Block> block = receive_data(job)) blocks.push_back(std::move(*block));
    return blocks;
  }

  // The settings that we must know, where the server's hello did not have them or a profile has changed them since.
  void learn_profile() try {
    for (const Block& block :
         ask("SELECT name, value FROM system.settings WHERE name IN ('readonly', 'session_timezone')")) {
      const auto names = block.column("name").as<std::string_view>();
      const auto values = block.column("value").as<std::string_view>();
      for (std::size_t row = 0; row < block.rows(); ++row) hello_.settings[std::string(names[row])] = values[row];
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::server) throw;  // A user whose limits forbid this query can still run others.
  }

  void send_query(const tcp::Query& query, const std::map<std::string, std::vector<Block>>& tables) {
    state_ = State::broken;  // Until all of it is out.
    decoder_.start_query(query.compressed);
    send([&](Buffer& out) { tcp::append_query(query, hello_.revision, out); });
    for (const auto& [name, blocks] : tables) {
      for (const Block& block : blocks) send_block(name, block);
    }
    send_block("", Block());
    state_ = State::answering;
  }

  bool may_set(const Job& job) const {
    if (const Assignment* read_only = job.kept->find("readonly")) return read_only->text != "1";
    const auto read_only = hello_.settings.find("readonly");
    return read_only == hello_.settings.end() || read_only->second != "1";
  }

  Settings settings_for(const Job& job) const {
    // The packet only turns compression on; a setting picks the method.
    Settings settings = job.options.settings;
    const bool zstd = options_->compression == Compression::zstd;
    if (compressed() && may_set(job) && (zstd || has(hello_.revision, Feature::zstd_by_default))) {
      settings.emplace("network_compression_method", zstd ? "zstd" : "lz4");
    }
    return settings;
  }

  void send_rows(Job& job, const Block& block) {
    handle_arrivals(job);
    try {
      send_block("", block);
    } catch (const Error& error) {
      // A server that refuses a block may hang up while we send the next. Its reason is the better error.
      if (error.code() != ErrorCode::io) throw;
      state_ = State::broken;
      handle_arrivals(job);
      throw;
    }
  }

  // Receiving

  template <typename Read>
  std::optional<tcp::ServerPacket> receive_with(Read read) {
    while (true) {
      if (std::optional<tcp::ServerPacket> packet = decoder_.next()) {
        socket_.end_block();
        return packet;
      }
      if (wire_.bytes.empty()) wire_ = read();
      if (wire_.bytes.empty()) return std::nullopt;
      const std::string_view bytes = chunks_ ? chunks_->next(wire_.bytes) : std::exchange(wire_.bytes, {});
      decoder_.feed(bytes, wire_.bytes.empty() ? std::move(wire_.owner) : wire_.owner);
    }
  }

  tcp::ServerPacket receive() {
    return *receive_with([this] {
      patience_.restart();
      return socket_.read(patience_, *watch_);
    });
  }

  std::optional<tcp::ServerPacket> try_receive() {
    return receive_with([this] { return socket_.try_read(); });
  }

  template <typename Wanted>
  Wanted expect() {
    tcp::ServerPacket packet = receive();
    if (const auto* exception = std::get_if<ServerException>(&packet)) throw exception->to_error();
    if (!std::holds_alternative<Wanted>(packet)) fail(ErrorCode::corrupt, "the server sent a packet out of turn");
    return std::get<Wanted>(std::move(packet));
  }

  // The next block of rows, or nothing once the server has said that the job succeeded.
  std::optional<Block> receive_data(Job& job) {
    while (state_ != State::idle) {
      job.watch.check();
      if (std::optional<Block> block = handle(job, receive())) return block;
    }
    return std::nullopt;
  }

  // During an INSERT. Left unread, these packets would fill the buffers and stop both sides.
  void handle_arrivals(Job& job) {
    while (std::optional<tcp::ServerPacket> packet = try_receive()) {
      if (std::holds_alternative<tcp::EndOfStream>(*packet)) {
        fail(ErrorCode::io, "the server ended the INSERT before it had all the rows");
      }
      handle(job, std::move(*packet));
    }
  }

  std::optional<Block> handle(Job& job, tcp::ServerPacket packet) {
    QueryInfo& info = *job.info;
    if (auto* rows = std::get_if<tcp::BlockPacket>(&packet)) return handle_block(job, std::move(*rows));
    if (const auto* increment = std::get_if<tcp::ProgressIncrement>(&packet)) {
      add(info.progress, increment->added);
      job.report(info.progress);
    } else if (const auto* profile = std::get_if<tcp::ProfileInfo>(&packet)) {
      info.progress.result_rows = profile->rows;
      info.progress.result_bytes = profile->bytes;
      info.rows_before_limit = profile->rows_before_limit;
      info.rows_before_aggregation = profile->rows_before_aggregation;
    } else if (const auto* update = std::get_if<tcp::TimezoneUpdate>(&packet)) {
      if (!update->timezone.empty()) info.timezone = update->timezone;
    } else if (const auto* exception = std::get_if<ServerException>(&packet)) {
      if (state_ != State::broken) state_ = state_ == State::inserting ? State::refused_rows : State::idle;
      throw exception->to_error();
    } else if (std::holds_alternative<tcp::EndOfStream>(packet)) {
      state_ = State::idle;
      profile_changed_ |= job.statement.sets_profile();
    } else {
      fail(ErrorCode::corrupt, "the server sent a packet out of turn");
    }
    return std::nullopt;
  }

  std::optional<Block> handle_block(Job& job, tcp::BlockPacket packet) const {
    if (packet.block.schema().empty()) return std::nullopt;
    switch (packet.kind) {
      case BlockKind::data: return std::move(packet.block);
      case BlockKind::totals: job.totals = std::move(packet.block); break;
      case BlockKind::extremes: job.extremes = std::move(packet.block); break;
      case BlockKind::log:
        if (!job.options.on_log) break;
        for (const LogEntry& entry : tcp::to_log_entries(packet.block, server_.timezone)) job.options.on_log(entry);
        break;
      case BlockKind::profile_events:
        Progress& progress = job.info->progress;
        progress.memory_usage = std::max(progress.memory_usage, tcp::peak_memory(packet.block));
        if (!job.options.on_profile_events) break;
        job.options.on_profile_events(tcp::to_profile_events(packet.block, server_.timezone));
    }
    return std::nullopt;
  }

  void skip(const tcp::ServerPacket& packet) {
    if (std::holds_alternative<tcp::EndOfStream>(packet) || std::holds_alternative<ServerException>(packet)) {
      state_ = State::idle;
    }
  }

  void skip_arrivals() {
    const Deadline enough(Watch::slice, "");
    while (state_ != State::idle && !enough.passed()) {
      const std::optional<tcp::ServerPacket> packet = try_receive();
      if (!packet) break;
      skip(*packet);
    }
  }

  /// Several times the interval at which a server looks for a Cancel.
  static constexpr std::chrono::milliseconds cancel_grace{500};

  const ClientOptions* options_;
  Watch* watch_;
  Deadline patience_;
  Socket socket_;

  tcp::PacketSink packets_{*this};
  Encoder encoder_;

  Socket::Received wire_;  // Read, and not yet given to the decoder.
  std::optional<tcp::ChunkDecoder> chunks_;
  tcp::ServerPacketDecoder decoder_;

  tcp::Hello hello_;  // Its settings follow a change of profile.
  ServerInfo server_;
  State state_ = State::idle;
  bool profile_changed_ = false;
  bool changed_settings_ = false;  // For one job, in a way that would last into the next.
};

}  // namespace

std::unique_ptr<Connection> connect_tcp(const Endpoint& endpoint, const ClientOptions& options, Job& job) {
  return std::make_unique<TcpConnection>(endpoint, options, job);
}

}  // namespace colwire::client
