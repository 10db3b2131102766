#include "formats/input/bad_rows.hpp"

#include <system_error>

#include "base/fail.hpp"
#include "formats/input/encoding.hpp"
#include "formats/input/resume.hpp"

namespace colwire::formats {

BadRows::BadRows(const InputOptions& options, const std::string& source) : options_(options) {
  if (options.rejects.empty()) return;
  if (std::error_code no_such_file; std::filesystem::equivalent(options.rejects, source, no_such_file)) {
    fail(ErrorCode::invalid_argument, "the bad rows cannot be kept in {}, which is the input", excerpt(source));
  }
  rejects_ = file_sink(options.rejects);
  // So that the options that read the input also read its mended rows.
  if (!options.encoding.empty()) rejects_ = encoded(std::move(rejects_), options.encoding);
}

void BadRows::pass_over(std::string_view row, const Error& error) {
  if (options_.max_errors == 0 || !is_fault_of_row(error)) throw Error(error);
  if (count_ == options_.max_errors) {
    throw rewrapped(error, error.code(), fmt::format("{}; that is bad row number {}", error.reason(), count_ + 1),
                    error.location())
        .with({"to pass over more", "max_errors"});
  }
  if (count_++ == 0) first_ = error;
  if (!rejects_) return;
  if (count_ == 1 && !header_.empty()) write_lines(header_);
  const Location place{.line = error.location().line, .column = error.location().column};
  write_lines(fmt::format("# {}", Error(error.code(), error.reason(), place).what()));
  write_lines(row);
}

void BadRows::refuse_unbounded(const Error& error) const {
  if (options_.max_errors == 0 || !is_fault_of_row(error)) throw Error(error);
  throw rewrapped(error, error.code(),
                  error.reason() + "; the row cannot be passed over, since it is not clear where the next starts",
                  error.location());
}

void BadRows::write_lines(std::string_view lines) {
  rejects_->write(lines);
  if (!lines.ends_with('\n')) rejects_->write("\n");
}

void BadRows::finish() {
  if (rejects_) rejects_->finish();
  if (count_ == 0 || !options_.on_warning) return;
  const std::string kept = rejects_ ? fmt::format(", kept in {}", options_.rejects.string()) : "";
  const std::string reason = fmt::format("passed over {} bad row{}{}; here is the first: {}", count_,
                                         count_ == 1 ? "" : "s", kept, first_->reason());
  const Error warning(first_->code(), reason, first_->location());
  options_.on_warning(rejects_ ? warning : warning.with({"to keep such rows in a file", "rejects"}));
}

}  // namespace colwire::formats
