// A service that batches events and inserts them. Each line of standard input is `SERVICE<tab>JSON`.
//
//     ingest clickhouse://localhost events < lines
//
// The table needs the columns `time DateTime64(3)`, `service` of any string type, and `payload JSON`.

#include <colwire/client.hpp>
#include <colwire/colwire.hpp>

#include <chrono>
#include <condition_variable>
#include <future>
#include <iostream>
#include <mutex>
#include <string>

namespace cw = colwire;
using namespace std::chrono_literals;

namespace {

/// Gathers events from any number of threads.
class Batcher {
 public:
  /// Waits while a batch is full. A bad event throws, and leaves no trace.
  void add(std::string_view service, std::string_view json) {
    const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !is_ready() || closed_; });
    try {
      times_.append(now.time_since_epoch().count());
      services_.append(service);
      payloads_.append_text(json);
    } catch (const cw::Error&) {
      builder_.drop_partial_row();
      throw;
    }
    if (is_ready()) changed_.notify_all();
  }

  /// The next batch, once it is full or a second old. Nothing after the last.
  std::optional<cw::Block> next() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, 1s, [this] { return is_ready() || closed_; });
    if (closed_ && builder_.rows() == 0) return std::nullopt;
    changed_.notify_all();
    return builder_.finish();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  bool is_closed() {
    const std::lock_guard lock(mutex_);
    return closed_;
  }

 private:
  bool is_ready() const { return builder_.rows() >= 10'000; }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool closed_ = false;
  cw::BlockBuilder builder_{cw::Schema::parse("time DateTime64(3), service LowCardinality(String), payload JSON")};
  cw::Appender<std::int64_t> times_ = builder_.column<std::int64_t>("time");
  cw::Appender<std::string_view> services_ = builder_.column<std::string_view>("service");
  cw::ColumnBuilder payloads_ = builder_.column("payload");
};

void send_batches(Batcher& batcher, const cw::Client& client, const std::string& table) try {
  while (const std::optional<cw::Block> batch = batcher.next()) {
    if (batch->rows() == 0) continue;
    cw::Insert insert = client.insert(table, {"time", "service", "payload"});
    insert.write(cw::match_columns(*batch, insert.schema()));  // The table's types may differ from ours.
    insert.finish();
    std::cout << "inserted " << batch->rows() << '\n';
  }
} catch (...) {
  batcher.close();
  throw;
}

void read_lines(Batcher& batcher) {
  std::string line;
  for (std::size_t number = 1; !batcher.is_closed() && std::getline(std::cin, line); ++number) {
    const std::size_t tab = line.find('\t');
    try {
      if (tab == std::string::npos) throw cw::Error(cw::ErrorCode::corrupt, "expected a tab after the service");
      batcher.add(std::string_view(line).substr(0, tab), std::string_view(line).substr(tab + 1));
    } catch (const cw::Error& error) {
      std::cerr << "skipped " << error.within({.line = number}).what() << '\n';
    }
  }
  batcher.close();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: ingest URL TABLE");
  Batcher batcher;
  auto sending = std::async(std::launch::async, send_batches, std::ref(batcher), cw::Client(argv[1]), argv[2]);
  read_lines(batcher);
  sending.get();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
