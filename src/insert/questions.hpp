#pragma once

#include <colwire/client.hpp>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace colwire::inserting {

/// The waits between the tries of one thing, which double from a tenth of a second to ten seconds.
class Backoff {
 public:
  /// `query` can cancel a wait, and must outlive this.
  Backoff(unsigned retries, const QueryOptions& query) : left_(retries), query_(&query) {}

  bool allows_retry(const Error& error) const { return left_ > 0 && error.transient(); }
  void wait();

 private:
  unsigned left_;
  const QueryOptions* query_;
  std::chrono::milliseconds next_{100};
};

/// The questions around an INSERT. They have no id of their own and no progress to report, and are safe to repeat.
class Questions {
 public:
  /// `insert` has the options of the INSERT.
  Questions(Client client, const QueryOptions& insert, unsigned retries);

  const Client& client() const { return client_; }
  const QueryOptions& options() const { return options_; }

  /// The values of a small result whose columns are strings.
  using Rows = std::vector<std::vector<std::string>>;
  Rows ask(std::string_view sql) const;

  template <typename Question>
  auto retrying(Question question) const {
    for (Backoff backoff(retries_, options_);; backoff.wait()) {
      try {
        return question();
      } catch (const Error& error) {
        if (!backoff.allows_retry(error)) throw;
      }
    }
  }

  /// The schema and the zone of an INSERT of these columns, from one with no rows.
  TableInfo try_insert(std::string_view table, const std::vector<std::string>& columns) const;

 private:
  Client client_;
  QueryOptions options_;
  unsigned retries_;
};

/// Reads the result of an EXISTS statement to its end.
bool says_it_exists(Result& answer);

/// The query's settings, on top of the client's.
Settings all_settings(const Client& client, const QueryOptions& query);

}  // namespace colwire::inserting
