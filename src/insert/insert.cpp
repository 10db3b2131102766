#include <colwire/insert.hpp>

#include <utility>

#include "insert/plan.hpp"

namespace colwire {

std::uint64_t insert(const Client& client, std::string_view table, Reader rows, const InsertOptions& options) {
  return inserting::Plan::for_table(client, table, options).send(std::move(rows));
}

std::uint64_t insert(const Client& client, std::string_view table, const std::filesystem::path& file,
                     const formats::InputOptions& input, const InsertOptions& options) {
  const auto open = [&file](formats::InputOptions reading) { return formats::open(file, std::move(reading)); };
  return inserting::Plan::for_table(client, table, options).send(open, input, file);
}

}  // namespace colwire
