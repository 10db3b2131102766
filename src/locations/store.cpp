#include "locations/store.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>
#include <utility>

#include "base/ascii.hpp"
#include "base/fail.hpp"

namespace colwire::locations {
namespace {

struct Scheme {
  std::string_view name;
  StoreMaker* store;
};

constexpr auto schemes = std::to_array<Scheme>({
    {"http", http_store},
    {"https", http_store},
    {"s3", object_store},
    {"gs", object_store},
    {"gcs", object_store},
    {"abfs", object_store},
    {"abfss", object_store},
});

const Scheme& scheme_called(std::string_view name) {
  std::string known;
  for (const Scheme& scheme : schemes) {
    if (equal_ignoring_case(scheme.name, name)) return scheme;
    known += fmt::format("{}{}://", known.empty() ? "" : ", ", scheme.name);
  }
  fail(ErrorCode::invalid_argument, "expected a path or one of {}, found {}://", known, name);
}

}  // namespace

Address::Address(const std::string& location) : path(location) {
  constexpr std::string_view mark = "://";
  const std::string_view word = std::string_view(location).substr(0, location.find(mark));
  const bool has_scheme =
      word.size() < location.size() && !word.empty() && std::ranges::all_of(word, is_word_character);
  if (std::error_code absent; !has_scheme || std::filesystem::exists(location, absent)) return;
  path.erase(0, word.size() + mark.size());
  if (equal_ignoring_case(word, "file")) return;
  scheme = scheme_called(word).name;
  const auto take_from = [this](char first) {
    const std::size_t start = std::min(path.find(first), path.size());
    std::string rest = path.substr(start);
    path.erase(start);
    return rest;
  };
  query = take_from('?');
  std::string rest = take_from('/');
  authority = std::exchange(path, std::move(rest));
}

std::string Address::name_of(const std::string& other_path) const {
  if (is_local()) return other_path;
  // Azure has its container where the others have a login.
  const std::size_t at = authority.rfind('@');
  const bool has_secret = at != std::string::npos && (!scheme.starts_with("abfs") || authority.find(':') < at);
  return fmt::format("{}://{}{}", scheme, has_secret ? authority.substr(at + 1) : authority, other_path);
}

std::shared_ptr<Store> store_at(const Address& address) {
  return address.is_local() ? local_store(address) : scheme_called(address.scheme).store(address);
}

}  // namespace colwire::locations
