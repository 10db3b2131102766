#include <colwire/formats.hpp>

#include <algorithm>

#include "client/http_blocks.hpp"

// TSV has an empty line before the totals, and another before the extremes. So that a row with one empty string
// does not look the same, rows end in CRLF; those two lines stay a bare LF. Values hold neither byte unescaped.

namespace colwire::client {
namespace {

/// The rows, the totals and the extremes, one after another, each as TSV of its own.
class Sections {
 public:
  explicit Sections(HttpResponse& response) : response_(&response), unread_(response.read()) {}

  /// Empty at the end of a section.
  std::string_view read() {
    text_.clear();
    while (text_.empty() && !at_gap_) {
      if (unread_.empty()) unread_ = response_->read();
      if (unread_.empty()) break;
      take_lines();
    }
    if (text_.empty() && last_ != '\n') fail_line_end();
    return text_;
  }

  /// After the end of one section: whether another follows.
  bool advance() { return std::exchange(at_gap_, false); }

 private:
  void take_lines() {
    while (!unread_.empty() && !at_gap_) {
      const char byte = unread_.front();
      unread_.remove_prefix(1);
      if (byte == '\n' && last_ != '\r' && last_ != '\n') fail_line_end();
      at_gap_ = byte == '\n' && last_ == '\n';
      if (byte != '\r' && !at_gap_) text_ += byte;
      last_ = byte;
    }
  }

  // As the message that a server without trailers appends does.
  [[noreturn]] static void fail_line_end() { fail(ErrorCode::corrupt, "expected a row to end with CRLF"); }

  HttpResponse* response_;
  std::string_view unread_;
  std::string text_;
  char last_ = '\n';
  bool at_gap_ = false;
};

class SectionSource final : public Source {
 public:
  explicit SectionSource(Sections& sections) : sections_(&sections) {}
  std::string_view read() override { return sections_->read(); }

 private:
  Sections* sections_;
};

// Text does not say which type each of these values had.
bool changes_in_text(const Type& type) {
  return type.layout() == Layout::variant || type.layout() == Layout::object ||
         std::any_of(type.children().begin(), type.children().end(), changes_in_text);
}

class TextBlocks final : public BlockSource {
 public:
  TextBlocks(HttpResponse& response, const QueryInfo& info, const Limits& limits)
      : response_(&response), info_(&info), limits_(limits) {}

  std::optional<Block> next() override try {
    if (!rows_) return start();
    std::optional<Block> block = rows_->next();
    if (!block) read_summaries();
    return block;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::corrupt || error.code() == ErrorCode::type_mismatch) {
      response_->blame_server_if_it_failed();
    }
    throw;
  }

  std::optional<Block> totals() override { return totals_; }
  std::optional<Block> extremes() override { return extremes_; }

 private:
  Reader open_section(formats::Header header, std::optional<Schema> structure) {
    return formats::open(std::make_unique<SectionSource>(*sections_),
                         {.format = formats::Format{formats::Family::tsv, header},
                          .structure = std::move(structure),
                          .timezone = info_->timezone,
                          .limits = limits_});
  }

  Block start() {
    sections_.emplace(*response_);
    const Schema& schema = rows_.emplace(open_section(formats::Header::names_and_types, std::nullopt)).schema();
    for (const Field& field : schema) {
      if (!changes_in_text(field.type)) continue;
      fail(ErrorCode::unsupported,
           "over HTTP, totals and extremes come as text, which loses the types in {}; use clickhouse://",
           excerpt(field.name));
    }
    return Block::empty(schema);
  }

  void read_summaries() {
    while (sections_->advance()) {
      Reader section = open_section(formats::Header::none, rows_->schema());
      std::optional<Block> block = section.next();
      if (!block || block->rows() > 2 || section.next()) {
        fail(ErrorCode::corrupt, "expected one row of totals or two of extremes");
      }
      (block->rows() == 1 ? totals_ : extremes_) = block;
    }
  }

  HttpResponse* response_;
  const QueryInfo* info_;
  Limits limits_;
  std::optional<Sections> sections_;
  std::optional<Reader> rows_;
  std::optional<Block> totals_;
  std::optional<Block> extremes_;
};

}  // namespace

std::unique_ptr<BlockSource> text_blocks(HttpResponse& response, const QueryInfo& info, const Limits& limits) {
  return std::make_unique<TextBlocks>(response, info, limits);
}

}  // namespace colwire::client
