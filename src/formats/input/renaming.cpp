#include "formats/input/renaming.hpp"

#include <algorithm>

#include "base/ascii.hpp"
#include "base/fail.hpp"

namespace colwire::formats {
namespace {

class RenamedBlocks final : public BlockSource {
 public:
  RenamedBlocks(Reader reader, std::string source, InputOptions options)
      : reader_(std::move(reader)), source_(std::move(source)), options_(std::move(options)) {
    // A column that is not asked for is not in the blocks, which is no sign of a wrong name.
    if (!options_.columns.empty()) options_.on_warning = nullptr;
  }

  std::optional<Block> next() override {
    std::optional<Block> block = reader_.next_including_empty();
    if (!block || block->schema().empty()) return block;
    if (schema_.empty()) rename(block->schema());
    std::vector<Column> columns;
    for (std::size_t i = 0; i < schema_.size(); ++i) columns.push_back(block->column(i));
    return Block(schema_, std::move(columns));
  }

  std::string name() const override { return source_; }

 private:
  void rename(const Schema& old) {
    std::vector<std::string> names;
    for (const Field& field : old) names.push_back(field.name);
    names = options_.columns.empty() ? renamed(std::move(names), options_) : options_.columns;
    std::vector<Field> fields;
    for (std::size_t i = 0; i < old.size(); ++i) fields.push_back({names[i], old[i].type});
    schema_ = Schema(std::move(fields));
  }

  Reader reader_;
  std::string source_;
  InputOptions options_;
  Schema schema_;
};

}  // namespace

std::vector<std::string> renamed(std::vector<std::string> names, const InputOptions& options) {
  std::vector<std::string> result = names;
  for (const auto& [old_name, new_name] : options.rename) {
    bool found = false;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] != old_name && trimmed(names[i]) != old_name) continue;
      result[i] = new_name;
      found = true;
    }
    if (found || !options.on_warning) continue;
    options.on_warning(
        {ErrorCode::invalid_argument, fmt::format("the input has no column {} to rename", excerpt(old_name))});
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (result[i] != names[i] && std::ranges::count(result, result[i]) > 1) {
      fail(ErrorCode::invalid_argument, "renaming {} would give two columns the name {}", excerpt(names[i]),
           excerpt(result[i]));
    }
  }
  return result;
}

std::vector<std::string> columns_by_old_names(const InputOptions& options) {
  std::vector<std::string> names = options.columns;
  for (std::string& name : names) {
    const auto entry = std::ranges::find_if(options.rename, [&](const auto& pair) { return pair.second == name; });
    if (entry != options.rename.end()) {
      name = entry->first;
    } else if (options.rename.contains(name)) {
      fail(ErrorCode::invalid_argument, "the column {} is renamed; ask for it as {}", excerpt(name),
           excerpt(options.rename.at(name)));
    }
  }
  return names;
}

Reader renamed(Reader reader, std::string source, InputOptions options) {
  if (options.rename.empty() || options.format->family != Family::native) return reader;
  return Reader(std::make_unique<RenamedBlocks>(std::move(reader), std::move(source), std::move(options)));
}

}  // namespace colwire::formats
