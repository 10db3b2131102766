#pragma once

#include <colwire/sql.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/assignments.hpp"
#include "client/insert_target.hpp"

namespace colwire::client {

/// `{name:Type}`.
struct Placeholder {
  std::string name;
  std::string type;
  std::size_t offset = 0;  ///< Of the opening brace, in `Statement::sql`.
  std::size_t size = 0;
};

/// The placeholder that `text` starts with, if any.
std::optional<Placeholder> read_placeholder(std::string_view text);

/// All that the client knows about a statement.
struct Statement : sql::StatementInfo {
  explicit Statement(std::string_view text);

  bool sets_profile() const { return leaves == Leaves::settings && settings.contains("profile"); }

  /// `sql` with `FORMAT name` as its last clause. @pre `wants_rows`.
  std::string with_data_format(std::string_view name) const;

  std::string sql;  ///< Without the closing semicolon, and without the FORMAT clause unless it is an INSERT's.

  /// `settings` in order, as they are written. Empty for a SET or USE that has more in it than these.
  std::vector<Assignment> assignments;

  std::vector<Placeholder> placeholders;  ///< In order. Those among the rows after VALUES too.
  bool defines_view = false;              ///< Then its placeholders may be the view's parameters.
  bool with_totals = false;
  bool into_outfile = false;
  bool from_infile = false;

  /// For an INSERT that takes data: where in the text it starts, or would.
  std::optional<std::size_t> data_offset;
  bool reads_input = false;                    ///< It calls `input`. Only then does data follow an INSERT's SELECT.
  bool wants_rows = false;                     ///< It takes data, and the text has none.
  std::optional<std::string> input_structure;  ///< The argument of `input`, if that is one string.

  /// Of an INSERT whose data goes straight into a table that it names: not through a SELECT, nor into a function.
  std::optional<InsertTarget> target;

 private:
  void read_clauses(std::string_view text);

  std::size_t data_clause_size_ = 0;  // Of the `VALUES` or `FORMAT name` that `sql` ends with, if it wants rows.
};

}  // namespace colwire::client
