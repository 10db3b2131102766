#include "formats/input/preamble.hpp"

#include "base/fail.hpp"
#include "compress/frame_header.hpp"
#include "io/stream_codec.hpp"
#include "protocol/trailer.hpp"

namespace colwire::formats {
namespace {

/// Any bytes are a String, so these would be read as rows. ClickHouse's TSV has no zero byte, and its CSV has quotes.
void refuse_packed(std::string_view text) {
  if (text.starts_with('"') || text.find('\0') == std::string_view::npos) return;
  if (const std::optional<StreamCodec> codec = stream_codec_at(text)) {
    fail(ErrorCode::corrupt, "expected text, found {}", advice_for(*codec));
  }
  if (text.starts_with("PK\x03\x04")) {
    fail(ErrorCode::corrupt, "expected text, found a ZIP archive or a spreadsheet; unpack it, or save it as CSV");
  }
  if (peek_frame_header(text)) {
    throw Error(ErrorCode::corrupt, "expected text, found a compression frame").with({"to read frames", "compressed"});
  }
}

/// What is saved of a query that fails before its first row. It would do for a row of strings.
/// The window has judged any message that is whole, so this is for one that is cut or reworded.
void refuse_error_message(std::string_view whole_text) {
  if (!whole_text.starts_with("Code: ") || whole_text.find('\t') < whole_text.find('\n')) return;
  if (ends_like_message(whole_text)) return;
  const std::optional<Trailer> message = find_bare_exception(whole_text);
  if (message && message->offset == 0) throw with_advice_for_rows(message->exception.to_error());
}

/// Given a structure, the mark alone may be the first bytes of a String.
void refuse_utf16(std::string_view text, const InputOptions& options) {
  if (!text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff")) return;
  if (options.structure && text.substr(2, 2).find('\0') == std::string_view::npos) return;
  throw Error(ErrorCode::unsupported, "the text is in UTF-16").with({"to convert it", "encoding", "UTF-16"});
}

/// Returns whether there was one.
bool take_delimiter_line(Window& window, Preamble& preamble) {
  const std::string_view text = window.bytes();
  if (!text.starts_with("sep=") || text.find_first_of("\"\r\n") != 5 || text[5] == '"') return false;
  preamble.delimiter = text[4];
  window.keep(text.substr(text.substr(5).starts_with("\r\n") ? 7 : 6));
  return true;
}

void pass_lines(Window& window, std::uint64_t count, char line_end) {
  while (count > 0) {
    const std::size_t end = window.bytes().find(line_end);
    const bool found = end != std::string_view::npos;
    window.keep(found ? window.bytes().substr(end + 1) : std::string_view());
    if (found) --count;
    if (!found && !window.extend()) return;
  }
}

}  // namespace

Preamble read_preamble(Window& window, const InputOptions& options, std::size_t sample_bytes) {
  const Family family = options.format->family;
  window.fill(sample_bytes);
  const std::string_view text = window.bytes();
  Preamble preamble;
  // A first line that is longer than the sample has no "\r" either. One in TSVRaw may be data.
  if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos &&
      family != Family::tsv_raw) {
    preamble.line_end = '\r';
  }
  window.count_lines(preamble.line_end);
  refuse_utf16(text, options);
  if (family != Family::tsv_raw) refuse_packed(text);
  const bool one_column = options.structure && options.structure->size() == 1;  // It may be one of messages.
  if (window.is_last() && !one_column && !options.errors_as_data) refuse_error_message(text);
  if (text.starts_with("\xef\xbb\xbf")) window.keep(text.substr(3));

  const bool has_delimiter_line =
      family == Family::csv && !options.detect_header.has_value() && take_delimiter_line(window, preamble);
  if (options.skip_lines != 0) {
    pass_lines(window, options.skip_lines - (has_delimiter_line ? 1 : 0), preamble.line_end);
    window.fill(sample_bytes);
  }
  if (options.on_warning && options.encoding.empty()) window.expect_utf8(options.on_warning);
  return preamble;
}

}  // namespace colwire::formats
