#pragma once

#include <colwire/insert.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "insert/feed.hpp"
#include "insert/sender.hpp"
#include "insert/statements.hpp"

namespace colwire::inserting {

/// From a table's description and an input's columns: what is sent, what is cast, and what is left to the server.
/// Call one `send`, once.
class Plan {
 public:
  /// `client` must outlive the plan.
  static Plan for_table(const Client& client, std::string_view table, InsertOptions options);

  /// For an INSERT that ends where its data would start.
  static Plan for_statement(const Client& client, const std::string& sql, InsertOptions options);

  /// The columns that input without names has. None if the table is still to be created.
  const Schema& columns() const { return listed_ ? *listed_ : info_.schema; }

  /// Sends the rows in batches, as it does with `retries`.
  void confirm_each_batch();

  /// Each returns the number of rows, once the server has confirmed them.
  std::uint64_t send(Feed& feed);
  std::uint64_t send(Reader reader);
  std::uint64_t send(std::span<const locations::InputFile> files, const formats::InputOptions& input);

  /// The server's counters, of the statements that have ended.
  const Progress& progress() const { return progress_; }

 private:
  /// A column of one batch, in the table's type.
  struct Prepared {
    Field field;
    Column values;
    std::vector<std::uint8_t> wants_default;  ///< Empty if no row does.
  };
  using Columns = std::vector<Prepared>;

  Plan(const Client& client, std::string table, InsertOptions options);

  /// For each column of the block that was last read, the rows that have no value.
  using Missing = std::map<std::string, std::vector<std::uint8_t>>;

  formats::InputOptions options_to_read(formats::InputOptions input, const std::filesystem::path& file,
                                        Missing& missing);
  void take(Feed& feed);
  void take_file(const locations::InputFile& file, const Schema& partitions, formats::InputOptions input);
  void report();
  std::uint64_t conclude(const std::function<void()>& take_all);
  void describe();
  Schema writable() const;
  void create(Feed& feed);
  void learn(const std::vector<std::string>& names);
  void place(std::vector<std::string> names);
  Prepared prepare(Given given, const Field& field) const;
  Columns prepare_batch(Feed& feed) const;
  void write(Columns batch, std::size_t rows);
  bool carries(const Columns& batch) const;
  void start(const Columns& batch);
  void run_statement();
  Settings server_settings() const;
  std::string adapt_settings(const Settings& in_force, Settings& settings) const;
  void send_batch();
  void finish_statement();

  const Client* client_;
  std::string table_;
  std::string settings_clause_;
  InsertOptions options_;
  Questions questions_;
  TableInfo info_;
  std::string zone_asked_for_;  // In place of the table's.
  bool is_missing_ = false;
  std::optional<Error> refusal_to_describe_;
  std::optional<Schema> listed_;  // The only columns, if the caller's statement has named them.

  std::vector<std::string> names_;             // The input's.
  std::vector<std::optional<Field>> targets_;  // For each of those, its column of the table.

  // The rows stream through `insert_`, or else gather in `batch_` for `sender_`.
  std::optional<Insert> insert_;
  std::unique_ptr<Sender> sender_;
  Batch batch_;
  std::optional<std::pair<std::string, QueryOptions>> statement_;  // For the batches.

  std::vector<Sent> sent_;
  std::uint64_t rows_ = 0;
  std::uint64_t rows_of_input_ = 0;  // Of the current one, which errors count in.
  std::uint64_t sent_rows_ = 0;
  std::uint64_t confirmed_rows_ = 0;
  std::pair<std::uint64_t, std::uint64_t> reported_{};  // Those two, as `on_rows` was last told them.
  Progress progress_;
};

}  // namespace colwire::inserting
