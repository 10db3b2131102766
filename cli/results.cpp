#include "results.hpp"

#include <colwire/options.hpp>

#include <fmt/core.h>

#include <future>
#include <utility>

#include "messages.hpp"
#include "server_commands.hpp"

namespace colwire::cli {
namespace {

/// Another thread receives the next block while this one writes a large one.
void copy_blocks(Result& result, Writer& writer, unsigned threads, bool to_screen, SharedLine& shared) {
  std::optional<Block> next = result.next();
  constexpr std::size_t rows_worth_a_thread = 16384;
  while (const std::optional<Block> block = std::exchange(next, std::nullopt)) {
    const bool is_shared = threads != 1 && block->rows() >= rows_worth_a_thread;
    const std::launch when = is_shared ? std::launch::async : std::launch::deferred;
    std::future<std::optional<Block>> receiving = std::async(when, &Result::next, &result);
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
    next = receiving.get();
  }
}

[[noreturn]] void refuse_to_join(std::string_view reason) {
  throw Error(
      ErrorCode::type_mismatch,
      fmt::format(
          "this result cannot join the one before it in one output: {}; print them as text on standard output, or run "
          "them one at a time",
          reason));
}

Settings only_of_formats(Settings settings) {
  std::erase_if(settings, [](const auto& setting) { return setting.first.find("format") == std::string::npos; });
  return settings;
}

}  // namespace

void Results::write(Result& result, const Settings& settings, bool is_last, SharedLine& line) {
  const bool has_rows = !result.schema().empty();
  const bool is_unwanted = has_rows && format_of(result).family == formats::Family::null;
  const bool file_is_due = is_last && to_ != "-" && !writer_;  // It is made even if no statement has a result.
  line.wipe();
  if (file_is_due || (has_rows && !is_unwanted)) {
    const bool is_joined = writer_.has_value();
    is_joined ? check_fits(result, settings) : open(result, settings);
    copy_blocks(result, *writer_, output_.options.threads, to_ == "-", line);
    line.wipe();
    const std::optional<Block> totals = result.totals();
    const std::optional<Block> extremes = result.extremes();
    has_summary_ = totals || extremes;
    if (is_joined && has_summary_) refuse_to_join("it has totals or extremes");
    if (totals) writer_->write_totals(*totals);
    if (extremes) writer_->write_extremes(*extremes);
    info_ = result.info();
    if (is_joined) info_.rows_before_limit = info_.rows_before_aggregation = std::nullopt;
  }
  while (is_unwanted && result.next()) {
  }
  if (writer_ && (is_last || (to_ == "-" && !format_.is_binary()))) std::exchange(writer_, std::nullopt)->finish();
}

std::string Results::server_format_for(const sql::StatementInfo& statement) const {
  if (!statement.read_only() || output_.options.format) return {};
  if (!output_.server_format.empty()) return output_.server_format;
  if (!statement.format.empty()) return formats::Format::find(statement.format) ? "" : statement.format;
  return std::string(formats::server_format_for(locations::name_of(to_)).value_or(""));
}

void Results::pass_through(const Client& client, std::string_view sql, const std::string& format, QueryOptions options,
                           bool is_last, SharedLine& line) {
  require_http_for(format, client);
  if (!is_last || writer_) {
    refuse_usage(fmt::format("a result in the format {} must be the only one, and that of the last statement", format));
  }
  if (output_.has_native_options() || output_.options.native.compression) {
    refuse_usage(fmt::format("the server writes {}, so only its own settings apply", format));
  }
  client.download(sql, format, *locations::sink_to(to_, output_.options.threads), std::move(options));
  line.wipe();
}

formats::Format Results::format_of(const Result& result) const {
  const std::string& clause = output_.server_format.empty() ? result.info().format : output_.server_format;
  return output_.options.format || clause.empty() ? output_format(to_, output_) : formats::Format::parse(clause);
}

void Results::open(Result& result, const Settings& settings) {
  format_ = format_of(result);
  format_settings_ = only_of_formats(settings);
  info_ = result.info();
  OutputArguments output = output_;
  output.options.format = format_;
  for (const formats::IgnoredSetting& setting : formats::apply_settings(settings, format_, output.options)) {
    complain(message_of(setting.warning()));
  }
  output.options.timezone = info_.timezone;
  output.options.statistics = [this] { return info_.statistics(); };
  writer_ = create_output(to_, result.schema(), output);
}

void Results::check_fits(Result& result, const Settings& settings) const {
  if (result.schema() != writer_->schema()) {
    refuse_to_join(
        fmt::format("expected the columns {}, found {}", writer_->schema().to_string(), result.schema().to_string()));
  }
  if (const formats::Format format = format_of(result); format != format_) {
    refuse_to_join(fmt::format("expected the format {}, found {}", format_.name(), format.name()));
  }
  if (only_of_formats(settings) != format_settings_ || result.info().timezone != info_.timezone) {
    refuse_to_join("it has other format settings, or another time zone");
  }
  if (has_summary_) refuse_to_join("that has totals or extremes");
}

}  // namespace colwire::cli
