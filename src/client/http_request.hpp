#pragma once

#include <colwire/client_options.hpp>

#include <optional>
#include <string>
#include <vector>

namespace colwire::client {

/// A POST to ClickHouse.
struct HttpRequest {
  struct Part {
    std::string name;
    std::string content;
    bool is_file = false;
  };

  Settings arguments{};                ///< For the URL.
  std::vector<std::string> headers{};  ///< From `header_line`.

  /// The body is this, or else these as a form, or else it is streamed.
  std::optional<std::string> body{};
  std::vector<Part> form{};

  bool repeatable = false;  ///< It may be sent again if a kept connection turns out to be dead.
  bool* sent = nullptr;     ///< Is set once the server may have enough of it to act on.

  bool is_streamed() const { return !body && form.empty(); }
};

}  // namespace colwire::client
