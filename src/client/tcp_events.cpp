#include "client/tcp_events.hpp"

#include <algorithm>
#include <utility>

#include "protocol/tcp/event_blocks.hpp"

namespace colwire::client {
namespace {

void add(Progress& total, const Progress& increment) {
  for (const auto counter :
       {&Progress::read_rows, &Progress::read_bytes, &Progress::written_rows, &Progress::written_bytes,
        &Progress::total_rows_to_read, &Progress::total_bytes_to_read, &Progress::elapsed_ns}) {
    total.*counter += increment.*counter;
  }
}

std::optional<Block> deliver_block(tcp::BlockPacket packet, Job& job, const std::string& server_zone) {
  using Kind = tcp::BlockPacket::Kind;
  if (packet.block.schema().empty()) return std::nullopt;
  switch (packet.kind) {
    case Kind::data: return std::move(packet.block);
    case Kind::totals: job.totals = std::move(packet.block); break;
    case Kind::extremes: job.extremes = std::move(packet.block); break;
    case Kind::log:
      if (!job.options.on_log) break;
      for (const LogEntry& entry : tcp::to_log_entries(packet.block, server_zone)) job.options.on_log(entry);
      break;
    case Kind::profile_events:
      Progress& progress = job.info->progress;
      progress.memory_usage = std::max(progress.memory_usage, tcp::peak_memory(packet.block));
      if (!job.options.on_profile_events) break;
      job.options.on_profile_events(tcp::to_profile_events(packet.block, server_zone));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Block> deliver(tcp::ServerPacket packet, Job& job, const std::string& server_zone) {
  QueryInfo& info = *job.info;
  if (auto* rows = std::get_if<tcp::BlockPacket>(&packet)) return deliver_block(std::move(*rows), job, server_zone);
  if (const auto* exception = std::get_if<ServerException>(&packet)) throw exception->to_error();
  if (const auto* increment = std::get_if<tcp::ProgressIncrement>(&packet)) {
    add(info.progress, increment->added);
    job.report(info.progress);
  } else if (const auto* profile = std::get_if<tcp::ProfileInfo>(&packet)) {
    info.progress.result_rows = profile->rows;
    info.progress.result_bytes = profile->bytes;
    info.rows_before_limit = profile->rows_before_limit;
    info.rows_before_aggregation = profile->rows_before_aggregation;
  } else if (const auto* update = std::get_if<tcp::TimezoneUpdate>(&packet)) {
    if (!update->timezone.empty()) info.timezone = update->timezone;
  }
  return std::nullopt;
}

}  // namespace colwire::client
