#include <colwire/insert.hpp>

#include <array>
#include <utility>

#include "insert/plan.hpp"

namespace colwire {

std::uint64_t insert(const Client& client, std::string_view table, Reader rows, const InsertOptions& options) {
  return inserting::Plan::for_table(client, table, options).send(std::move(rows));
}

std::uint64_t insert(const Client& client, std::string_view table, const std::filesystem::path& file,
                     const formats::InputOptions& input, const InsertOptions& options) {
  const std::vector<locations::InputFile> files = locations::find_files(std::array{file.string()});
  return inserting::Plan::for_table(client, table, options).send(files, input, locations::open_file_as_blocks);
}

}  // namespace colwire
