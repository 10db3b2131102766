#include "print/json_text.hpp"

#include "columns/column_data.hpp"
#include "print/families.hpp"

namespace colwire::print {

Column text_column(const Column& values, const Options& options) {
  static const Type string_type = Type::parse("String");
  TextQueue texts(make_printer(values, options), values.size());
  Buffer bytes;
  TextAppender out(bytes);
  Buffer offsets = pack_indexes(values.size() + 1, sizeof(std::uint64_t), [&](std::size_t end) {
    if (end != 0) out.append(texts.pop());
    return out.size();
  });
  out.commit();
  return make_string(string_type, std::move(offsets), std::move(bytes));
}

Column json_text(const Column& json, std::string_view timezone) {
  return text_column(json, {.style = Style::json, .timezone = TimeZone::load_or_local(timezone)});
}

}  // namespace colwire::print
