#include "values.hpp"

namespace colwire::cli {

CLI::Option* add_parsed(CLI::App& command, const std::string& name, const std::string& value_name,
                        const std::string& help, std::function<void(const std::string&)> store) {
  const auto checked = [name, store = std::move(store)](const std::string& text) {
    try {
      store(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.reason());
    }
  };
  return command.add_option_function<std::string>(name, checked, help)->type_name(value_name);
}

CLI::Option* add_delimiter(CLI::App& command, const std::string& name, const std::string& help, char& target) {
  return add_parsed(command, name, "CHAR", help, [&target](const std::string& text) {
    if (text != "\\t" && text.size() != 1)
      fail(ErrorCode::invalid_argument, "expected one character, found {}", excerpt(text));
    target = text == "\\t" ? '\t' : text.front();
  });
}

void add_pairs(CLI::App& command, const std::string& name, const std::string& value_name, const std::string& help,
               std::map<std::string, std::string>& target) {
  const auto store = [name, value_name, &target](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t sign = pair.find('=');
      if (sign == std::string::npos) throw CLI::ValidationError(name, "expected " + value_name);
      target[pair.substr(0, sign)] = pair.substr(sign + 1);
    }
  };
  command.add_option_function<std::vector<std::string>>(name, store, help)
      ->allow_extra_args(false)
      ->type_name(value_name);
}

}  // namespace colwire::cli
