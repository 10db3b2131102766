#pragma once

#include <colwire/client_options.hpp>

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

/// The little that a client must know about SQL, found by its tokens alone. Judging it is the server's job: text that
/// is not SQL gives a statement with nothing to say.
struct Statement {
  enum class Kind {
    select,   ///< It can stand as a subquery.
    inspect,  ///< SHOW, DESCRIBE and the like, which also change nothing.
    insert,
    session,  ///< It changes or uses the state of the connection; see `Leaves`.
    other,
  };

  /// What a statement leaves on its connection.
  enum class Leaves {
    nothing,
    database,      ///< USE.
    settings,      ///< SET, of settings or parameters.
    server_state,  ///< What no other connection can be given: a temporary table, a transaction, a role, another user.
  };

  explicit Statement(std::string_view text);

  bool read_only() const { return kind == Kind::select || kind == Kind::inspect; }
  bool sets_profile() const { return leaves == Leaves::settings && settings.contains("profile"); }

  /// `sql` with `FORMAT name` as its last clause. @pre `wants_rows`.
  std::string with_data_format(std::string_view name) const;

  Kind kind = Kind::other;
  Leaves leaves = Leaves::nothing;
  std::string sql;     ///< Without the closing semicolon, and without the FORMAT clause unless it is an INSERT's.
  std::string format;  ///< The name in that clause; `Values` for an INSERT with VALUES.

  /// From SET, or from SETTINGS outside any parentheses, in order. `USE a` gives `database = a`.
  /// Empty for a SET or USE that has more in it than these.
  std::vector<Assignment> assignments;
  Settings settings;  ///< The same, as text by name.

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
