#pragma once

#include <colwire/type.hpp>

#include <cstddef>
#include <memory>
#include <string_view>

namespace colwire::states {

/// Finds where each state of an AggregateFunction ends. States have no lengths, so this has to know their layout.
class Scanner {
 public:
  /// Throws `unsupported`, naming the function, if the layout of `type` is not known.
  explicit Scanner(const Type& type);
  Scanner(Scanner&&) noexcept;
  Scanner& operator=(Scanner&&) noexcept;
  ~Scanner();

  struct Step {
    std::size_t consumed;
    bool done;  ///< A state ended after `consumed` bytes. If not, all bytes were consumed.
  };

  /// Goes on through the current state, or starts the next. No byte is looked at twice.
  Step scan(std::string_view bytes);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace colwire::states
