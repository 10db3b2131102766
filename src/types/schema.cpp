#include <colwire/schema.hpp>

#include <algorithm>

#include "base/fail.hpp"
#include "types/type_name.hpp"

namespace colwire {

Schema::Schema(std::vector<Field> fields) : fields_(std::make_shared<const std::vector<Field>>(std::move(fields))) {}

std::string Schema::to_string() const {
  std::string text;
  for (const Field& field : fields()) {
    if (!text.empty()) text += ", ";
    text += quote_name_if_needed(field.name) + ' ' + field.type.name();
  }
  return text;
}

std::optional<std::size_t> Schema::find(std::string_view name) const {
  const auto found = std::ranges::find(fields(), name, &Field::name);
  if (found == end()) return std::nullopt;
  return static_cast<std::size_t>(found - begin());
}

std::size_t Schema::index_of(std::string_view name) const {
  if (const std::optional<std::size_t> index = find(name)) return *index;
  constexpr std::size_t most_listed = 30;
  std::string known;
  for (const Field& field : fields().first(std::min(size(), most_listed))) {
    known += (known.empty() ? "" : ", ") + excerpt(field.name);
  }
  fail(ErrorCode::invalid_argument, "there is no column {}; the columns are {}{}", excerpt(name),
       empty() ? "none" : known, size() > most_listed ? ", ..." : "");
}

bool operator==(const Schema& a, const Schema& b) {
  return a.fields_ == b.fields_ || std::ranges::equal(a.fields(), b.fields());
}

}  // namespace colwire
