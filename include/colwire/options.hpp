#pragma once

#include <colwire/formats.hpp>
#include <colwire/limits.hpp>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// The members of `InputOptions`, `OutputOptions` and `Limits` by name. The command's flags, Python's keywords and
// ClickHouse's format settings all come from this table. Link with colwire::formats.

#pragma GCC visibility push(default)
namespace colwire::formats {

/// The struct that an option is a member of. The members of `native` count as their owner's.
enum class OptionGroup { input, output, limits };

/// What an option takes. Later releases may add kinds.
enum class OptionKind {
  boolean,  ///< The text `true`, `false`, `1` or `0`.
  count,    ///< Decimal digits.
  text,
  list,   ///< A vector.
  pairs,  ///< A map.
};

using OptionValue = std::variant<std::string, std::vector<std::string>, std::map<std::string, std::string>>;

// The next four are for the library's own use: its front ends make their flags and keywords from them.

/// A setting of ClickHouse's that sets an option.
struct FormatSetting {
  std::string_view name;

  /// If not empty, only this value of the setting counts, and it gives the option `option_value`.
  std::string_view value{};
  std::string_view option_value{};
};

struct Option {
  std::string_view name;        ///< The member's, which is also Python's keyword.
  std::string_view flag;        ///< The command's, with its dashes. Empty if the command sets it by itself.
  std::string_view value_name;  ///< Such as `N`, or `a|b` for a choice of words. Empty for a boolean.
  std::string_view help;
  std::vector<FormatSetting> settings{};

  /// For a boolean that is neither true nor false until it is set: the flag that makes it false.
  std::string_view off_flag{};
  std::string_view off_help{};

  OptionKind kind = OptionKind::text;
};

std::span<const Option> options_of(OptionGroup group);

/// Null if the group has none of that name.
const Option* find_option(OptionGroup group, std::string_view name);

/// Throws `invalid_argument` for an unknown name or a wrong value. The first two also take the names of `Limits`.
void set_option(InputOptions& options, std::string_view name, const OptionValue& value);
void set_option(OutputOptions& options, std::string_view name, const OptionValue& value);
void set_option(Limits& limits, std::string_view name, const OptionValue& value);

/// A format setting that colwire lacks, with a value that asks for something other than what colwire does.
struct IgnoredSetting {
  std::string name;

  /// True if the setting changes the syntax or the values of this very format. False for a general one, such as
  /// `input_format_allow_errors_ratio`, and for Pretty and Vertical, which are colwire's own.
  bool changes_format = false;

  /// The words in which to tell a user.
  Error warning() const;
};

/// Sets the options that ClickHouse's settings stand for when it reads or writes `format`. An option that no longer has
/// its default is kept. Settings of other formats, and those that are not about formats, are passed over. The first
/// also gives each ignored setting to `options.on_warning`.
std::vector<IgnoredSetting> apply_settings(const std::map<std::string, std::string>& settings, const Format& format,
                                           InputOptions& options);
std::vector<IgnoredSetting> apply_settings(const std::map<std::string, std::string>& settings, const Format& format,
                                           OutputOptions& options);

}  // namespace colwire::formats
#pragma GCC visibility pop
