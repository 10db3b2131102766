// JSON: a column for each typed path, a Dynamic for each listed path and, in V1 and V2, a map of all other paths.
// Or just the text of each value. The strings of that map and that text keep their lengths at every revision.

#include <algorithm>
#include <unordered_map>

#include "base/budget.hpp"
#include "columns/builder.hpp"
#include "columns/cell.hpp"
#include "columns/column_data.hpp"
#include "native/families.hpp"
#include "native/shared_values.hpp"
#include "parse/json_column.hpp"
#include "print/json_text.hpp"
#include "types/make_type.hpp"

namespace colwire::native {
namespace {

enum JsonVersion : std::uint64_t { json_v1 = 0, json_as_text = 1, json_v2 = 2, json_flattened = 3 };

ReaderPtr text_reader(const Limits& limits) {
  return string_reader(types::plain(TypeKind::string), StringLayout::lengths, limits);
}

ReaderPtr shared_paths_reader(ReadContext& context) {
  std::vector<ReaderPtr> entry;
  entry.push_back(text_reader(context.limits));
  entry.push_back(shared_values_reader(StringLayout::lengths, context));
  return array_reader(types::shared_paths(), tuple_reader(types::shared_paths().child(0), std::move(entry), context));
}

WriterPtr shared_paths_writer(const Column& shared) {
  const Column& entries = shared.child(0);
  std::vector<WriterPtr> entry;
  entry.push_back(string_writer(entries.child(0), StringLayout::lengths));
  entry.push_back(shared_values_writer(entries.child(1), StringLayout::lengths));
  return array_writer(shared, tuple_writer(entries.size(), std::move(entry)));
}

class JsonReader final : public ColumnReader {
 public:
  JsonReader(Type type, ReadContext& context)
      : type_(std::move(type)),
        context_(&context),
        path_type_(types::dynamic(type_.node().dynamic.max_types)),
        text_(text_reader(context.limits)),
        shared_(shared_paths_reader(context)) {
    for (const Type& typed : type_.children()) columns_.push_back(make_reader(typed, context));
  }

  Task<> read_prefix(Input& in) override {
    const std::uint64_t start = in.offset();
    version_ = co_await in.fixed<std::uint64_t>();
    if (version_ > json_flattened) {
      fail_at(start, ErrorCode::corrupt, "expected JSON version 0 to 3, found {}", version_);
    }
    if (version_ == json_as_text) co_return;
    if (version_ == json_v1) co_await in.varuint();  // Meant for max_dynamic_paths, and ignored by the server too.
    co_await read_paths(in);
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      const std::size_t outer = context_->enter(paths_[i]);
      co_await columns_[i]->read_prefix(in);
      context_->leave(outer);
    }
  }

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    if (version_ == json_as_text) co_return co_await read_text(in, rows);
    std::vector<Column> columns;
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      const std::size_t outer = context_->enter(paths_[i]);
      Column values = co_await columns_[i]->read_data(in, rows);
      columns.push_back(std::move(values));
      context_->leave(outer);
    }
    if (version_ == json_flattened) {
      columns.push_back(no_shared_paths(rows));
    } else {
      const std::uint64_t start = in.offset();
      Column shared = co_await shared_->read_data(in, rows);
      check_shared_paths(shared, columns, start);
      columns.push_back(std::move(shared));
    }
    co_return make_object(type_, paths_, std::move(columns));
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override {
    if (version_ == json_as_text) co_return co_await text_->skip_data(in, rows);
    for (const ReaderPtr& column : columns_) co_await column->skip_data(in, rows);
    if (version_ != json_flattened) co_await shared_->skip_data(in, rows);
  }

 private:
  Task<> read_paths(Input& in) {
    paths_.clear();
    position_.clear();
    for (const std::string& typed : type_.child_names()) add_path(typed);
    for (std::uint64_t left = co_await in.varuint(); left > 0; --left) {
      const std::uint64_t start = in.offset();
      const std::string path = co_await in.string(context_->limits.max_type_bytes, "max_type_bytes");
      if (!add_path(path)) fail_at(start, ErrorCode::corrupt, "the JSON path {} appears twice", excerpt(path));
      Budget::charge(512 + 3 * path.size());  // About what its reader takes, and the copies of its name.
      if (columns_.size() < paths_.size()) columns_.push_back(dynamic_reader(path_type_, *context_));
    }
    columns_.resize(paths_.size());
  }

  bool add_path(const std::string& path) {
    paths_.push_back(path);
    return position_.emplace(path, paths_.size() - 1).second;
  }

  Task<Column> read_text(Input& in, std::uint64_t rows) {
    const std::uint64_t start = in.offset();
    const Column texts = co_await text_->read_data(in, rows);
    try {
      co_return with_source(parse::json_column(texts, type_, context_->limits), texts);
    } catch (const Error& error) {
      const ErrorCode code = error.code() == ErrorCode::limit_exceeded ? error.code() : ErrorCode::corrupt;
      throw rewrapped(error, code, error.reason(), {.offset = start});
    }
  }

  /// ClickHouse finds a shared path by binary search, and only if the path has no column.
  void check_shared_paths(const Column& shared, const std::vector<Column>& columns, std::uint64_t start) const {
    const Column& names = shared.child(0).child(0);
    const std::span<const std::uint64_t> offsets = shared.offsets();
    std::string path;
    for (std::size_t row = 0; offsets[row] < names.size(); ++row) {
      for (std::size_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        if (entry > offsets[row] && bytes_at(names, entry) <= path) {
          fail_at(start, ErrorCode::corrupt, "expected the shared paths of row {} in order, found {} after {}", row + 1,
                  excerpt(bytes_at(names, entry)), excerpt(path));
        }
        path = bytes_at(names, entry);
        const auto own = position_.find(path);
        if (own != position_.end() &&
            (own->second < type_.children().size() || alternative_at(columns[own->second], row))) {
          fail_at(start, ErrorCode::corrupt, "the JSON path {} appears twice in row {}", excerpt(path), row + 1);
        }
      }
    }
  }

  Type type_;
  ReadContext* context_;
  Type path_type_;
  ReaderPtr text_;
  ReaderPtr shared_;
  std::uint64_t version_ = json_v1;

  // Typed paths first.
  std::vector<std::string> paths_;
  std::vector<ReaderPtr> columns_;
  std::unordered_map<std::string, std::size_t> position_;
};

std::span<const std::string> listed_paths(const Column& column) {
  return column.paths().subspan(column.type().children().size());
}

/// Moves paths into or out of the shared data, if the layout needs that.
Column arranged(const Column& column, bool flat) {
  const std::span<const std::string> listed = listed_paths(column);
  const bool fits = flat ? column.children().back().child(0).size() == 0
                         : listed.size() <= column.type().node().dynamic.max_paths && std::ranges::is_sorted(listed);
  if (fits) return column;
  Builder builder(column.type());
  if (flat) builder.never_share_paths();
  for (std::size_t row = 0; row < column.size(); ++row) append_row(builder, column, row);
  return builder.finish();
}

class JsonWriter final : public ColumnWriter {
 public:
  JsonWriter(const Column& column, const WriteContext& context) : version_(version_for(context)) {
    if (version_ == json_as_text) {
      const std::optional<Column>& source = column.data().source;
      parts_.push_back(
          string_writer(source ? *source : print::json_text(column, context.timezone), StringLayout::lengths));
      return;
    }
    column_ = arranged(column, version_ == json_flattened);
    for (std::size_t i = 0; i < column_.paths().size(); ++i) parts_.push_back(make_writer(column_.child(i), context));
    if (version_ != json_flattened) parts_.push_back(shared_paths_writer(column_.children().back()));
  }

  void write_prefix(Output& out) const override {
    out.fixed(version_);
    if (version_ == json_as_text) return;
    const std::span<const std::string> listed = listed_paths(column_);
    if (version_ == json_v1) out.varuint(listed.size());  // The server, too, repeats the count here.
    out.varuint(listed.size());
    for (const std::string& path : listed) out.string(path);
    for (const WriterPtr& part : parts_) part->write_prefix(out);
  }

  void write_data(Output& out) const override {
    for (const WriterPtr& part : parts_) part->write_data(out);
  }

 private:
  static JsonVersion version_for(const WriteContext& context) {
    if (context.json_as_string) return json_as_text;
    const DynamicLayout layout = context.dynamic_layout;
    return layout == DynamicLayout::v1 ? json_v1 : layout == DynamicLayout::v2 ? json_v2 : json_flattened;
  }

  JsonVersion version_;
  Column column_;
  std::vector<WriterPtr> parts_;
};

}  // namespace

ReaderPtr json_reader(const Type& type, ReadContext& context) { return std::make_unique<JsonReader>(type, context); }

WriterPtr json_writer(const Column& column, const WriteContext& context) {
  return std::make_unique<JsonWriter>(column, context);
}

}  // namespace colwire::native
