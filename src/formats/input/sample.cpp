#include "formats/input/sample.hpp"

namespace colwire::formats {

Sample::Sample(const Window& window, std::unique_ptr<Splitter> splitter)
    : text_(window.bytes()), last_(window.is_last()), splitter_(std::move(splitter)) {
  constexpr std::size_t head_rows = 24;
  std::string_view rest = text_;
  try {
    for (Row row; head_.size() < head_rows;) {
      const char* const first = rest.data();
      if (!splitter_->split(rest, last_, row)) break;
      if (!is_empty_line(row)) head_.push_back({row, {first, rest.data()}});
    }
  } catch (const Error& error) {
    fault_ = {error, rest.data()};
  }
}

bool Sample::next(std::string_view& text, Row& row) const {
  try {
    while (splitter_->split(text, last_, row)) {
      if (!is_empty_line(row)) return true;
    }
    return false;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace colwire::formats
