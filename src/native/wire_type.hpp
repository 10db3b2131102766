#pragma once

#include <colwire/limits.hpp>
#include <colwire/type.hpp>

#include <string>
#include <unordered_map>

#include "base/input.hpp"
#include "base/output.hpp"

// A type in a column's header or in a Dynamic's list: its name, or its binary encoding.

namespace colwire::native {

/// Remembers the names that it has parsed, since every block repeats them.
class TypeReader {
 public:
  TypeReader(bool binary, const Limits& limits) : binary_(binary), limits_(limits) {}

  Task<Type> read(Input& in);

  /// For a type that is text even where others are binary. `start` is where it was found.
  Type from_text(const std::string& text, std::uint64_t start);

 private:
  Type parse(const std::string& text) const;

  bool binary_;
  Limits limits_;
  std::unordered_map<std::string, Type> known_;
  std::size_t known_bytes_ = 0;
};

void write_type(const Type& type, bool binary, Output& out);

/// The name as the server that sent `type` wrote it, which is also what that server sorts by.
const std::string& spelling(const Type& type);

}  // namespace colwire::native
