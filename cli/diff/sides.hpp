#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input.hpp"
#include "server_commands.hpp"

namespace colwire::cli {

/// One of something for A, and one for B.
template <typename T>
using Both = std::array<T, 2>;
inline constexpr Both<std::size_t> both_sides{0, 1};
inline constexpr Both<char> side_names{'A', 'B'};

/// The two things to compare, opened so that they can be: text that has no types is read in those of the other side.
class Sides {
 public:
  Sides(std::span<const std::string> operands, InputArguments input);

  Reader& reader(std::size_t side) { return readers_[side].value(); }

  /// For times whose type has no zone.
  const std::string& timezone() const { return input_.options.timezone; }

  void wipe_progress() { progress_.wipe(); }

 private:
  struct Operand {
    std::string location;
    std::optional<std::string> table{};  ///< Or a SELECT. Without one, `location` stands for `files`.
    std::vector<InputFile> files{};
    bool has_types = true;
  };

  static Both<Operand> parse(std::span<const std::string> words);
  void open_table(std::size_t side);
  void find_files(Operand& operand);
  void open_in_types(std::size_t side, const Schema& structure);
  void open_as_text(std::size_t side);

  Both<Operand> operands_;
  InputArguments input_;
  FileProgress progress_;
  Both<std::optional<Client>> clients_;
  Both<std::optional<Reader>> readers_;
};

}  // namespace colwire::cli
