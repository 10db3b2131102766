#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <functional>
#include <map>
#include <string>

// Options by the kind of their value. Each keeps a reference to its `target`.

namespace colwire::cli {

/// For a `store` that has been given `found`.
[[noreturn]] void refuse_value(std::string_view expected, const std::string& found);

/// An option whose text is given to `store`. Whatever that throws is the user's mistake.
CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& value_name,
                        const std::string& help, std::function<void(const std::string&)> store);

/// An option that takes one of a few words, in any letter case.
template <typename Value, typename Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, const std::string& help,
                        const std::map<std::string, Value>& choices, Target& target) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  return add_parsed(command, name, words, help, [choices, words, &target](const std::string& text) {
    const auto choice = choices.find(CLI::detail::to_lower(text));
    if (choice == choices.end()) refuse_value(words, text);
    target = choice->second;
  });
}

/// Decimal digits only: CLI11 would take `-1` as a huge count, and `010` as 8.
template <typename Target>
CLI::Option* add_count(CLI::App& command, const std::string& name, const std::string& help, Target& target) {
  return add_parsed(command, name, "N", help, [&target](const std::string& text) {
    std::uint64_t count = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (failure != std::errc() || end != text.data() + text.size()) refuse_value("a whole number", text);
    target = count;
  });
}

using Pairs = std::map<std::string, std::string>;

/// An option that may be repeated.
void add_pairs(CLI::App& command, const std::string& name, const std::string& value_name, const std::string& help,
               std::function<void(const Pairs&)> store);
void add_pairs(CLI::App& command, const std::string& name, const std::string& value_name, const std::string& help,
               Pairs& target);

}  // namespace colwire::cli
