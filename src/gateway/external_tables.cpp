#include "gateway/external_tables.hpp"

#include <utility>

#include "base/fail.hpp"
#include "gateway/failure.hpp"
#include "gateway/format_settings.hpp"
#include "insert/questions.hpp"
#include "types/type_name.hpp"

namespace colwire::gateway {
namespace {

Schema structure_of(const ExternalFile& file, const Limits& limits) {
  if (!file.structure.empty()) return Schema::parse(file.structure, limits);
  const Type row = Type::parse("Tuple(" + file.types + ")", limits);
  std::vector<Field> fields;
  for (const Type& type : row.children()) fields.push_back({fmt::format("_{}", fields.size() + 1), type});
  return Schema(std::move(fields));
}

/// A few bytes of text can stand for a great many in a column, so the size of the form is no bound.
class TableBytes final : public Sink {
 public:
  explicit TableBytes(std::uint64_t most) : most_(most) {}

  void write(std::string_view bytes) override {
    count_ += bytes.size();
    if (count_ > most_) refuse(cause::too_large, "the external tables exceed --max-block-bytes = {}", most_);
  }

 private:
  std::uint64_t most_;
  std::uint64_t count_ = 0;
};

/// Over TCP, a server would add the file's rows to that table for good.
void refuse_temporary_table(const Client& client, const std::string& name, const QueryOptions& options) {
  Result exists = client.query("EXISTS TEMPORARY TABLE " + quote_text(name, '`'), options);
  if (inserting::says_it_exists(exists)) {
    refuse(cause::table_exists, "the session already has a temporary table {}", excerpt(name));
  }
}

}  // namespace

void read_external_tables(const Client& client, QueryRequest& request, const Limits& limits) {
  if (request.files.empty()) return;
  // Text is read in the session's zone, which a profile may have set. And only a user who can log in gets any parsed.
  const QueryOptions probe{
      .settings = request.options.settings, .login = request.options.login, .quota_key = request.options.quota_key};
  const std::string timezone = client.execute("SELECT 1", probe).timezone;

  TableBytes size(limits.max_block_bytes);
  for (const ExternalFile& file : std::exchange(request.files, {})) {
    if (client.options().session) refuse_temporary_table(client, file.table, probe);
    try {
      formats::InputOptions input = input_options(request.outer_settings, file.format);
      const Schema schema = structure_of(file, limits);
      input.structure = schema;
      input.timezone = timezone;
      input.limits = limits;
      std::vector<Block>& blocks = request.options.external_tables[file.table];
      if (blocks.empty()) blocks.push_back(Block::empty(schema));
      Reader reader = formats::open(memory_source(file.content), std::move(input));
      while (const std::optional<Block> block = reader.next()) {
        blocks.push_back(match_columns(*block, schema));
        Encoder().encode(blocks.back(), size);
      }
    } catch (const Error& error) {
      throw error.within({.source = "the external table " + excerpt(file.table)});
    }
  }
}

}  // namespace colwire::gateway
