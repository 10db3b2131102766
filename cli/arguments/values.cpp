#include "values.hpp"

#include <fmt/core.h>

#include "messages.hpp"

namespace colwire::cli {

void refuse_value(std::string_view expected, const std::string& found) {
  throw Error(ErrorCode::invalid_argument, fmt::format("expected {}, found \"{}\"", expected, found));
}

CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& value_name,
                        const std::string& help, std::function<void(const std::string&)> store) {
  const auto checked = [name, store = std::move(store)](const std::string& text) {
    try {
      store(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.spelled(as_flag).reason());
    }
  };
  return command.add_option_function<std::string>(name, checked, help)->type_name(value_name);
}

void add_pairs(CLI::App& command, const std::string& name, const std::string& value_name, const std::string& help,
               std::function<void(const Pairs&)> store) {
  const auto split = [name, value_name, store = std::move(store)](const std::vector<std::string>& texts) {
    Pairs pairs;
    for (const std::string& pair : texts) {
      const std::size_t sign = pair.find('=');
      if (sign == std::string::npos) throw CLI::ValidationError(name, "expected " + value_name);
      pairs[pair.substr(0, sign)] = pair.substr(sign + 1);
    }
    store(pairs);
  };
  command.add_option_function<std::vector<std::string>>(name, split, help)
      ->allow_extra_args(false)
      ->type_name(value_name);
}

void add_pairs(CLI::App& command, const std::string& name, const std::string& value_name, const std::string& help,
               Pairs& target) {
  add_pairs(command, name, value_name, help, [&target](const Pairs& pairs) { target = pairs; });
}

}  // namespace colwire::cli
