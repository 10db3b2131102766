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

Column from_texts(const Column& texts, const Type& type, const Limits& limits, std::uint64_t start) try {
  return with_source(parse::json_column(texts, type, limits), texts);
} catch (const Error& error) {
  const ErrorCode code = error.code() == ErrorCode::limit_exceeded ? error.code() : ErrorCode::corrupt;
  throw rewrapped(error, code, error.reason(), {.offset = start});
}

WriterPtr text_writer(const Column& column, const WriteContext& context) {
  const std::optional<Column>& source = column.data().source;
  return string_writer(source ? *source : print::json_text(column, context.timezone), StringLayout::lengths);
}

class JsonReader final : public ColumnReader {
 public:
  JsonReader(Type type, ReadContext& context)
      : type_(std::move(type)),
        full_type_(types::came_full(type_)),
        context_(&context),
        depth_(context.depth),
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
    std::optional<std::uint64_t> limit;
    if (version_ == json_v1) limit = co_await in.varuint();
    co_await read_paths(in);
    full_ = limit == paths_.size() - type_.children().size();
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
    co_return make_object(full_ ? full_type_ : type_, paths_, std::move(columns));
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
      if (columns_.size() < paths_.size()) columns_.push_back(path_reader());
    }
    columns_.resize(paths_.size());
  }

  ReaderPtr path_reader() const {
    const AtDepth here(*context_, depth_);
    return dynamic_reader(path_type_, *context_);
  }

  bool add_path(const std::string& path) {
    paths_.push_back(path);
    return position_.emplace(path, paths_.size() - 1).second;
  }

  Task<Column> read_text(Input& in, std::uint64_t rows) {
    const std::uint64_t start = in.offset();
    const Column texts = co_await text_->read_data(in, rows);
    co_return from_texts(texts, type_, context_->limits, start);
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
  Type full_type_;
  ReadContext* context_;
  std::uint64_t depth_;  // Of its members.
  Type path_type_;
  ReaderPtr text_;
  ReaderPtr shared_;
  std::uint64_t version_ = json_v1;
  bool full_ = false;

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
      parts_.push_back(text_writer(column, context));
      return;
    }
    column_ = arranged(column, version_ == json_flattened);
    limit_ = context.v1_limit(column_.type(), listed_paths(column_).size(), column_.type().node().dynamic.max_paths,
                              /*has_shared=*/column_.children().back().child(0).size() != 0);
    for (std::size_t i = 0; i < column_.paths().size(); ++i) parts_.push_back(make_writer(column_.child(i), context));
    if (version_ != json_flattened) parts_.push_back(shared_paths_writer(column_.children().back()));
  }

  void write_prefix(Output& out) const override {
    out.fixed(version_);
    if (version_ == json_as_text) return;
    const std::span<const std::string> listed = listed_paths(column_);
    if (version_ == json_v1) out.varuint(limit_);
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
  std::uint64_t limit_ = 0;
  Column column_;
  std::vector<WriterPtr> parts_;
};

// Object('json'): one byte, and then a Tuple with its type, or the text of each value. Servers send the first.
enum ObjectLayout : std::uint8_t { object_as_tuple = 0, object_as_text = 1 };

class ObjectReader final : public ColumnReader {
 public:
  ObjectReader(Type type, ReadContext& context) : type_(std::move(type)), context_(&context) {}

  Task<> read_prefix(Input& in) override {
    const std::uint64_t start = in.offset();
    const auto layout = co_await in.fixed<std::uint8_t>();
    if (layout > object_as_text) fail_at(start, ErrorCode::corrupt, "expected Object layout 0 or 1, found {}", layout);
    if (layout == object_as_text) {
      values_ = text_reader(context_->limits);
      co_return;
    }
    const std::string name = co_await in.string(context_->limits.max_type_bytes, "max_type_bytes");
    const Type tuple = context_->types.from_text(name, start + 1);
    if (tuple.kind() != TypeKind::tuple || tuple.child_names().empty() || types::holds_dynamic(tuple)) {
      fail_at(start + 1, ErrorCode::corrupt, "expected the Tuple type of an Object, found {}", excerpt(name));
    }
    values_ = make_reader(tuple, *context_);
    co_await values_->read_prefix(in);
  }

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    const std::uint64_t start = in.offset();
    const Column values = co_await values_->read_data(in, rows);
    const bool is_text = values.type().kind() == TypeKind::string;
    co_return from_texts(is_text ? values : print::json_text(values, "UTC"), type_, context_->limits, start);
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override { return values_->skip_data(in, rows); }

 private:
  Type type_;
  ReadContext* context_;
  ReaderPtr values_;
};

class ObjectWriter final : public ColumnWriter {
 public:
  explicit ObjectWriter(WriterPtr texts) : texts_(std::move(texts)) {}

  void write_prefix(Output& out) const override { out.fixed(object_as_text); }
  void write_data(Output& out) const override { texts_->write_data(out); }

 private:
  WriterPtr texts_;
};

}  // namespace

ReaderPtr json_reader(const Type& type, ReadContext& context) {
  if (type.node().alias == Alias::object) return std::make_unique<ObjectReader>(type, context);
  return std::make_unique<JsonReader>(type, context);
}

WriterPtr json_writer(const Column& column, const WriteContext& context) {
  if (column.type().node().alias == Alias::object) return std::make_unique<ObjectWriter>(text_writer(column, context));
  if (!context.server.has(Change::shared_variant)) {
    fail(ErrorCode::unsupported, "ClickHouse has no JSON type before 24.8; use String or Object('json')");
  }
  return std::make_unique<JsonWriter>(column, context);
}

}  // namespace colwire::native
