#include <colwire/value.hpp>

#include "columns/append_value.hpp"
#include "columns/builder.hpp"
#include "print/printer.hpp"

namespace colwire {

std::string to_string(const Value& value) {
  Builder builder(value.type());
  append_value(builder, value);
  return std::string(print::make_printer(builder.finish(), {.style = print::Style::raw})->next(1).front().view());
}

}  // namespace colwire
