// Many files as one table.

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "cast/cast.hpp"
#include "cast/rules.hpp"
#include "locations/files.hpp"
#include "locations/partitions.hpp"
#include "types/make_type.hpp"

namespace colwire::locations {
namespace {

/// Whether each value of `from` is either the very same value in `to`, or one that the cast refuses.
bool keeps_its_values(const Type& whole_from, const Type& whole_to) {
  using namespace casting::sort;
  const Type& from = types::unwrapped(whole_from);
  const Type& to = types::unwrapped(whole_to);
  if (from == to || from.kind() == TypeKind::nothing) return true;
  if (casting::is_in(from, integer) && from.kind() != TypeKind::boolean) {
    return casting::is_in(to, integer | decimal | real) && to.kind() != TypeKind::boolean;
  }
  if (casting::sort_of(from) != casting::sort_of(to)) return false;
  if (!casting::is_in(from, list | map | tuple)) return casting::is_in(from, decimal | day | instant | enumeration);
  return std::ranges::equal(from.child_names(), to.child_names()) &&
         std::ranges::equal(from.children(), to.children(), keeps_its_values);
}

class JoinedFiles final : public BlockSource {
 public:
  JoinedFiles(std::vector<InputFile> files, formats::InputOptions options)
      : files_(std::move(files)),
        partitions_(partition_columns(files_, PartitionsAre::typed)),
        options_(std::move(options)) {}

  std::optional<Block> next() override try {
    while (true) {
      if (std::optional<Block> block = reader_ ? reader_->next_including_empty() : std::nullopt) return fitted(*block);
      reader_.reset();
      if (opened_ == files_.size()) {
        if (schema_.empty() || std::exchange(has_types_, true)) return std::nullopt;
        return Block::empty(schema_);
      }
      const InputFile& file = files_[opened_++];
      reader_ = open_with_partitions(file, partitions_, options_);
      const std::optional<Block> first = reader_->next_including_empty();
      if (!first) continue;
      // Text with no rows has nothing to infer types from. Its names still count: they may be a row that lacks a
      // header.
      const bool has_types = first->rows() != 0 || !infers_types(file);
      match(reader_->schema(), has_types);
      if (has_types) return fitted(*first);
    }
  } catch (const Error& error) {
    throw error.within({.source = name()});
  }

  std::string name() const override { return files_[std::max<std::size_t>(opened_, 1) - 1].name; }

 private:
  bool infers_types(const InputFile& file) const {
    const formats::Format format = formats::format_of_file(options_.format, file.name);
    return !options_.structure && !format.has_types() && format.family != formats::Family::json;
  }

  void match(const Schema& own, bool has_types) {
    places_.clear();
    rows_ = 0;
    if (own.empty()) return;
    if (!schema_.empty() && own != schema_) place_columns(own, has_types && has_types_);
    if (has_types_ || (!schema_.empty() && !has_types)) return;
    schema_ = own;
    has_types_ = has_types;
    first_ = name();
    places_.clear();
  }

  void place_columns(const Schema& own, bool checks_types) {
    std::vector<bool> is_used(own.size());
    for (const Field& field : schema_) {
      const std::optional<std::size_t> place = own.find(field.name);
      if (!place || is_used[*place]) throw differing("it lacks " + excerpt(field.name)).with(only_some);
      if (checks_types && !keeps_its_values(own[*place].type, field.type)) {
        throw differing(fmt::format("expected {} to be {}, found {}", excerpt(field.name), excerpt(field.type.name()),
                                    excerpt(own[*place].type.name())))
            .with({"to give the types of text, Parquet or Arrow", "structure"});
      }
      is_used[*place] = true;
      places_.push_back(*place);
    }
    if (const auto extra = std::find(is_used.begin(), is_used.end(), false); extra != is_used.end()) {
      throw differing("it also has " + excerpt(own[extra - is_used.begin()].name)).with(only_some);
    }
  }

  Error differing(std::string_view how) const {
    return {ErrorCode::type_mismatch, fmt::format("its columns differ from those of {}: {}", first_, how)};
  }

  Block fitted(const Block& block) {
    if (places_.empty() || block.schema().empty()) return block;
    const casting::Policy policy(
        CastOptions{options_.timezone, options_.round, options_.null_as_default, options_.limits});
    std::vector<Column> columns;
    for (const std::size_t place : places_) {
      columns.push_back(casting::cast_field(block.column(place), schema_[columns.size()], policy, rows_));
    }
    rows_ += block.rows();
    return {schema_, std::move(columns)};
  }

  inline static const Advice only_some{"to read those that all files have", "columns"};

  std::vector<InputFile> files_;
  Schema partitions_;
  formats::InputOptions options_;
  Schema schema_;
  std::string first_;       // The file that gave the schema.
  bool has_types_ = false;  // Until then, only the names of the schema are settled.

  std::size_t opened_ = 0;
  std::optional<Reader> reader_;
  std::vector<std::size_t> places_;  // Of each column in its blocks. Empty if they fit as they are.
  std::uint64_t rows_ = 0;
};

}  // namespace

void check_fit_for(std::span<const InputFile> files, const formats::InputOptions& options) {
  if (files.empty()) fail(ErrorCode::invalid_argument, "expected at least one file");
  for (const InputFile& file : files) {
    if (!file.open) throw Error(ErrorCode::invalid_argument, "its member `open` is not set", {.source = file.name});
  }
  if (files.size() > 1 && !options.rejects.empty()) {
    fail(ErrorCode::invalid_argument, "rejects keeps the bad rows of one input; give the files one at a time");
  }
}

Reader join_files(std::vector<InputFile> files, formats::InputOptions options) {
  check_fit_for(files, options);
  if (files.size() == 1 && files.front().partitions.empty())
    return open_file_as_blocks(files.front(), std::move(options));
  return Reader(std::make_unique<JoinedFiles>(std::move(files), std::move(options)));
}

}  // namespace colwire::locations
