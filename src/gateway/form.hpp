#pragma once

#include <string>
#include <string_view>
#include <vector>

// The syntax of multipart/form-data, as in RFC 7578.

namespace colwire::gateway {

struct FormPart {
  std::string name;
  std::string content;
  bool is_file = false;  ///< It has a file name, even an empty one.
};

bool is_form(std::string_view content_type);

/// The parts of a whole body, in order. One that is cut short or malformed is refused.
std::vector<FormPart> parse_form(std::string_view content_type, std::string_view body);

}  // namespace colwire::gateway
