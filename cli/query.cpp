// `query`.

#include <colwire/options.hpp>

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

#include "base/workers.hpp"
#include "client/statement.hpp"
#include "client/statistics.hpp"
#include "server_commands.hpp"

namespace colwire::cli {
namespace {

std::atomic<int> interrupted = 0;

/// Puts off the first Ctrl-C until this is destroyed, so that the query can be stopped on the server.
class DeferredInterrupt {
 public:
  DeferredInterrupt() {
    struct sigaction action {};
    sigaction(SIGINT, nullptr, &action);
    if (action.sa_handler == SIG_IGN) return;
    action.sa_handler = [](int /*signal*/) { interrupted = 1; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
  }
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt() {
    if (interrupted != 0) std::raise(SIGINT);
  }

  static void check() {
    if (interrupted != 0) throw Error(ErrorCode::cancelled, "interrupted");
  }
};

void draw(ProgressLine& line, const Progress& progress) {
  const auto rows = static_cast<double>(progress.read_rows);
  const auto bytes = static_cast<double>(progress.read_bytes);
  const auto total = static_cast<double>(progress.total_rows_to_read);
  const double seconds = line.elapsed_seconds();
  line.draw(total > 0 ? std::optional(rows / total) : std::nullopt,
            rows == 0 ? fmt::format("{:.1f} s", seconds)
                      : fmt::format("{:.1f} s, {} rows, {}, {}/s", seconds, progress.read_rows, byte_size(bytes),
                                    byte_size(bytes / seconds)));
}

std::string read_statement(const std::string& argument) {
  if (argument != "-") return argument;
  std::string sql;
  const std::unique_ptr<Source> source = file_source("-");
  for (std::string_view bytes; !(bytes = source->read()).empty();) sql += bytes;
  return sql;
}

std::vector<Block> read_table(const std::string& path) {
  Reader reader = formats::open(path);
  std::vector<Block> blocks{Block::empty(reader.schema())};
  while (std::optional<Block> block = reader.next()) blocks.push_back(std::move(*block));
  return blocks;
}

/// The progress line, for the thread that receives and the one that writes.
struct SharedLine {
  void wipe() {
    const std::scoped_lock lock(mutex);
    line.wipe();
  }

  std::mutex mutex;
  ProgressLine line{true};
  std::atomic<bool> has_write_failed = false;
};

/// Another thread receives each block while this one writes the one before.
void copy_blocks(Result& result, Writer& writer, unsigned threads, bool to_screen, SharedLine& shared) {
  std::optional<Block> next = result.next();
  Workers workers(thread_count(threads));
  while (const std::optional<Block> block = std::exchange(next, std::nullopt)) {
    workers.submit([&] { next = result.next(); });
    try {
      std::unique_lock lock(shared.mutex, std::defer_lock);
      if (to_screen) {
        lock.lock();
        shared.line.wipe();
      }
      writer.write(*block);
    } catch (...) {
      shared.has_write_failed = true;  // The next block may be long in coming.
      throw;
    }
    workers.wait_for_oldest();
  }
}

void write_result(Result& result, const QueryArguments& arguments, const Settings& settings, SharedLine& line) {
  const QueryInfo& info = result.info();
  OutputArguments output = arguments.output;
  if (!output.options.format && !info.format.empty()) output.options.format = formats::Format::parse(info.format);
  const formats::Format format = output_format(arguments.to, output);
  output.options.format = format;
  line.wipe();
  for (const formats::IgnoredSetting& setting : formats::apply_settings(settings, format, output.options)) {
    complain(message_of(setting.warning()));
  }
  output.options.timezone = info.timezone;
  output.options.statistics = [&info] { return client::statistics_of(info); };
  Writer writer = create_output(arguments.to, result.schema(), output);
  copy_blocks(result, writer, output.options.threads, arguments.to == "-", line);
  line.wipe();
  if (const std::optional<Block> totals = result.totals()) writer.write_totals(*totals);
  if (const std::optional<Block> extremes = result.extremes()) writer.write_extremes(*extremes);
  writer.finish();
}

/// As on a server, the statement's come before the flags', and those before the URL's.
Settings settings_of(const QueryArguments& arguments, const std::string& sql) {
  Settings settings = client::Statement(sql).settings;
  settings.insert(arguments.options.settings.begin(), arguments.options.settings.end());
  settings.merge(ClientOptions::from_url(arguments.url).settings);
  return settings;
}

}  // namespace

ExitStatus query(const QueryArguments& arguments) {
  const Client client = connect(arguments.url, arguments.limits);
  const std::string sql = read_statement(arguments.sql);
  QueryOptions options = arguments.options;
  for (const auto& [name, path] : arguments.external_files) options.external_tables[name] = read_table(path);

  const DeferredInterrupt interrupt;
  SharedLine line;
  Progress latest;
  options.on_progress = [&latest](const Progress& progress) { latest = progress; };
  options.on_log = [&line](const LogEntry& entry) {
    const std::scoped_lock lock(line.mutex);
    line.line.wipe();
    show_log(entry);
  };
  options.on_wait = [&] {
    DeferredInterrupt::check();
    if (line.has_write_failed) throw Error(ErrorCode::cancelled, "the output has failed");
    const std::unique_lock lock(line.mutex, std::try_to_lock);
    if (lock && line.line.is_due()) draw(line.line, latest);
  };
  Result result = client.query(sql, std::move(options));
  if (!result.schema().empty() || arguments.to != "-") {
    write_result(result, arguments, settings_of(arguments, sql), line);
  }
  return success;
}

}  // namespace colwire::cli
