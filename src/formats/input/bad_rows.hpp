#pragma once

#include <colwire/formats.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace colwire::formats {

/// Counts the rows that `max_errors` lets a reader pass over, and keeps them in `rejects`. That file is in the input's
/// own format and encoding, header included, with a line before each row: `# line 3, column "n": expected ...`.
class BadRows {
 public:
  /// `options` must outlive this.
  BadRows(const InputOptions& options, const std::string& source);

  /// The lines that go before the first row in `rejects`.
  void set_header(std::string header) { header_ = std::move(header); }

  /// Throws `error`, which has its line, unless the row may be passed over.
  void pass_over(std::string_view row, const Error& error);

  /// Throws `error`, for a row whose end is not known.
  [[noreturn]] void refuse_unbounded(const Error& error) const;

  /// Completes the file and reports the count.
  void finish();

 private:
  void write_lines(std::string_view lines);

  const InputOptions& options_;
  std::unique_ptr<Sink> rejects_;
  std::string header_;
  std::uint64_t count_ = 0;
  std::optional<Error> first_;
};

}  // namespace colwire::formats
