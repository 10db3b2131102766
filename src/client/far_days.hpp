#pragma once

#include <colwire/value.hpp>

#include <string>
#include <string_view>

// Servers before 26.9 read the text of a Date32 outside the years 1900 to 2299 as the nearest day inside, and cast a
// number alike. Only addition keeps such a day, so a parameter that has one goes as counts of days.

namespace colwire::client {

/// Whether `value` has a Date32 outside those years, at any depth.
bool has_far_day(const Value& value);

/// `type` with Int32 in place of each Date32. @pre It has no Variant, Dynamic or JSON.
Type with_days_as_counts(const Type& type);

/// SQL that gives `value`, ready for a CAST to `type`. `counts` is SQL for it in `with_days_as_counts(type)`.
///
/// The functions of 24.8 take a day before 1900 for the last of 2299, which would turn a filter around. On such a
/// server it becomes 1900-01-01 if the statement `only_reads`, and otherwise an error.
std::string days_from_counts(const Value& value, const Type& type, std::string_view counts, bool only_reads);

}  // namespace colwire::client
