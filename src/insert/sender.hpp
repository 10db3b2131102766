#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "insert/batch.hpp"
#include "insert/deduplication.hpp"

namespace colwire::inserting {

/// Stores the batches of one load, each once, however often it has to be sent. One thread at a time.
class Sender {
 public:
  /// `table` is quoted.
  Sender(Questions questions, std::string table, unsigned retries, bool accept_duplicates);

  /// Returns once the server has confirmed `batch`, which follows those before it. An error's `delivery` is the
  /// batch's, over all tries.
  Progress send(const std::string& statement, QueryOptions query, const Batch& batch);

  /// From any thread.
  std::uint64_t retries_made() const { return retries_made_; }

 private:
  /// What the tries of one batch have come to.
  struct Tries {
    Client route;
    std::optional<ServerInfo> last{};    ///< The server that the last one reached.
    bool has_written = false;            ///< The last one got as far as its rows.
    std::optional<ServerInfo> holder{};  ///< A server that may have the batch.
  };

  QueryOptions with_token(QueryOptions query, const Batch& batch) const;
  Progress try_once(const std::string& statement, QueryOptions query, const Block& rows, Tries& tries);
  void check_resending(const Tries& tries) const;
  void choose_route(const Error& error, Tries& tries) const;
  Client only_to(const Endpoint& endpoint) const;

  Questions questions_;
  std::string table_;
  unsigned retries_;
  bool accepts_duplicates_;
  std::string own_token_;
  std::optional<Deduplication> deduplication_;
  std::uint64_t rows_ = 0;
  std::uint64_t statements_ = 0;
  std::atomic<std::uint64_t> retries_made_ = 0;
};

/// For a load whose batches would differ in a second run, where a token that was used again would drop other rows.
void refuse_own_token(const Client& client, const QueryOptions& query);

}  // namespace colwire::inserting
