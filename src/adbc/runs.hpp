#pragma once

#include <colwire/client.hpp>

#include <cstdint>
#include <optional>
#include <string>

#include "adbc/parameters.hpp"

namespace colwire::adbc {

/// A statement, to be run once for each row of its parameters.
struct Runs {
  Client client;
  Placeholders places;
  Parameters parameters;
  QueryOptions options;
};

struct Outcome {
  Schema schema{};
  std::string timezone{};
  std::optional<Reader> rows{};    ///< Of all runs in turn. Nothing if there are none.
  std::int64_t written_rows = -1;  ///< If that is known.
};

/// Only a statement that changes nothing is left to run as its rows are read.
Outcome run(Runs runs, bool wants_rows);

/// The schema alone. @pre The statement changes nothing.
Outcome describe(const Runs& runs);

}  // namespace colwire::adbc
