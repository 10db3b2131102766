#include <colwire/insert.hpp>
#include <colwire/sql.hpp>

#include <array>
#include <utility>

#include "base/fail.hpp"
#include "insert/plan.hpp"

namespace colwire {

std::uint64_t insert(const Client& client, std::string_view table, Reader rows, const InsertOptions& options) {
  return inserting::Plan::for_table(client, table, options).send(std::move(rows));
}

std::uint64_t insert(const Client& client, std::string_view table, const std::filesystem::path& file,
                     const formats::InputOptions& input, const InsertOptions& options) {
  return insert(client, table, locations::find_files(std::array{file.string()}), input, options);
}

std::uint64_t insert(const Client& client, std::string_view table, std::span<const locations::InputFile> files,
                     const formats::InputOptions& input, const InsertOptions& options) {
  return inserting::Plan::for_table(client, table, options).send(files, input);
}

std::uint64_t copy_rows(const Client& source, std::string_view select, const Client& target, std::string_view table,
                        const InsertOptions& options) {
  if (!sql::StatementInfo::of(select).read_only())
    fail(ErrorCode::invalid_argument, "expected a SELECT, found {}", excerpt(select));
  inserting::refuse_own_token(target, options.query);
  inserting::Plan plan = inserting::Plan::for_table(target, table, options);
  plan.confirm_each_batch();
  return plan.send(source.query(select));
}

}  // namespace colwire
