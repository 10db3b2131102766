#pragma once

#include <functional>
#include <string>
#include <string_view>

// What the gateway looks for in SQL, and changes in it. The text must not include an INSERT's data.

namespace colwire::gateway {

/// `sql` without the settings that `unwanted` names, in a SET or in the SETTINGS clauses outside parentheses. A SET
/// or clause that is left empty goes too. Blanks take their place, so the positions in a syntax error still hold.
std::string blank_settings(std::string sql, const std::function<bool(std::string_view)>& unwanted);

/// Whether it could hold `SETTINGS readonly = DEFAULT`, with which ClickHouse 26.7 lets a read-only query write.
/// It goes by the bare text, so that no way of quoting or spacing can hide the words.
bool may_reset_readonly(std::string_view sql);

/// Whether its SETTINGS are those that it gives to a user, role or profile, and not its own.
bool defines_settings(std::string_view sql);

}  // namespace colwire::gateway
