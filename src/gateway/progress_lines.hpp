#pragma once

#include <colwire/client.hpp>

#include <string_view>

namespace colwire::gateway {

/// JSONEachRowWithProgress and JSONCompactEachRowWithProgress, in which each line is an object with one key.
/// It takes the lines of the format that they are named after, and puts each under a key.
class ProgressLines final : public Sink {
 public:
  /// `out` must outlive it.
  explicit ProgressLines(Sink& out) : out_(&out) {}

  void write(std::string_view rows) override;

  /// For the rows that follow: `row`, `totals`, `min` or `max`. It must be a literal.
  void use_key(std::string_view key) { key_ = key; }

  /// False only if a value could not be printed. All that follow need it.
  bool is_between_lines() const { return is_between_lines_; }

  void write_meta(const Schema& schema);
  void write_progress(Progress progress);
  void write_counts(const QueryInfo& info);
  void write_exception(std::string_view message);

 private:
  void write_line(std::string_view key, std::string_view json);

  Sink* out_;
  std::string_view key_ = "row";
  bool is_between_lines_ = true;
  bool has_meta_ = false;
};

}  // namespace colwire::gateway
