#include "formats/input/sample.hpp"

namespace colwire::formats {

std::vector<std::string> header_texts(const Row& row) {
  Buffer scratch;
  std::vector<std::string> texts;
  for (const parse::Token& token : row) texts.emplace_back(token.unescaped(scratch));
  while (texts.size() > 1 && trimmed(texts.back()).empty()) texts.pop_back();
  return texts;
}

Sample::Sample(const Window& window, std::unique_ptr<Splitter> splitter)
    : window_(&window), splitter_(std::move(splitter)), rest_(window.bytes()) {
  constexpr std::size_t head_rows = 24;
  try {
    for (Row row; head_.size() < head_rows;) {
      const char* const first = rest_.data();
      if (!splitter_->split(rest_, window.is_last(), row)) break;
      if (!is_empty_line(row)) head_.push_back({row, {first, rest_.data()}});
    }
  } catch (const Error& error) {
    fault_ = window.error_at(rest_.data(), error);
  }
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
  try {
    while (splitter_->split(text, window_->is_last(), row)) {
      if (!is_empty_line(row)) return true;
    }
    return false;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::unsupported) throw window_->error_at(text.data(), error);
    return false;
  }
}

}  // namespace colwire::formats
