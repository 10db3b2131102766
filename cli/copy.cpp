// `cat` and `convert`.

#include "commands.hpp"
#include "io/schema_difference.hpp"

namespace colwire::cli {
namespace {

class Copier {
 public:
  explicit Copier(const CopyArguments& arguments)
      : arguments_(&arguments),
        progress_(arguments.from, arguments.to),
        rows_left_(arguments.limit.value_or(UINT64_MAX)) {}

  void copy_file(const std::string& path) {
    if (writer_ && rows_left_ == 0) return;
    InputArguments input = arguments_->input;
    input.may_stop_early = arguments_->limit.has_value();
    Reader reader = open_input(path, input, progress_);
    const Schema& schema = reader.schema();
    if (schema.empty()) return;
    if (!writer_) writer_ = create_output(arguments_->to, schema, arguments_->output);
    if (schema != writer_->schema()) {
      throw Error(ErrorCode::type_mismatch,
                  "its columns differ from the earlier files': " + schema_difference(writer_->schema(), schema),
                  {.source = path});
    }
    while (rows_left_ > 0) {
      const std::optional<Block> block = reader.next_including_empty();
      if (!block) break;
      const std::uint64_t rows = std::min<std::uint64_t>(block->rows(), rows_left_);
      writer_->write(rows == block->rows() ? *block : block->slice(0, rows));
      rows_left_ -= rows;
      has_rows_ |= rows != 0;
    }
  }

  void finish() {
    if (*arguments_->input.lost_some && !has_rows_ && arguments_->input.salvage) {
      throw Error(ErrorCode::corrupt, "no row could be salvaged, so nothing is written");
    }
    if (!writer_) writer_ = create_output(arguments_->to, Schema(), arguments_->output);
    writer_->finish();
  }

  /// A table holds rows back to size its columns, and the good ones should be seen. No other output may look whole.
  void show_held_rows() {
    const bool table = output_format(arguments_->to, arguments_->output).family == formats::Family::pretty;
    if (writer_ && table && arguments_->to == "-") writer_->finish();
  }

 private:
  const CopyArguments* arguments_;
  FileProgress progress_;
  std::uint64_t rows_left_;
  bool has_rows_ = false;
  std::optional<Writer> writer_;
};

}  // namespace

ExitStatus copy(const CopyArguments& arguments) {
  if (!arguments.input.options.rejects.empty() && arguments.from.size() > 1) {
    throw Error(ErrorCode::invalid_argument, "--rejects keeps the bad rows of one input; give the files one at a time");
  }
  for (const std::string& path : arguments.from) {
    refuse_own_output(path, arguments.to);
    if (arguments.input.salvage && is_same_file(path, arguments.to)) {
      throw Error(ErrorCode::invalid_argument, "--salvage never replaces its input; name another output",
                  {.source = path});
    }
  }
  Copier copier(arguments);
  try {
    for (const std::string& path : arguments.from) copier.copy_file(path);
  } catch (const Error&) {
    copier.show_held_rows();
    throw;
  }
  copier.finish();
  return status_after(arguments.input);
}

}  // namespace colwire::cli
