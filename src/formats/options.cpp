// Finding an option by its name, and reading a value into it.

#include <algorithm>
#include <array>
#include <concepts>
#include <initializer_list>
#include <utility>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "formats/option_table.hpp"

namespace colwire::formats {
namespace {

using NameList = std::vector<std::string>;
using NamePairs = std::map<std::string, std::string>;

template <typename Member>
OptionKind kind_of_member(const Member* /*member*/) {
  if constexpr (std::same_as<Member, bool> || std::same_as<Member, std::optional<bool>>) return OptionKind::boolean;
  if constexpr (std::same_as<Member, unsigned> || std::same_as<Member, std::uint64_t>) return OptionKind::count;
  if constexpr (std::same_as<Member, NameList>) return OptionKind::list;
  if constexpr (std::same_as<Member, NamePairs>) return OptionKind::pairs;
  return OptionKind::text;
}

template <typename Options>
std::vector<Option> describe_options() {
  Options defaults;
  std::vector<Option> options;
  for (BoundOption& bound : option_table(defaults)) {
    bound.option.kind = std::visit([](const auto* member) { return kind_of_member(member); }, bound.member);
    options.push_back(std::move(bound.option));
  }
  return options;
}

/// Reads the text of an option's value as the type of its member.
class OptionText {
 public:
  OptionText(const Option& option, const std::string& text) : option_(&option), text_(text) {}

  void into(bool& member) const { member = expect(parse_flag(text_), "true or false"); }
  void into(unsigned& member) const { member = expect(parse_number<unsigned>(text_), "a whole number"); }
  void into(std::uint64_t& member) const { member = expect(parse_number<std::uint64_t>(text_), "a whole number"); }
  void into(std::string& member) const { member = text_; }
  void into(std::filesystem::path& member) const { member = text_; }
  void into(Format& member) const { member = Format::parse(text_); }
  void into(Schema& member) const { member = Schema::parse(text_); }

  void into(char& member) const {
    if (text_ != "\\t" && text_.size() != 1) refuse("one character");
    member = text_ == "\\t" ? '\t' : text_.front();
  }

  void into(Compression& member) const {
    member = choose<Compression>({{"lz4", Compression::lz4}, {"none", Compression::none}, {"zstd", Compression::zstd}});
  }

  void into(DynamicLayout& member) const {
    member = choose<DynamicLayout>(
        {{"flattened", DynamicLayout::flattened}, {"v1", DynamicLayout::v1}, {"v2", DynamicLayout::v2}});
  }

  void into(TimeStyle& member) const {
    member = choose<TimeStyle>(
        {{"simple", TimeStyle::simple}, {"iso", TimeStyle::iso}, {"unix_timestamp", TimeStyle::unix_timestamp}});
  }

  template <typename Value>
  void into(std::optional<Value>& member) const {
    Value value{};
    into(value);
    member = std::move(value);
  }

 private:
  [[noreturn]] void refuse(std::string_view expected) const {
    fail(ErrorCode::invalid_argument, "expected {}, found {}", expected, excerpt(text_));
  }

  template <typename Value>
  Value expect(std::optional<Value> value, std::string_view expected) const {
    if (!value) refuse(expected);
    return *value;
  }

  template <typename Value>
  Value choose(std::initializer_list<std::pair<std::string_view, Value>> choices) const {
    for (const auto& [word, value] : choices) {
      if (equal_ignoring_case(text_, word)) return value;
    }
    refuse(option_->value_name);
  }

  const Option* option_;
  std::string_view text_;
};

template <typename Alternative>
const Alternative& option_value_as(const OptionValue& value, const Option& option, std::string_view expected) {
  if (const auto* held = std::get_if<Alternative>(&value)) return *held;
  fail(ErrorCode::invalid_argument, "the option {} takes {}", option.name, expected);
}

template <typename Options>
void set_by_name(Options& options, std::string_view name, const OptionValue& value) {
  for (const BoundOption& bound : option_table(options)) {
    if (bound.option.name == name) return bound.set(value);
  }
  if constexpr (std::same_as<Options, Limits>) {
    fail(ErrorCode::invalid_argument, "there is no option {}", excerpt(name));
  } else {
    set_by_name(options.limits, name, value);
  }
}

}  // namespace

void BoundOption::set(const OptionValue& value) const {
  const auto store = [&]<typename Member>(Member* target) {
    if constexpr (std::same_as<Member, NameList>) {
      *target = option_value_as<NameList>(value, option, "a list");
    } else if constexpr (std::same_as<Member, NamePairs>) {
      *target = option_value_as<NamePairs>(value, option, "a map");
    } else {
      OptionText(option, option_value_as<std::string>(value, option, "one text")).into(*target);
    }
  };
  std::visit(store, member);
}

bool BoundOption::has_value_of(const BoundOption& other) const {
  return std::visit([&]<typename Member>(Member* own) { return *own == *std::get<Member*>(other.member); }, member);
}

std::span<const Option> options_of(OptionGroup group) {
  // In the order of `OptionGroup`.
  static const std::array groups{describe_options<InputOptions>(), describe_options<OutputOptions>(),
                                 describe_options<Limits>()};
  return groups.at(static_cast<std::size_t>(group));
}

const Option* find_option(OptionGroup group, std::string_view name) {
  const std::span<const Option> options = options_of(group);
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

void set_option(InputOptions& options, std::string_view name, const OptionValue& value) {
  set_by_name(options, name, value);
}

void set_option(OutputOptions& options, std::string_view name, const OptionValue& value) {
  set_by_name(options, name, value);
}

void set_option(Limits& limits, std::string_view name, const OptionValue& value) { set_by_name(limits, name, value); }

}  // namespace colwire::formats
