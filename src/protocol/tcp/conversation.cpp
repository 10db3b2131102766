#include "protocol/tcp/conversation.hpp"

#include <utility>

namespace colwire::tcp {
namespace {

Conversation::State state_after(const Query& query) {
  return query.more_sql_bytes != 0 ? Conversation::State::asking : Conversation::State::answering;
}

}  // namespace

template <typename Write>
void Conversation::say(State then, Write write) {
  state_ = State::broken;  // Until the sink has all of it.
  write();
  packets_.send();
  state_ = then;
}

template <typename Append>
void Conversation::add_packet(Append append) {
  Buffer packet;
  append(packet);
  packets_.write(packet.view());
  packets_.end_packet();
}

void Conversation::add_block(std::string_view table, const Block& block) {
  Buffer header;
  append_data_header(table, header);
  packets_.write(header.view());
  encoder_.encode(block, packets_);
  packets_.end_packet();
}

void Conversation::add_end_of_blocks() {
  add_packet([&](Buffer& out) {
    append_data_header("", out);
    out.append(empty_block_);
  });
}

void Conversation::add_query(Query query, const Tables& tables) {
  query.compressed = options_.compression != Compression::none;
  if (query.quota_key.empty()) query.quota_key = options_.quota_key;
  is_insert_ = query.is_insert;
  decoder_.start_query(query.compressed);
  if (query.more_sql_bytes != 0) {
    Buffer packet;
    const std::size_t gap = append_query(query, hello_.revision, packet);
    missing_text_ = query.more_sql_bytes;
    after_text_ = packet.view().substr(gap);
    return packets_.write(packet.view().substr(0, gap));
  }
  add_packet([&](Buffer& out) { append_query(query, hello_.revision, out); });
  for (const auto& [name, blocks] : tables) {
    for (const Block& block : blocks) add_block(name, block);
  }
  add_end_of_blocks();
}

Conversation::Conversation(const Login& login, Options options, Sink& wire)
    : options_(std::move(options)), packets_(wire), decoder_(options_.limits) {
  say(State::greeting, [&] { add_packet([&](Buffer& out) { append_hello(login, out); }); });
}

void Conversation::ping() {
  awaits_pong_ = true;
  say(State::idle, [&] { add_packet([](Buffer& out) { append_code(ClientCode::ping, out); }); });
}

void Conversation::start(Query query, const Tables& tables) {
  say(state_after(query), [&] { add_query(query, tables); });
}

void Conversation::ping_and_start(Query query, const Tables& tables) {
  awaits_pong_ = true;
  say(state_after(query), [&] {
    add_packet([](Buffer& out) { append_code(ClientCode::ping, out); });
    add_query(query, tables);
  });
}

void Conversation::send_text(std::string_view text) {
  missing_text_ -= text.size();
  say(missing_text_ != 0 ? State::asking : State::answering, [&] {
    packets_.write(text);
    if (missing_text_ != 0) return;
    add_packet([&](Buffer& out) { out.append(after_text_); });
    add_end_of_blocks();
  });
}

void Conversation::send_rows(const Block& block) {
  // To a server, an empty block is the end of the rows: it would confirm the INSERT and lose the rest.
  if (block.rows() != 0) say(State::inserting, [&] { add_block("", block); });
}

void Conversation::end_rows() {
  say(state_ == State::inserting ? State::committing : State::idle, [&] { add_end_of_blocks(); });
}

void Conversation::cancel() {
  say(State::answering, [&] { add_packet([](Buffer& out) { append_code(ClientCode::cancel, out); }); });
}

void Conversation::feed(std::string_view bytes, Owner owner) {
  unread_ = bytes;
  owner_ = std::move(owner);
}

std::optional<ServerPacket> Conversation::next() {
  const State before = std::exchange(state_, State::broken);
  std::optional<ServerPacket> packet;
  while (!(packet = decoder_.next()) && !unread_.empty()) {
    const std::string_view bytes = chunks_ ? chunks_->next(unread_) : std::exchange(unread_, {});
    decoder_.feed(bytes, unread_.empty() ? std::exchange(owner_, nullptr) : owner_);
  }
  state_ = packet ? after(*packet, before) : before;
  return packet;
}

void Conversation::agree(const Hello& hello) {
  hello_ = hello;
  const Chunking chunking{hello.server_receives.settle(options_.prefers_chunks),
                          hello.server_sends.settle(options_.prefers_chunks)};
  add_packet([&](Buffer& out) { append_addendum(chunking, options_.quota_key, hello.revision, out); });
  packets_.send();
  packets_.use_chunks(chunking.send);
  if (chunking.receive) chunks_.emplace();
  const bool compressed = options_.compression != Compression::none;
  encoder_ = Encoder({.revision = hello.revision,
                      .compression = compressed ? std::optional(options_.compression) : std::nullopt,
                      .server_version = hello.version});
  empty_block_ = encoder_.encode(Block());
}

Conversation::State Conversation::after(const ServerPacket& packet, State before) {
  const bool is_in_query =
      before != State::greeting && before != State::idle && before != State::asking && !awaits_pong_;
  if (std::holds_alternative<ServerException>(packet)) {
    if (!is_in_query || before == State::broken) return State::broken;
    return before == State::inserting ? State::refused_rows : State::idle;
  }
  if (const auto* hello = std::get_if<Hello>(&packet)) {
    agree(*hello);
    return State::idle;
  }
  const bool is_pong = std::holds_alternative<Pong>(packet);
  if (is_pong ? !std::exchange(awaits_pong_, false) : !is_in_query) {
    fail(ErrorCode::corrupt, "the server sent a packet out of turn");
  }
  if (std::holds_alternative<EndOfStream>(packet)) {
    if (before != State::answering && before != State::committing) {
      fail(ErrorCode::io, "the server ended the INSERT before it had all the rows");
    }
    return State::idle;
  }
  const auto* rows = std::get_if<BlockPacket>(&packet);
  const bool has_columns = rows != nullptr && rows->kind == BlockPacket::Kind::data && !rows->block.schema().empty();
  return has_columns && is_insert_ && before == State::answering ? State::inserting : before;
}

}  // namespace colwire::tcp
