#pragma once

#include <colwire/formats.hpp>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parse/token.hpp"

namespace colwire::formats {

using Row = std::vector<parse::Token>;

/// Cuts a text format into rows of tokens, which point into the text. It must be padded, as theirs is. A row with more
/// fields than the limits allow columns is refused while it is cut.
class Splitter {
 public:
  virtual ~Splitter() = default;

  /// Takes a row off the front of `text`. False if there is no whole one; `last` says that no more text will come.
  /// If it throws, `text` starts where the fault is.
  virtual bool split(std::string_view& text, bool last, Row& row) = 0;

  /// Whether it has passed something between rows that bears on how the text may end.
  virtual bool has_passed_brackets() const { return false; }
};

/// `types` has the type at each place of a row if any is a tuple, which takes several fields.
std::unique_ptr<Splitter> csv_splitter(char delimiter, const Limits& limits, std::vector<Type> types = {});
std::unique_ptr<Splitter> tsv_splitter(bool raw, char line_end, const Limits& limits);

/// `splitter`, of CSV or TSV, with `null` in place of `\N`.
std::unique_ptr<Splitter> with_null(std::unique_ptr<Splitter> splitter, std::string null);

/// For JSONCompactEachRow and Values.
std::unique_ptr<Splitter> list_splitter(Family family, const Limits& limits);

/// What the keys of JSONEachRow mean.
struct KeyPlaces {
  /// The place in a row for a key, or `no_column`.
  std::function<std::size_t(std::string_view key)> place_of;

  /// Whether a key's object holds columns: then `place_of` is asked for `key.member`. It may be null.
  std::function<bool(std::string_view key)> is_group{};

  std::map<std::string, std::string> rename{};

  /// The place after `place` for a key that comes again in a row, or `no_column`. It may be null.
  std::function<std::size_t(std::string_view key, std::size_t place)> next_place{};
};

/// For JSONEachRow. A row has at least `width` places.
std::unique_ptr<Splitter> object_splitter(KeyPlaces places, std::size_t width, const Limits& limits);

}  // namespace colwire::formats
