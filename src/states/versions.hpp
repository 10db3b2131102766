#pragma once

#include <colwire/type.hpp>

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "states/walker.hpp"

namespace colwire::states {

/// The functions whose states have a version 1. Each came with a protocol revision of its own.
enum class Versioned { sum_map, bitmap, quantile_deterministic, uniq };

/// Which of them decides the version of the AggregateFunction `type`, through any combinators.
std::optional<Versioned> versioned_family(const Type& type);

/// Rewrites the states of one AggregateFunction in the other version.
class VersionConverter {
 public:
  /// @pre The types differ in version and in nothing else.
  VersionConverter(const Type& from, const Type& to);

  /// Appends a whole `state` to `out`. A sum that is too large for version 0 is a `type_mismatch`.
  void convert(std::string_view state, Buffer& out);

 private:
  void convert_marked(std::string_view part, Buffer& out) const;
  void convert_entries(std::string_view part, Buffer& out) const;

  std::unique_ptr<Walker> walker_;
  std::optional<Versioned> family_;
  bool upwards_;
  std::vector<Type> entry_from_;  // Of the sumMap family.
  std::vector<Type> entry_to_;
  std::vector<std::unique_ptr<Walker>> entry_walkers_;
};

}  // namespace colwire::states
