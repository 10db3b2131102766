#include "formats/input/sample.hpp"

namespace colwire::formats {

std::vector<std::string> header_texts(const Row& row) {
  Buffer scratch;
  std::vector<std::string> texts;
  for (const parse::Token& token : row) texts.emplace_back(token.unescaped(scratch));
  while (texts.size() > 1 && trimmed(texts.back()).empty()) texts.pop_back();
  return texts;
}

Sample::Sample(const Window& window, std::unique_ptr<Splitter> splitter, const char* first, FindBroken find_broken)
    : window_(&window), splitter_(std::move(splitter)), find_broken_(std::move(find_broken)), rest_(window.bytes()) {
  constexpr std::size_t head_rows = 24;
  if (first != nullptr) rest_.remove_prefix(first - rest_.data());
  for (Row row; head_.size() < head_rows && !fault_;) {
    const char* const line = rest_.data();
    try {
      if (!splitter_->split(rest_, window.is_last(), row)) break;
      if (!is_empty_line(row)) head_.push_back({row, {line, rest_.data()}});
    } catch (const Error& error) {
      if (!pass_broken_row(line, error, rest_)) fault_ = window.error_at(rest_.data(), error);
    }
  }
}

/// If it can, this moves `text` to the end of the row that starts at `first`.
bool Sample::pass_broken_row(const char* first, const Error& error, std::string_view& text) const {
  const char* const end = text.data() + text.size();
  const BrokenRow row = find_broken_ ? find_broken_({first, end}, error) : BrokenRow();
  if (row.end != BrokenRow::End::found) return false;
  text = {row.text.data() + row.text.size(), end};
  return true;
}

std::size_t Sample::common_width() const {
  const auto differs = [this](const Line& line) { return line.row.size() != head_[0].row.size(); };
  return head_.empty() || fault_ || std::ranges::any_of(head_, differs) ? 0 : head_[0].row.size();
}

bool Sample::has_bare_field(std::size_t first) const {
  return std::ranges::any_of(head().subspan(std::min(first, head_.size())), [](const Line& line) {
    return std::ranges::count(line.row, parse::Form::field, &parse::Token::form) != 0;
  });
}

bool Sample::next(std::string_view& text, Row& row) const {
  while (true) {
    const char* const first = text.data();
    try {
      if (!splitter_->split(text, window_->is_last(), row)) return false;
      if (!is_empty_line(row)) return true;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::unsupported) throw window_->error_at(text.data(), error);
      if (!pass_broken_row(first, error, text)) return false;
    }
  }
}

}  // namespace colwire::formats
