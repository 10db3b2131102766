#pragma once

#include <colwire/cast.hpp>
#include <colwire/client_options.hpp>
#include <colwire/detail/to_value.hpp>
#include <colwire/events.hpp>
#include <colwire/formats.hpp>
#include <colwire/io.hpp>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
namespace colwire {

namespace detail {
struct ClientInternals;
}

/// The server that a connection leads to.
struct ServerInfo {
  Endpoint endpoint{};
  std::string version{};
  std::string display_name{};
  std::string timezone{};
  std::uint64_t revision = 0;  ///< Of the TCP connection; 0 over HTTP.
  bool framing = false;        ///< HTTP responses are framed, and so carry progress, logs and profile events.
};

/// What is known of a query so far.
struct QueryInfo {
  ServerInfo server{};
  std::string query_id{};
  std::string format{};    ///< The name in the statement's FORMAT clause, for a caller that prints the rows.
  std::string timezone{};  ///< The session's, or else the server's: the zone of a DateTime that names none.
  Progress progress{};     ///< The latest. After a success it has the final counters.

  // Over TCP, at the end of a query. The second needs the setting of its name.
  std::optional<std::uint64_t> rows_before_limit{};
  std::optional<std::uint64_t> rows_before_aggregation{};

  /// What JSON and JSONCompact say after the rows, once the query has ended.
  formats::Statistics statistics() const {
    return {std::chrono::nanoseconds(progress.elapsed_ns), progress.read_rows, progress.read_bytes, rows_before_limit,
            rows_before_aggregation};
  }
};

/// What an INSERT into a table takes.
struct TableInfo {
  Schema schema{};
  std::map<std::string, std::string> with_default{};  ///< The SQL of each column's DEFAULT, by the column's name.
  std::string timezone{};                             ///< As in `QueryInfo`.

  // For the library's own use.

  Schema ephemeral{};  ///< The EPHEMERAL columns, which an INSERT can name although they are not in `schema`.

  /// The SQL of each MATERIALIZED, ALIAS and EPHEMERAL column's value, with a cast to its type, by the column's name.
  std::map<std::string, std::string> computed{};
};

/// Who runs a query, and in which database. An empty database is the user's default.
struct Login {
  std::string user = "default";
  std::string password{};
  std::string database{};
  std::vector<std::string> roles{};  ///< If there are any, they are in force in place of the user's default roles.
};

/// For the library's own use. Gives a parameter's value once the type that it is wanted in is known. The result is cast
/// to that type with those options. It may be called more than once, on the thread that starts the query.
using Binding = std::function<Value(const Type&, const CastOptions&)>;

/// What goes with one statement.
struct QueryOptions {
  /// Values for `{name:Type}` as text; see also `bind`. A string or Enum is given as it is, anything else as
  /// ClickHouse prints it in TSV: `7`, `2026-01-31`, `['a','b']`, `\N`.
  std::map<std::string, std::string> params{};
  bool escaped_params = false;  ///< Strings too are as in TSV, like `param_*` in a URL; then `\N` is a NULL string.

  Settings settings{};     ///< On top of the client's.
  std::string query_id{};  ///< If empty, a random one.

  /// In place of the client's user, password and database. A connection serves only the login that opened it.
  /// Such a statement changes nothing for others, so it cannot be a USE or SET.
  std::optional<Login> login{};

  /// Tables that exist for this query alone, each of at least one block.
  std::map<std::string, std::vector<Block>> external_tables{};

  // Callbacks run on the thread that is reading or writing. If one throws, the query is cancelled and that call
  // throws the same.
  std::function<void(const QueryInfo&)> on_start{};  ///< First: once logged in, and before the statement is sent.
  std::function<void(const Progress&)> on_progress{};
  std::function<void(const LogEntry&)> on_log{};  ///< Needs the setting `send_logs_level`.
  std::function<void(const ProfileEvents&)> on_profile_events{};
  std::function<void()> on_wait{};  ///< About every 50 ms, whether or not the server says anything.

  /// Cancels the query from any thread: the call in progress, or the next one, throws `ErrorCode::cancelled`.
  std::stop_token stop{};

  std::map<std::string, Binding> bound{};  ///< For the library's own use: what `bind` has set.

  /// For the whole query, from the call that starts it to its last row. Then it is cancelled with
  /// `ErrorCode::timeout`. 0 is none.
  std::chrono::milliseconds timeout{0};

  std::string trace_parent{};  ///< W3C's `traceparent`, under which the server records its spans.

  /// For the library's own use: the schema of an insert, if an earlier one has told it. Over HTTP that saves asking for
  /// the table's description. If a type has changed since, the server refuses the rows.
  std::optional<Schema> insert_schema{};

  std::string quota_key{};  ///< In place of the client's.

  /// Gives `{name:Type}` a copy of `value`: a `Value`, scalar, string, enum, optional, variant, range, tuple or map, or
  /// a date, duration or time point of std::chrono. It is converted to the declared type by `cast`, in the session's
  /// zone. It wins over `params`. A time with more digits than that type is cut. For whatever else does not fit, the
  /// query throws.
  template <typename T>
  QueryOptions& bind(const std::string& name, const T& value) & {
    bound[name] = [given = detail::to_value(value)](const Type&, const CastOptions&) { return given; };
    return *this;
  }

  template <typename T>
  QueryOptions bind(const std::string& name, const T& value) && {
    return std::move(bind(name, value));
  }
};

/// The rows of a query, as they arrive. It ends without an error only if the query succeeded and all of it came.
/// Destroying it before its end cancels the query. It can be moved into a plain `Reader`.
class Result : public Reader {
 public:
  /// It changes as rows are read, so it is for the thread that reads them.
  const QueryInfo& info() const { return *info_; }

 private:
  friend class Client;
  Result(Reader reader, std::shared_ptr<const QueryInfo> info) : Reader(std::move(reader)), info_(std::move(info)) {}

  std::shared_ptr<const QueryInfo> info_;
};

/// An INSERT in progress. Its schema has the table's types. `finish` returns only once the server has confirmed it.
/// It is never retried. After an error, or without `finish`, the server may keep some of the blocks.
class Insert : public Writer {
 public:
  /// It changes as blocks are written, so it is for the thread that writes them.
  const QueryInfo& info() const { return *info_; }

 private:
  friend class Client;
  Insert(Writer writer, std::shared_ptr<const QueryInfo> info) : Writer(std::move(writer)), info_(std::move(info)) {}

  std::shared_ptr<const QueryInfo> info_;
};

/// What to wait for, in the terms of `poll`. Waking sooner does no harm.
struct Wait {
  int descriptor = -1;  ///< -1 if there is only the time. It may be closed by the next call on its query.
  short events = 0;     ///< POLLIN, POLLOUT or both.
  std::chrono::steady_clock::time_point until{};

  /// From now to `until`, as `poll` takes it.
  int milliseconds() const;
};

/// A query that an event loop drives. For one thread at a time. Destroying it before its end cancels the query, and
/// does not wait for that.
class PendingResult {
 public:
  PendingResult(PendingResult&&) noexcept;
  PendingResult& operator=(PendingResult&&) noexcept;
  ~PendingResult();

  /// Does all that it can without blocking. True once `next` can return at once; until then, `wait` says when to call
  /// again. It throws the query's error.
  bool ready();
  Wait wait() const;

  // As those of a `Result`. They block only if it is not `ready`.

  std::optional<Block> next();
  const Schema& schema();
  std::optional<Block> totals();
  std::optional<Block> extremes();
  const QueryInfo& info() const;

 private:
  friend class Client;
  class Impl;
  explicit PendingResult(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

/// An `Insert` that an event loop drives, as it does a `PendingResult`.
class PendingInsert {
 public:
  PendingInsert(PendingInsert&&) noexcept;
  PendingInsert& operator=(PendingInsert&&) noexcept;
  ~PendingInsert();

  /// True once the schema is known and all that was written has been sent. After `end_rows`, once it is confirmed.
  bool ready();
  Wait wait() const;

  // These block only if it is not `ready`.

  const Schema& schema();
  void write(const Block& block);
  void end_rows();

  /// Ends the rows if need be, and returns once the server has confirmed them.
  void finish();

  const QueryInfo& info() const;

 private:
  friend class Client;
  class Impl;
  explicit PendingInsert(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

/// The state of a client's pool, and its counts since the client was made.
struct PoolCounters {
  std::size_t busy = 0;     ///< Queries that have their turn.
  std::size_t waiting = 0;  ///< Queries that wait for one.
  std::size_t idle = 0;     ///< Connections at rest.

  std::uint64_t opened = 0;     ///< Connections that logged in.
  std::uint64_t reused = 0;     ///< Times that one was taken from its rest.
  std::uint64_t replaced = 0;   ///< Of those, the times that it had died.
  std::uint64_t failed = 0;     ///< Times that a host could not be reached.
  std::uint64_t timed_out = 0;  ///< Queries that got no turn.
};

/// Queries to ClickHouse over TCP or HTTP, through a pool of connections that are opened when needed.
/// Thread-safe. Copies share the pool, and results and inserts may outlive them all. The child of a fork can use
/// a client, which then opens connections of its own. It can only destroy a result or insert of its parent's.
///
/// A USE or SET that the server accepts holds for every later statement of the client and its copies. What only one
/// connection could hold, such as a temporary table, is refused unless `ClientOptions::session` is set.
class Client {
 public:
  /// See `ClientOptions::from_url`. Neither connects.
  explicit Client(std::string_view url);
  explicit Client(ClientOptions options);

  /// Returns once the result's schema is known: no columns if the statement has no result, in which case it has
  /// ended. A FORMAT clause has no effect.
  Result query(std::string_view sql, QueryOptions options = {}) const;

  /// Runs a statement to its end, and drops any rows.
  QueryInfo execute(std::string_view sql, QueryOptions options = {}) const;

  /// `table` is `name` or `database.name`, in backticks or not, and never other SQL. The schema has `columns` in
  /// their order, and the server gives the others their defaults. No columns means all that can be written.
  Insert insert(std::string_view table, const std::vector<std::string>& columns = {}, QueryOptions options = {}) const;

  /// `table` is as for `insert`.
  TableInfo describe(std::string_view table, QueryOptions options = {}) const;

  /// For a statement of any kind. An INSERT that ends where its data would start, with `VALUES` or `FORMAT name`,
  /// gives an `Insert`, which takes blocks whatever the name. If it selects from `input('structure')`, that is its
  /// schema. Anything else is a `query`.
  std::variant<Result, Insert> run(std::string_view sql, QueryOptions options = {}) const;

  /// Over HTTP, these pass on the bytes of any format that the server knows, such as Avro, ORC or Protobuf. The first
  /// finishes `sink` only if the query succeeds. The second inserts all of `source`.
  QueryInfo download(std::string_view sql, std::string_view format, Sink& sink, QueryOptions options = {}) const;
  QueryInfo upload(std::string_view table, std::string_view format, Source& source, QueryOptions options = {}) const;

  /// As `query` and `insert`, but they never block: not for a turn, a name, a connection or TLS. `asio.hpp` adapts
  /// them to Asio.
  PendingResult start(std::string_view sql, QueryOptions options = {}) const;
  PendingInsert start_insert(std::string_view table, const std::vector<std::string>& columns = {},
                             QueryOptions options = {}) const;

  /// Returns once a server has answered.
  void ping(QueryOptions options = {}) const;

  PoolCounters counters() const;

  /// Connects if need be, and describes the server that answers.
  ServerInfo server(QueryOptions options = {}) const;

  /// What the client was made with, and the ports and password that were left to their defaults.
  const ClientOptions& options() const;

  /// The settings that its statements get: those of `options`, as any SET has changed them.
  Settings settings() const;

 private:
  friend struct detail::ClientInternals;
  class Impl;
  std::shared_ptr<Impl> impl_;
};

/// `block` made fit for a writer of `schema`: its columns found by name, and their values converted as by `cast`.
/// A missing or extra column, or a value that its new type cannot hold, is an `ErrorCode::type_mismatch`.
Block match_columns(const Block& block, const Schema& schema);

}  // namespace colwire
#pragma GCC visibility pop
