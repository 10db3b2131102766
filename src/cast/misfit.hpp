#pragma once

#include <colwire/column.hpp>
#include <colwire/error.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace colwire::casting {

/// An error on its way out of a nested column. Each level turns `row` into one of its own rows.
struct Misfit : std::exception {
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it takes the member for an exception that was forgotten.
  Misfit(Error cause, std::size_t at) : error(std::move(cause)), row(at) {}
  const char* what() const noexcept override { return error.what(); }

  /// The error, in the column `name` of which `rows_before` rows came earlier.
  Error in_column(std::string_view name, std::uint64_t rows_before) const;

  Error error;
  std::size_t row;
  std::string path{};  ///< Into tuples and JSON, with a dot before each name.
};

/// Runs `step`. A misfit's row becomes `outer_row(row)`.
template <typename Step, typename OuterRow>
auto with_rows(Step&& step, OuterRow&& outer_row) {
  try {
    return step();
  } catch (Misfit& misfit) {
    misfit.row = outer_row(misfit.row);
    throw;
  }
}

/// Runs `step`. A misfit is inside the element or path called `name`.
template <typename Step>
auto in_member(std::string_view name, Step&& step) {
  try {
    return step();
  } catch (Misfit& misfit) {
    misfit.path.insert(0, name).insert(0, 1, '.');
    throw;
  }
}

/// Runs `step`. An `Error` is a misfit in `row`, which is read when it is thrown.
template <typename Step>
auto at_row(const std::size_t& row, Step&& step) {
  try {
    return step();
  } catch (const Error& error) {
    throw Misfit(error, row);
  }
}

/// Runs `step`, on rows of the column `name` that come after `rows_before`. Whatever goes wrong is an `Error` there.
template <typename Step>
auto in_field(const std::string& name, std::uint64_t rows_before, Step&& step) {
  try {
    return step();
  } catch (const Misfit& misfit) {
    throw misfit.in_column(name, rows_before);
  } catch (const Error& error) {
    throw error.within({.column = name});
  }
}

[[noreturn]] void fail_types(const Type& from, const Type& to);
[[noreturn]] void fail_to_fit(const Column& values, std::size_t row, const Type& to);

/// For a value that the option `round` would let in.
[[noreturn]] void fail_inexact(const Column& values, std::size_t row, const Type& to);

}  // namespace colwire::casting
