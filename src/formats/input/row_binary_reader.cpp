#include <algorithm>

#include "base/cursor.hpp"
#include "columns/row_form.hpp"
#include "formats/input/block_filler.hpp"
#include "formats/input/column_names.hpp"
#include "formats/input/renaming.hpp"
#include "types/schema_limits.hpp"
#include "types/type_parser.hpp"

namespace colwire::formats {
namespace {

class RowBinaryReader final : public BlockFiller {
 public:
  RowBinaryReader(std::unique_ptr<Source> source, InputOptions options)
      : BlockFiller(std::move(source), std::move(options)), values_(options_.limits) {}

 private:
  /// A value of each row. It has no length, so one that is not wanted is still read, into `unwanted`.
  struct Slot {
    Field field;
    std::size_t column;
    std::unique_ptr<Builder> unwanted{};

    // What `append_bytes` needs to know of the type, which is a string or has this width if either.
    bool is_string = plain_type().kind() == TypeKind::string;
    std::size_t width = plain_type().kind() == TypeKind::nothing ? 0 : plain_type().width();

    const Type& plain_type() const {
      return field.type.layout() == Layout::dictionary ? field.type.child(0) : field.type;
    }
  };

  Schema start() override {
    std::vector<std::string> names;
    std::vector<Type> types;
    if (options_.format->header != Header::none && !read_header(names, types))
      return options_.structure.value_or(Schema());

    if (!names.empty()) names = renamed(std::move(names), options_);
    std::vector<Field> fields;
    for (std::size_t i = 0; i < types.size(); ++i) fields.push_back({names[i], types[i]});
    Schema schema = options_.structure ? positional_columns(options_) : Schema(fields);
    if (options_.structure && !names.empty())
      schema = ColumnNames(*options_.structure).without_unnamed(options_, names);
    const std::vector<std::size_t> columns =
        options_.structure && options_.format->header != Header::none
            ? ColumnNames(schema).match(names, options_.skip_unknown_columns && !types.empty())
            : in_order(schema.size());
    std::vector<bool> present(schema.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
      slots_.push_back({types.empty() ? schema[columns[i]] : fields[i], columns[i]});
      if (columns[i] == no_column) continue;
      present[columns[i]] = true;
      if (const Field& field = schema[columns[i]]; field.type != slots_[i].field.type) {
        fail(ErrorCode::type_mismatch, "expected the type {} for the column {}, as in the structure, found {}",
             excerpt(field.type.name()), excerpt(field.name), excerpt(types[i].name()));
      }
    }
    for (std::size_t column = 0; column < present.size(); ++column) {
      if (!present[column]) missing_.push_back(column);
    }
    return schema;
  }

  /// False if the input is empty.
  bool read_header(std::vector<std::string>& names, std::vector<Type>& types) {
    while (window_.extend()) {
      if (window_.bytes().empty() || window_.stops_at_message()) continue;
      Cursor in(window_.bytes());
      try {
        names.clear();
        types.clear();
        const std::uint64_t count = in.varuint();
        if (count == 0) fail(ErrorCode::corrupt, "expected a header with columns, found one with none");
        types::check_column_cost(count, options_.limits);
        Budget budget(options_.limits.max_block_bytes);
        const Budget::Scope scope(budget);
        while (names.size() < count) names.emplace_back(read_name(in));
        while (options_.format->header == Header::names_and_types && types.size() < count) {
          types.push_back(parse_announced_type(read_name(in), options_.limits));
        }
        window_.keep(in.rest());
        return true;
      } catch (const Error& error) {
        if (error.code() != ErrorCode::truncated) throw;
      }
    }
    if (!window_.bytes().empty()) fail(ErrorCode::truncated, "the input ends inside its header");
    return false;
  }

  std::string_view read_name(Cursor& in) const {
    const std::uint64_t size = in.varuint();
    const std::uint64_t most = options_.limits.max_type_bytes;
    if (size > most) fail_limit(fmt::format("a name or type of {} bytes", size), "max_type_bytes", most);
    return in.bytes(size);
  }

  bool append_rows(std::size_t most) override {
    constexpr std::size_t rows_at_a_time = 256;
    for (std::size_t left = std::min(most, rows_at_a_time); left > 0; --left) {
      if (window_.bytes().empty()) return false;
      if (is_first_of_older_trailer(window_.bytes().front()) && window_.stops_at_message()) return false;
      Cursor in(window_.bytes());
      if (!read_row(in)) {
        read_row_that_ends_like_a_trailer();
        return false;
      }
      if (in.rest().size() == window_.bytes().size()) {
        fail(ErrorCode::corrupt, "expected no bytes, since these columns have none, found {}", excerpt(in.rest()));
      }
      window_.keep(in.rest());
      ++rows_;
    }
    return true;
  }

  void read_row_that_ends_like_a_trailer() {
    if (!window_.has_trailer()) return;
    Cursor in(window_.bytes_with_trailer());
    try {
      if (!read_row(in) || !in.at_end()) return drop_partial_row();
    } catch (const Error&) {
      return drop_partial_row();  // It is a trailer, and the window reports it.
    }
    window_.consume_trailer();
    ++rows_;
  }

  /// False, with nothing appended, if `in` ends first.
  bool read_row(Cursor& in) {
    for (Slot& slot : slots_) {
      const char* const first = in.rest().data();
      try {
        Builder& values = builder_for(slot);
        if (!append_bytes(slot, in, values)) values_.read(in, values);
      } catch (const Error& error) {
        if (error.code() != ErrorCode::truncated)
          throw window_.error_at(first, error.within({.column = slot.field.name}));
        drop_partial_row();
        return false;
      }
    }
    for (const std::size_t column : missing_) {
      if (builder(column) != nullptr) builder(column)->append_default();
    }
    return true;
  }

  /// The short way for a fixed-width value, or a string of up to 127 bytes. False, with nothing read, for any other.
  [[gnu::always_inline]] bool append_bytes(const Slot& slot, Cursor& in, Builder& values) const {
    const std::string_view rest = in.rest();
    if (rest.empty() || (!slot.is_string && slot.width == 0)) return false;
    const std::size_t first = slot.is_string ? 1 : 0;
    const std::size_t size = slot.is_string ? static_cast<std::uint8_t>(rest[0]) : slot.width;
    if (first + size > rest.size() || (slot.is_string && size > longest_short_string_)) return false;
    values.append_padded({rest.data() + first, size});
    in = Cursor({rest.data() + first + size, rest.size() - first - size});
    return true;
  }

  Builder& builder_for(Slot& slot) {
    const bool wanted = slot.column != no_column && builder(slot.column) != nullptr;
    return wanted ? *builder(slot.column) : unwanted_builder(slot);
  }

  Builder& unwanted_builder(Slot& slot) const {
    // A Dynamic or a JSON remembers the types and paths that it has met, so it is renewed now and then.
    if (!slot.unwanted || rows_ == 0) slot.unwanted = std::make_unique<Builder>(slot.field.type);
    slot.unwanted->truncate(0);
    return *slot.unwanted;
  }

  RowFormReader values_;
  std::uint64_t longest_short_string_ = std::min<std::uint64_t>(127, options_.limits.max_string_bytes);
  std::vector<Slot> slots_;
  std::vector<std::size_t> missing_;
};

}  // namespace

std::unique_ptr<BlockSource> read_row_binary(std::unique_ptr<Source> source, InputOptions options) {
  return std::make_unique<RowBinaryReader>(std::move(source), std::move(options));
}

}  // namespace colwire::formats
