#pragma once

#include <colwire/client_options.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace colwire::client {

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
  bool reads_input = false;  ///< It calls `input`. Only then does data follow an INSERT's SELECT.
  bool wants_rows = false;   ///< It takes data, and the text has none.
};

}  // namespace colwire::client
