#include "insert/questions.hpp"

#include <algorithm>
#include <random>
#include <thread>
#include <utility>

#include "client/watch.hpp"

namespace colwire::inserting {

void Backoff::wait() {
  --left_;
  // Clients that failed together should not return together.
  std::random_device random;
  const auto end = client::Clock::now() + next_ * std::uniform_int_distribution(75, 125)(random) / 100;
  next_ = std::min<std::chrono::milliseconds>(next_ * 2, std::chrono::seconds(10));
  for (client::Watch watch({.on_wait = query_->on_wait, .stop = query_->stop}); client::Clock::now() < end;) {
    watch.check();
    std::this_thread::sleep_until(std::min(end, client::Clock::now() + client::Watch::slice));
  }
}

Settings all_settings(const Client& client, const QueryOptions& query) {
  Settings settings = query.settings;
  settings.merge(client.settings());
  return settings;
}

bool says_it_exists(Result& answer) {
  bool exists = false;
  while (const std::optional<Block> block = answer.next()) exists = block->column(0).at(0).get<bool>();
  return exists;
}

Questions::Questions(Client client, const QueryOptions& insert, unsigned retries)
    : client_(std::move(client)),
      options_{.settings = insert.settings,
               .login = insert.login,
               .on_start = insert.on_start,
               .on_wait = insert.on_wait,
               .stop = insert.stop,
               .timeout = insert.timeout,
               .trace_parent = insert.trace_parent,
               .quota_key = insert.quota_key},
      retries_(retries) {
  for (const auto& [name, value] : all_settings(client_, insert)) {
    // These would add rows to an answer, or leave some out.
    if (name.starts_with("describe_") || name == "limit" || name == "offset") options_.settings[name] = "0";
  }
}

Questions::Rows Questions::ask(std::string_view sql) const {
  return retrying([&] {
    Rows rows;
    Result result = client_.query(sql, options_);
    while (const std::optional<Block> block = result.next()) {
      for (std::size_t row = 0; row < block->rows(); ++row) {
        std::vector<std::string>& values = rows.emplace_back();
        for (const Column& column : block->columns()) values.emplace_back(column.as<std::string_view>()[row]);
      }
    }
    return rows;
  });
}

TableInfo Questions::try_insert(std::string_view table, const std::vector<std::string>& columns) const {
  return retrying([&] {
    Insert trial = client_.insert(table, columns, options_);
    trial.finish();
    return TableInfo{.schema = trial.schema(), .timezone = trial.info().timezone};
  });
}

}  // namespace colwire::inserting
