#include "gateway/form.hpp"

#include <algorithm>
#include <optional>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

constexpr std::string_view crlf = "\r\n";

/// The value that `text` starts with, quoted or not. It is removed, with the semicolon after it.
std::string take_header_value(std::string_view& text) {
  text = trimmed(text);
  if (!text.starts_with('"')) return std::string(trimmed(take_until(text, ';')));
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text.remove_prefix(at);
  take_until(text, ';');
  return value;
}

/// Of a header such as `form-data; name="query"`.
std::optional<std::string> header_parameter(std::string_view header, std::string_view wanted) {
  take_until(header, ';');
  while (!header.empty()) {
    const std::string_view name = trimmed(take_until(header, '='));
    std::string value = take_header_value(header);
    if (equal_ignoring_case(name, wanted)) return value;
  }
  return std::nullopt;
}

/// `text` has a line end before each header, and then an empty line and the content.
FormPart parse_part(std::string_view text) {
  constexpr std::string_view empty_line = "\r\n\r\n";
  const std::size_t head_size = text.find(empty_line);
  if (head_size == std::string_view::npos) {
    refuse(cause::bad_request, "expected an empty line after the headers of a part of the form, found none");
  }
  for (std::string_view head = text.substr(0, head_size); !head.empty();) {
    std::string_view header = take_until(head, '\n');
    if (!equal_ignoring_case(take_until(header, ':'), "Content-Disposition")) continue;
    if (std::optional<std::string> name = header_parameter(header, "name")) {
      return {std::move(*name), std::string(text.substr(head_size + empty_line.size())),
              header_parameter(header, "filename").has_value()};
    }
  }
  refuse(cause::bad_request, "expected a Content-Disposition with a name in each part of the form");
}

/// Where the first line starts that is `delimiter`, and not one that only starts with it.
std::size_t find_delimiter(std::string_view text, std::string_view delimiter) {
  for (std::size_t at = text.find(delimiter); at != std::string_view::npos; at = text.find(delimiter, at + 1)) {
    const std::string_view rest = text.substr(at + delimiter.size());
    const std::size_t padding = std::min(rest.find_first_not_of(" \t"), rest.size());
    if (rest.starts_with("--") || rest.substr(padding).starts_with(crlf)) return at;
  }
  refuse(cause::bad_request, "the multipart form ends before its last boundary; it is cut short, or has another");
}

}  // namespace

bool is_form(std::string_view content_type) {
  return equal_ignoring_case(trimmed(take_until(content_type, ';')), "multipart/form-data");
}

std::vector<FormPart> parse_form(std::string_view content_type, std::string_view body) {
  constexpr std::size_t longest_boundary = 70;
  const std::string boundary = header_parameter(content_type, "boundary").value_or("");
  if (boundary.empty() || boundary.size() > longest_boundary) {
    refuse(cause::bad_request, "expected a boundary of 1 to {} characters for the multipart form, found {}",
           longest_boundary, excerpt(boundary));
  }
  const std::string delimiter = fmt::format("{}--{}", crlf, boundary);
  const std::string_view first_delimiter = std::string_view(delimiter).substr(crlf.size());
  body.remove_prefix(body.starts_with(first_delimiter) ? first_delimiter.size()
                                                       : find_delimiter(body, delimiter) + delimiter.size());
  std::vector<FormPart> parts;
  while (!body.starts_with("--")) {
    const std::size_t size = find_delimiter(body, delimiter);
    parts.push_back(parse_part(body.substr(0, size)));
    body.remove_prefix(size + delimiter.size());
  }
  return parts;
}

}  // namespace colwire::gateway
