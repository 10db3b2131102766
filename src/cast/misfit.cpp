#include "cast/misfit.hpp"

#include "base/calendar.hpp"
#include "base/fail.hpp"
#include "cast/numbers.hpp"
#include "cast/rules.hpp"
#include "print/printer.hpp"

namespace colwire::casting {
namespace {

std::string shown(const Column& values, std::size_t row) {
  const Column value = values.slice(row, 1);
  const Type& type = values.type();
  if (is_in(type, sort::times)) {
    // A printer would show the nearest time that it can.
    Wide count = 0;
    for_each_number(value, [&](std::size_t, Wide number) { count = number; });
    if (!shown_range(type).contains(count)) {
      return fmt::format("the count {} of {}", static_cast<std::int64_t>(count), excerpt(type.name()));
    }
  }
  const print::PrinterPtr printer = print::make_printer(value, {.style = print::Style::quoted});
  const std::string_view text = printer->next(1)[0].view();
  return is_in(type, sort::texts | sort::enumeration) ? excerpt(text.substr(1, text.size() - 2)) : std::string(text);
}

Error does_not_fit(const Column& values, std::size_t row, const Type& to) {
  return {ErrorCode::type_mismatch, fmt::format("{} does not fit in {}", shown(values, row), excerpt(to.name()))};
}

}  // namespace

Error Misfit::in_column(std::string_view name, std::uint64_t rows_before) const {
  return error.within({.column = name.empty() && !path.empty() ? path.substr(1) : std::string(name) + path,
                       .row = rows_before + row + 1});
}

void fail_types(const Type& from, const Type& to) {
  const std::string reason =
      fmt::format("cannot put a value of type {} into {}", excerpt(from.name()), excerpt(to.name()));
  throw Misfit(Error(ErrorCode::type_mismatch, reason).with(detail::Cause::no_conversion), 0);
}

void fail_to_fit(const Column& values, std::size_t row, const Type& to) {
  throw Misfit(does_not_fit(values, row, to), row);
}

void fail_inexact(const Column& values, std::size_t row, const Type& to) {
  const char* const purpose = is_in(to, sort::times) ? "to cut it" : "to round it";
  throw Misfit(does_not_fit(values, row, to).with({purpose, "round"}), row);
}

}  // namespace colwire::casting
