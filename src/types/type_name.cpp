#include "types/type_name.hpp"

#include <algorithm>
#include <array>

#include "base/ascii.hpp"
#include "types/kind_table.hpp"

namespace colwire {
namespace {

using Arguments = std::vector<std::string>;

std::string call_text(std::string_view name, const Arguments& arguments) {
  std::string text(name);
  for (const std::string& argument : arguments) {
    text.append(&argument == arguments.data() ? "(" : ", ").append(argument);
  }
  return arguments.empty() ? text : text + ')';
}

std::string function_text(const AggregateCall& call) {
  Arguments parameters;
  for (const Parameter& parameter : call.parameters) parameters.push_back(parameter.text);
  return call_text(call.name, parameters);
}

std::string path_text(std::string_view path) {
  return equal_ignoring_case(path, "skip") ? quote_text(path, '`') : quote_name_if_needed(path);
}

void add_children(Arguments& arguments, const TypeNode& node, std::string (*name_text)(std::string_view)) {
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const std::string& type = node.children[i].name();
    arguments.push_back(node.child_names.empty() ? type : name_text(node.child_names[i]) + ' ' + type);
  }
}

void add_json(Arguments& arguments, const TypeNode& node) {
  const DynamicSettings& settings = node.dynamic;
  if (settings.max_types != DynamicSettings::default_types) {
    arguments.push_back("max_dynamic_types=" + std::to_string(settings.max_types));
  }
  if (settings.max_paths != DynamicSettings::default_paths) {
    arguments.push_back("max_dynamic_paths=" + std::to_string(settings.max_paths));
  }
  add_children(arguments, node, path_text);
  for (const std::string& path : settings.skipped_paths) arguments.push_back("SKIP " + quote_name_if_needed(path));
  for (const std::string& regexp : settings.skipped_patterns) arguments.push_back("SKIP REGEXP " + quote_text(regexp));
}

Arguments arguments_of(const TypeNode& node) {
  using std::to_string;
  Arguments arguments;
  switch (node.kind) {
    case TypeKind::decimal: return {to_string(node.precision), to_string(node.scale)};
    case TypeKind::time64: return {to_string(node.scale)};
    case TypeKind::fixed_string: return {to_string(node.width)};
    case TypeKind::map: return {node.children[0].child(0).name(), node.children[0].child(1).name()};
    case TypeKind::datetime64: arguments.push_back(to_string(node.scale)); [[fallthrough]];
    case TypeKind::datetime:
      if (!node.timezone.empty()) arguments.push_back(quote_text(node.timezone));
      break;
    case TypeKind::enum8:
    case TypeKind::enum16:
      for (const EnumItem& item : node.enum_items) {
        arguments.push_back(quote_text(item.label) + " = " + to_string(item.value));
      }
      break;
    case TypeKind::dynamic:
      if (node.dynamic.max_types == DynamicSettings::default_types) break;
      return {"max_types=" + to_string(node.dynamic.max_types)};
    case TypeKind::json: add_json(arguments, node); break;
    case TypeKind::qbit:
      arguments = {node.children[0].name(), to_string(node.dimension)};
      if (node.stride != node.dimension) arguments.push_back(to_string(node.stride));
      break;
    case TypeKind::aggregate_function:
      if (node.state_version != 0) arguments.push_back(to_string(node.state_version));
      arguments.push_back(function_text(node.call));
      [[fallthrough]];
    default: add_children(arguments, node, quote_name_if_needed);
  }
  return arguments;
}

}  // namespace

std::string canonical_name(const TypeNode& node) {
  if (node.alias == Alias::nested) return call_text("Nested", arguments_of(node.children[0].node()));
  if (node.alias == Alias::simple_aggregate) {
    return call_text("SimpleAggregateFunction", {function_text(node.simple_call), node.aliased.front().name()});
  }
  if (node.kind == TypeKind::interval) return std::string("Interval").append(interval_units[node.interval_unit]);
  if (node.kind == TypeKind::tuple && node.children.empty()) return "Tuple()";
  return call_text(facts(node.kind).name, arguments_of(node));
}

std::string quote_text(std::string_view text, char quote) {
  constexpr std::string_view escaped("\\\n\t\b\f\r\0", 7);
  constexpr std::string_view letters = "\\ntbfr0";
  std::string quoted(1, quote);
  for (const char c : text) {
    const std::size_t position = escaped.find(c);
    if (position != std::string_view::npos || c == quote) quoted += '\\';
    quoted += position != std::string_view::npos ? letters[position] : c;
  }
  return quoted + quote;
}

std::string quote_name_if_needed(std::string_view name) {
  constexpr std::array keywords{"all", "distinct", "from", "null", "select", "table", "values"};
  const bool bare = !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_word_character) &&
                    std::ranges::none_of(keywords, [&](const char* word) { return equal_ignoring_case(name, word); });
  return bare ? std::string(name) : quote_text(name, '`');
}

}  // namespace colwire
