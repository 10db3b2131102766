#include "native/wire_type.hpp"

#include "types/binary_type.hpp"
#include "types/make_type.hpp"
#include "types/type_parser.hpp"

namespace colwire::native {
namespace {

constexpr std::size_t most_remembered_bytes = std::size_t{1} << 20;

std::string without_backticks(std::string text) {
  std::erase(text, '`');
  return text;
}

}  // namespace

Task<Type> TypeReader::read(Input& in) {
  if (binary_) co_return co_await read_binary_type(in, limits_);
  const std::uint64_t start = in.offset();
  const std::string text = co_await in.string(limits_.max_type_bytes, "max_type_bytes");
  co_return from_text(text, start);
}

Type TypeReader::from_text(const std::string& text, std::uint64_t start) {
  if (const auto known = known_.find(text); known != known_.end()) return known->second;
  try {
    Type type = parse(text);
    if (known_bytes_ > most_remembered_bytes) {
      known_.clear();
      known_bytes_ = 0;
    }
    known_bytes_ += text.size();
    known_.emplace(text, type);
    return type;
  } catch (const Error& error) {
    // The text is the stream's, not a caller's argument.
    const ErrorCode code = error.code() == ErrorCode::invalid_argument ? ErrorCode::corrupt : error.code();
    throw rewrapped(error, code, error.reason(), {.offset = start});
  }
}

Type TypeReader::parse(const std::string& text) const {
  Type type = parse_announced_type(text, limits_);
  // Versions differ in which keywords they quote. Any other difference is not a server's, and is not kept.
  return without_backticks(text) == without_backticks(type.name()) ? types::with_wire_spelling(type, text) : type;
}

void write_type(const Type& type, bool binary, Output& out) {
  binary ? write_binary_type(type, out.pending()) : out.string(spelling(type));
}

const std::string& spelling(const Type& type) {
  return type.node().wire_spelling.empty() ? type.name() : type.node().wire_spelling;
}

}  // namespace colwire::native
