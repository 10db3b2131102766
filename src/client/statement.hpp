#pragma once

#include <colwire/client_options.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace colwire::client {

/// What an INSERT writes to.
struct InsertTarget {
  std::string table;                 ///< `name` or `database.name`, each in backticks.
  std::vector<std::string> columns;  ///< Empty if there is no list, or one with more than names: `(* EXCEPT id)`.

  /// The list's place in the text, with its parentheses. If there is none, the size is 0 and it is where one would be.
  std::size_t list_offset = 0;
  std::size_t list_size = 0;
};

/// The little that a client must know about SQL, found by its tokens alone. Judging it is the server's job: text that
/// is not SQL gives a statement with nothing to say.
struct Statement {
  enum class Kind {
    select,   ///< It can stand as a subquery.
    inspect,  ///< SHOW, DESCRIBE and the like, which also change nothing.
    insert,
    session,  ///< Its effect lasts as long as the connection: SET, USE, a temporary table, a transaction.
    other,
  };

  explicit Statement(std::string_view text);

  bool read_only() const { return kind == Kind::select || kind == Kind::inspect; }

  /// `sql` with `FORMAT name` as its last clause. @pre `wants_rows`.
  std::string with_data_format(std::string_view name) const;

  Kind kind = Kind::other;
  std::string sql;     ///< Without the closing semicolon, and without the FORMAT clause unless it is an INSERT's.
  std::string format;  ///< The name in that clause; `Values` for an INSERT with VALUES.
  Settings settings;   ///< From SET, or from SETTINGS outside any parentheses.
  std::map<std::string, std::string> parameter_types;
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
  std::size_t data_clause_offset_ = 0;  // Of VALUES or FORMAT, in `sql`.
};

}  // namespace colwire::client
