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

  static std::array<Operand, 2> parse(std::span<const std::string> words);
  void open_table(std::size_t side);
  void find_files(Operand& operand);
  void open_in_types(std::size_t side, const Schema& structure);
  void open_as_text(std::size_t side);

  std::array<Operand, 2> operands_;
  InputArguments input_;
  FileProgress progress_;
  std::array<std::optional<Client>, 2> clients_;
  std::array<std::optional<Reader>, 2> readers_;
};

}  // namespace colwire::cli
