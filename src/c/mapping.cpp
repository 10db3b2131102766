#include "c/mapping.hpp"

#include "base/fail.hpp"
#include "base/split.hpp"

namespace colwire::c {

bool flag_of(std::string_view name, std::string_view value) {
  if (const std::optional<bool> flag = parse_flag(value)) return *flag;
  fail(ErrorCode::invalid_argument, "{}: expected true or false, found {}", name, excerpt(value));
}

unsigned count_of(std::string_view name, std::string_view value) {
  if (const std::optional<unsigned> count = parse_number<unsigned>(value)) return *count;
  fail(ErrorCode::invalid_argument, "{}: expected a whole number, found {}", name, excerpt(value));
}

bool set_mapping_option(ArrowExportOptions& mapping, std::string_view name, std::string_view value) {
  if (name == "lossless") {
    mapping.lossless = flag_of(name, value);
  } else if (name == "binary_strings") {
    mapping.binary_strings = flag_of(name, value);
  } else if (name == "dictionaries") {
    mapping.dictionaries = flag_of(name, value);
  } else if (name == "string_views") {
    mapping.string_views = flag_of(name, value);
  } else if (name == "maps") {
    mapping.maps = flag_of(name, value);
  } else if (name == "threads") {
    mapping.threads = count_of(name, value);
  } else {
    return false;
  }
  return true;
}

}  // namespace colwire::c
