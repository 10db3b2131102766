// Types as text and in the binary encoding. Whichever way one came, it must come back from both.

#include <fmt/format.h>

#include "promises.hpp"
#include "targets.hpp"
#include "types/binary_type.hpp"

namespace colwire::fuzz {
namespace {

template <typename Read>
void require_type(const Type& expected, std::string_view from, Read&& read) {
  const std::optional<Error> error = refusal_of([&] {
    const Type found = read();
    require(found == expected, fmt::format("{} gives {} for {}", from, found.name(), expected.name()));
  });
  if (error && !hit_limit(error))
    throw Finding(fmt::format("{} fails: {}: {}", from, error->reason(), expected.name()));
}

void check_type(const Type& type, const Case& choices) {
  require_type(type, "the name", [&] { return Type::parse(type.name()); });

  Buffer encoded;
  write_binary_type(type, encoded);
  require_type(type, "the binary encoding", [&] {
    Cursor in(encoded.view());
    Type read = read_binary_type(in, {});
    require(in.at_end(), "the binary encoding of a type has bytes left over");
    return read;
  });

  check_promises(Block::empty(Schema({{"c", type}})), choices);
}

}  // namespace

bool type_strings(Case input) {
  if (input.flag()) {
    Schema schema;
    if (refusal_of([&] { schema = Schema::parse(input.bytes(), limits); })) return false;
    require(Schema::parse(schema.to_string()) == schema, "a structure does not come back from its text");
    return true;
  }
  Type type;
  if (refusal_of([&] { type = Type::parse(input.bytes(), limits); })) return false;
  check_type(type, input);
  return true;
}

bool binary_types(Case input) {
  Cursor in(input.bytes());
  Type type;
  if (refusal_of([&] { type = read_binary_type(in, limits); })) return false;
  check_type(type, input);
  return in.at_end();
}

}  // namespace colwire::fuzz
