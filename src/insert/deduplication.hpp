#pragma once

#include <string>
#include <string_view>

#include "insert/questions.hpp"

namespace colwire::inserting {

inline constexpr const char* token_setting = "insert_deduplication_token";

/// Whether a table, and each that its materialized views write to, drops a batch whose token it has seen.
struct Deduplication {
  enum class Reach {
    none,
    one_server,  ///< Another has a table of its own under that name.
    replicas,
  };

  /// `table` is quoted.
  static Deduplication of(const Questions& questions, const std::string& table);

  Reach reach = Reach::none;
  std::string why_not{};  ///< With what would help.

  bool is_only_store = true;  ///< No view, shard or buffer gets the rows, so they are refused or stored together.

  bool takes_token = false;
  Settings settings{};     ///< What a batch needs, so that it is stored when it is confirmed, and its token counts.
  std::string database{};  ///< The current one.
};

}  // namespace colwire::inserting
