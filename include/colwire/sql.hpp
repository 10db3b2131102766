#pragma once

#include <colwire/client_options.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The little that a client must know about SQL, found by its tokens alone. Judging it is the server's job. Link with
// colwire::client.

#pragma GCC visibility push(default)
namespace colwire::sql {

/// `name` or `database.name`, quoted or not, as SQL that can only be that table.
std::string quote_table(std::string_view table);

/// What a statement is. Text that is not SQL gives the defaults. Later releases may add enumerators.
struct StatementInfo {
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

  static StatementInfo of(std::string_view text);

  bool read_only() const { return kind == Kind::select || kind == Kind::inspect; }

  Kind kind = Kind::other;
  Leaves leaves = Leaves::nothing;
  std::string format{};  ///< The name in its FORMAT clause; `Values` for an INSERT with VALUES.
  Settings settings{};   ///< From SET, or from SETTINGS outside any parentheses. `USE a` gives `database = a`.
};

/// Whether `name` stands in `text` as a word, a quoted name or a string.
bool mentions(std::string_view text, std::string_view name);

struct ScriptStatement {
  std::string_view sql;    ///< From its first token on, and without its semicolon.
  std::uint64_t line = 0;  ///< Of that token, counted from 1.
};

/// What a text is known to be before it is read.
enum class TextIs {
  script,
  maybe_one_statement,  ///< The data of an INSERT that comes first may then have empty lines.
};

/// The statements of `text` that are not empty. An INSERT's data ends at a semicolon in Values and JSON, at an empty
/// line in any text format but Values, and otherwise with the text. Throws where data and SQL cannot be told apart.
std::vector<ScriptStatement> split_script(std::string_view text, TextIs text_is = TextIs::script);

}  // namespace colwire::sql
#pragma GCC visibility pop
