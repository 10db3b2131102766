#include "base/fail.hpp"

#include <fmt/format.h>

namespace colwire {

void throw_error(ErrorCode code, std::optional<std::uint64_t> offset, fmt::string_view format, fmt::format_args args) {
  throw Error(code, fmt::vformat(format, args), {.offset = offset});
}

void fail_limit(std::string_view what, std::string_view limit_name, std::uint64_t limit,
                std::optional<std::uint64_t> offset) {
  throw Error(ErrorCode::limit_exceeded, fmt::format("{} exceeds the limit {} = {}", what, limit_name, limit),
              {.offset = offset})
      .with({"to raise it", std::string(limit_name)});
}

Error rewrapped(const Error& cause, ErrorCode code, std::string reason, Location location) {
  Error error(code, std::move(reason), std::move(location), cause.server_code());
  for (const Advice& advice : cause.advice()) error = error.with(advice);
  return error.with(cause.cause());
}

std::string excerpt(std::string_view bytes) {
  constexpr std::size_t shown = 120;
  // A copy, because fmt 9 reads a few bytes past a view that ends inside a UTF-8 sequence.
  std::string head(bytes.substr(0, shown));
  head.reserve(head.size() + 8);
  return fmt::format("{:?}{}", head, bytes.size() > shown ? "..." : "");
}

}  // namespace colwire
