#pragma once

#include <colwire/options.hpp>

#include <variant>
#include <vector>

namespace colwire::formats {

/// The member that holds an option. Its type decides the option's kind, and how text is read into it.
using OptionMember = std::variant<bool*, std::optional<bool>*, unsigned*, std::uint64_t*, char*, std::string*,
                                  std::optional<std::string>*, std::filesystem::path*, std::vector<std::string>*,
                                  std::map<std::string, std::string>*, std::optional<Format>*, std::optional<Schema>*,
                                  std::optional<Compression>*, DynamicLayout*, TimeStyle*>;

/// An option of one object.
struct BoundOption {
  OptionMember member;
  Option option;

  void set(const OptionValue& value) const;

  /// @pre `other` is the same option of another object.
  bool has_value_of(const BoundOption& other) const;
};

/// The table of options, pointing into the argument.
std::vector<BoundOption> option_table(InputOptions& input);
std::vector<BoundOption> option_table(OutputOptions& output);
std::vector<BoundOption> option_table(Limits& limits);

}  // namespace colwire::formats
