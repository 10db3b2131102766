#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/bytes.hpp"

namespace colwire {

/// Distinct names, numbered as they are added. Rows mostly list theirs in one order, so `find` hashes a name only if
/// it is not the one after the last that was found.
class NameIndex {
 public:
  NameIndex() = default;
  explicit NameIndex(std::span<const std::string> names) {
    for (const std::string& name : names) add(name);
  }

  std::size_t size() const { return names_.size(); }
  bool empty() const { return names_.empty(); }
  std::string_view operator[](std::size_t number) const { return names_[number]; }

  [[gnu::always_inline]] bool has_at(std::size_t number, std::string_view name) const {
    return number < size() && names_[number].size() == name.size() &&
           same_bytes(names_[number].data(), name.data(), name.size());
  }

  /// The number of `name`, or `size()`.
  std::size_t find(std::string_view name) const {
    if (empty()) return 0;
    if (next_ >= size()) next_ = 0;
    if (!has_at(next_, name)) {
      const auto known = numbers_.find(name);
      if (known == numbers_.end()) return size();
      next_ = known->second;
    }
    return next_++;
  }

  void add(std::string_view name) {
    numbers_.emplace(name, size());
    names_.emplace_back(name);
  }

  /// Keeps the first `count`.
  void truncate(std::size_t count) {
    for (; size() > count; names_.pop_back()) numbers_.erase(names_.back());
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t, Hash, std::equal_to<>> numbers_;
  mutable std::size_t next_ = 0;
};

}  // namespace colwire
