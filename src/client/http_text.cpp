#include <colwire/formats.hpp>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/fail.hpp"
#include "client/http_blocks.hpp"

// TSV has an empty line before the totals, and another before the extremes. So that a row with one empty string
// does not look the same, rows end in CRLF; those two lines stay a bare LF. Values hold neither byte unescaped.

namespace colwire::client {
namespace {

// Text does not say which type each of these values had.
bool changes_in_text(const Type& type) {
  return type.layout() == Layout::variant || type.layout() == Layout::object ||
         std::any_of(type.children().begin(), type.children().end(), changes_in_text);
}

/// The rows, the totals and the extremes are sections. Whole lines of one gather, and are read under the header.
class TextBlocks final : public HttpBlocks {
 public:
  TextBlocks(const QueryInfo& info, const Limits& limits) : info_(&info), limits_(limits) {}

  void feed(std::string_view bytes) override {
    unread_ = bytes;
    has_ended_ = bytes.empty();
  }

  std::optional<Block> next() override {
    while (blocks_.empty() && !unread_.empty()) take_line();
    if (blocks_.empty() && std::exchange(has_ended_, false)) {
      if (!line_.empty()) fail_line_end();
      header_lines_ < 2 ? read_header() : read_lines();
    }
    if (blocks_.empty()) return std::nullopt;
    Block block = std::move(blocks_.front());
    blocks_.pop_front();
    return block;
  }

 private:
  static constexpr std::size_t batch_bytes = std::size_t{4} << 20;

  // As the message that a server without trailers appends does.
  [[noreturn]] static void fail_line_end() { fail(ErrorCode::corrupt, "expected a row to end with CRLF"); }

  void take_line() {
    const std::size_t end = unread_.find('\n');
    line_ += unread_.substr(0, end);
    unread_.remove_prefix(end == unread_.npos ? unread_.size() : end + 1);
    if (line_.size() > limits_.max_line_bytes) fail_limit("a row", "max_line_bytes", limits_.max_line_bytes);
    if (end == unread_.npos) return;
    if (line_.empty()) {
      read_lines();
      is_past_rows_ = true;
      return;
    }
    if (line_.back() != '\r') fail_line_end();
    line_.back() = '\n';
    (header_lines_ < 2 ? header_ : lines_) += line_;
    line_.clear();
    if (header_lines_ < 2 && ++header_lines_ == 2) read_header();
    if (lines_.size() >= batch_bytes && !is_past_rows_) read_lines();
  }

  Reader open(std::string_view text) const {
    return formats::open(memory_source(text),
                         {.format = formats::Format{formats::Family::tsv, formats::Header::names_and_types},
                          .timezone = info_->timezone,
                          .limits = limits_,
                          .errors_as_data = true});
  }

  void read_header() {
    Reader reader = open(header_);
    for (const Field& field : reader.schema()) {
      if (!changes_in_text(field.type)) continue;
      fail(ErrorCode::unsupported,
           "over HTTP, totals and extremes come as text, which loses the types in {}; use clickhouse://",
           excerpt(field.name));
    }
    blocks_.push_back(Block::empty(reader.schema()));
  }

  void read_lines() {
    const std::string text = header_ + std::exchange(lines_, {});
    Reader reader = open(text);
    if (!is_past_rows_) {
      while (std::optional<Block> block = reader.next()) blocks_.push_back(std::move(*block));
      return;
    }
    std::optional<Block> block = reader.next();
    if (!block || block->rows() > 2 || reader.next()) {
      fail(ErrorCode::corrupt, "expected one row of totals or two of extremes");
    }
    (block->rows() == 1 ? totals : extremes) = block;
  }

  const QueryInfo* info_;
  Limits limits_;
  std::string_view unread_;
  bool has_ended_ = false;
  std::string line_;
  std::string header_;
  int header_lines_ = 0;
  std::string lines_;
  bool is_past_rows_ = false;
  std::deque<Block> blocks_;
};

}  // namespace

std::unique_ptr<HttpBlocks> text_blocks(const QueryInfo& info, const Limits& limits) {
  return std::make_unique<TextBlocks>(info, limits);
}

}  // namespace colwire::client
