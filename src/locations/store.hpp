#pragma once

#include <colwire/stream.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/arrow_files/library.hpp"

// A scheme is one row of the table in store.cpp, which names the function that makes its store.

namespace colwire::locations {

using formats::Entry;

/// A location in its parts. A local one has only a path.
struct Address {
  explicit Address(const std::string& location);

  /// What messages call `other_path` in the same place. It has neither a password nor the query, which may be secret.
  std::string name_of(const std::string& other_path) const;
  std::string name() const { return name_of(path); }

  bool is_local() const { return scheme.empty(); }

  std::string scheme;     ///< In lower case.
  std::string authority;  ///< The host or bucket, with any login.
  std::string path;
  std::string query;  ///< With its `?`.
};

/// A file system, a bucket or a web server. Its sources and sinks go by the extension `.gz` and its kin.
class Store {
 public:
  virtual ~Store() = default;

  /// Nothing if there is no such file or folder.
  virtual std::optional<Entry> find(const std::string& path) = 0;
  virtual std::vector<Entry> list(const std::string& folder) = 0;

  /// `maps` allows what `mapped_file_source` does.
  virtual std::unique_ptr<Source> open(const std::string& path, bool maps) = 0;

  /// The file appears only when the sink is finished.
  virtual std::unique_ptr<Sink> create(const std::string& path, unsigned threads) = 0;
};

using StoreMaker = std::shared_ptr<Store>(const Address& address);
StoreMaker local_store, http_store, object_store;

std::shared_ptr<Store> store_at(const Address& address);

}  // namespace colwire::locations
