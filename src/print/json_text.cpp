#include "print/json_text.hpp"

#include "columns/column_data.hpp"
#include "print/families.hpp"

namespace colwire::print {

Column json_text(const Column& json, std::string_view timezone) {
  static const Type string_type = Type::parse("String");
  TextQueue texts(make_printer(json, {.style = Style::json, .timezone = TimeZone::load_or_local(timezone)}),
                  json.size());
  Buffer offsets = first_offset();
  Buffer bytes;
  for (std::size_t left = json.size(); left > 0; --left) {
    bytes.append(texts.pop().view());
    offsets.append_fixed(std::uint64_t{bytes.size()});
  }
  return make_string(string_type, std::move(offsets), std::move(bytes));
}

}  // namespace colwire::print
