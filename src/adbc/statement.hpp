#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "adbc/connection.hpp"
#include "adbc/ingest.hpp"
#include "adbc/parameters.hpp"

namespace colwire::adbc {

/// SQL or the target of an ingest, whichever was set last, and the rows that are bound to it. Running it uses those up.
class Statement {
 public:
  explicit Statement(const Connection& connection);

  void set(const std::string& name, const std::string& value);
  std::string get(const std::string& name) const;

  void set_sql(std::string_view sql);
  void prepare();
  void parameter_schema(ArrowSchema* out) const;

  /// It takes `rows` over.
  void bind(ArrowArrayStream* rows);

  /// `out` may be null. Returns the number of rows that were written, or -1.
  std::int64_t execute(ArrowArrayStream* out);
  void execute_schema(ArrowSchema* out);
  void cancel();

 private:
  /// In rows that the server has read. A query writes them, and may outlive its statement.
  struct Counters {
    std::atomic<std::uint64_t> done = 0;
    std::atomic<std::uint64_t> total = 0;
  };

  /// ADBC's options last, but Python's `adbc_ingest` passes a database only if its caller gives one. So the option may
  /// be left over, and `replace` would then drop the wrong table.
  enum class Database { just_set, used, of_earlier_target };

  const Placeholders& places() const;
  bool is_on(const std::string& name) const { return options_.find(name) == ADBC_OPTION_VALUE_ENABLED; }
  Choices choices_for(const Operation& operation) const;
  Target target() const;
  std::optional<std::uint64_t> write_bound_rows(const InsertOptions& options);
  std::optional<Parameters> take_parameters();

  Client client_;
  Options options_;
  std::optional<Placeholders> places_;
  bool ingests_ = false;
  Database database_is_ = Database::just_set;
  arrow::Owned<ArrowArrayStream> bound_;
  std::optional<Parameters> read_;  // From `bound_`, by `execute_schema`.
  Latest latest_;
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
};

}  // namespace colwire::adbc
