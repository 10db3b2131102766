// Finding the intact blocks of a damaged file.
//
// Uncompressed Native has no marker and no checksum, so a block counts as intact if it decodes and has the file's
// schema. That schema is taken from two blocks in a row, since one alone may have a damaged name, or be the last
// columns of another. And a block is held back until the next is found, since a damaged length may have made it
// run into that one.

#include <colwire/io.hpp>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/cursor.hpp"
#include "io/native_source.hpp"
#include "io/salvage_stream.hpp"
#include "io/schema_difference.hpp"

namespace colwire {
namespace {

class Salvager final : public BlockSource {
 public:
  Salvager(std::unique_ptr<Source> source, DecodeOptions options, std::function<void(const Loss&)> on_loss)
      : stream_(std::move(source), options.compressed, options.limits),
        wanted_(std::exchange(options.columns, {})),  // What is skipped is not checked, so all are read.
        options_(std::move(options)),
        on_loss_(std::move(on_loss)),
        schema_(options_.buffers_schema) {
    options_.compressed = false;
    decoder_.emplace(options_);
  }

  std::optional<Block> next() override {
    while (ready_.empty() && !ended_) step();
    if (ready_.empty()) return std::nullopt;
    const Block block = std::move(ready_.front());
    ready_.pop_front();
    return select(block);
  }

  std::string name() const override { return stream_.name(); }

 private:
  struct Find {
    Block block;
    std::uint64_t begin;
    std::uint64_t end;
    std::optional<Error> cause_before;  // Of the damage before it, if any.
  };

  static constexpr std::size_t header_bytes = 1024;
  static constexpr std::size_t most_held = 16;

  void step() {
    if (stream_.at(offset_, 1).empty()) return stream_.gap_cause() ? cross_gap() : finish();
    if (!decoder_ && !(could_start_block(stream_.at(offset_, header_bytes)) && survives_shallow_try())) {
      stream_.forget_before(++offset_);
      return;
    }
    const bool after_find = decoder_ && !held_.empty() && held_.back().end == offset_;
    try {
      stream_.forget_before(after_find ? held_.back().begin : offset_);
      hold(decode());
    } catch (const Error& error) {
      if (error.code() == ErrorCode::io) throw;
      if (offset_ == 0 && stream_.starts_with_frames()) throw unnamed_frames();
      decoder_.reset();
      if (!cause_) cause_ = error.code() == ErrorCode::truncated ? stream_.gap_cause().value_or(error) : error;
      offset_ = (after_find ? held_.back().begin : offset_) + 1;
    }
  }

  /// LZ4 keeps much of a block as it is, so a search would find what looks like blocks, with invented rows.
  Error unnamed_frames() const {
    return Error(ErrorCode::corrupt, "found a compression frame where a block should start",
                 {.source = name(), .offset = 0})
        .with({"to read it", "compressed"});
  }

  /// Cheap, and false for nearly every other place.
  bool could_start_block(std::string_view bytes) const {
    if (options_.buffers_schema) return bytes.size() >= 8 && load<std::uint64_t>(bytes.data()) == schema_->size();
    if (options_.revision != 0) {
      return bytes.size() > 8 && bytes[0] == 1 && bytes[2] == 2 && (bytes[7] == 0 || bytes[7] == 3);
    }
    if (schema_ && schema_->size() < 0x80 && static_cast<std::size_t>(bytes[0]) != schema_->size()) return false;
    try {
      Cursor in(bytes);
      if (in.varuint() == 0) return false;
      in.varuint();
      const std::uint64_t name_size = in.varuint();
      if (schema_) {
        return name_size == (*schema_)[0].name.size() && (*schema_)[0].name.starts_with(in.rest().substr(0, name_size));
      }
      if (name_size + 3 > in.rest().size() || name_size > header_bytes) return false;
      in.bytes(name_size);
      constexpr std::string_view type_initials = "ABCDEFGIJLMNOPQRSTUV";
      return options_.binary_types || (in.varuint() >= 4 && in.rest().substr(0, 1).find_first_of(type_initials) == 0);
    } catch (const Error&) {
      return false;
    }
  }

  /// In the binary encoding a level of a type is one byte, so every place can look like the start of a deep one, and
  /// an error is slow to climb out of it. Deep tries are therefore rationed.
  bool survives_shallow_try() {
    if (!options_.binary_types) return true;
    DecodeOptions shallow = options_;
    shallow.limits.max_depth = std::min<std::uint64_t>(shallow.limits.max_depth, 4);
    try {
      Decoder decoder(std::move(shallow));
      decoder.feed(stream_.at(offset_, header_bytes));
      decoder.next();
      return true;
    } catch (const Error& error) {
      const bool deep = std::ranges::count(error.advice(), "max_depth", &Advice::option) != 0;
      if (!deep || deep_tries_ > 256 + offset_ / 64) return false;
      ++deep_tries_;
      return true;
    }
  }

  Find decode() {
    if (!decoder_) decoder_.emplace(options_);
    const std::uint64_t shift = offset_ - decoder_->offset();
    try {
      std::optional<Block> block;
      for (std::uint64_t fed = offset_; !block; block = decoder_->next()) {
        const std::string_view bytes = stream_.at(fed, 1);
        if (bytes.empty()) decoder_->finish();  // Throws: a block has begun.
        decoder_->feed(bytes);
        fed += bytes.size();
      }
      decoder_->take_unread();
      const std::uint64_t end = decoder_->offset() + shift;
      check(*block, end);
      return {*std::move(block), offset_, end, std::exchange(cause_, std::nullopt)};
    } catch (const Error& error) {
      // The decoder counts from where it started, and after frames its offsets are not the file's.
      throw rewrapped(error, error.code(), error.reason(), {.column = error.location().column});
    }
  }

  void check(const Block& block, std::uint64_t end) {
    if (!block.schema().empty()) {
      if (schema_ && block.schema() != *schema_) throw wrong_schema(block);
    } else if (is_zeros(block, end - offset_) && !stream_.at(end, 1).empty()) {
      fail(ErrorCode::corrupt, "found zero bytes where a block should start");
    }
  }

  Error wrong_schema(const Block& block) const {
    return {ErrorCode::corrupt, "the block is unlike the others: " + schema_difference(*schema_, block.schema())};
  }

  void hold(Find find) {
    offset_ = find.end;
    const bool like_last = !held_.empty() && held_.back().block.schema() == find.block.schema();
    if (like_last && held_.back().end > find.begin) {
      find.cause_before = held_.back().cause_before.value_or(Error(ErrorCode::corrupt, "the block runs into the next"));
      held_.pop_back();
    } else if (like_last && held_.back().end == find.begin && !find.block.schema().empty()) {
      schema_ = find.block.schema();
    }
    if (schema_ || held_.size() == most_held) release();
    held_.push_back(std::move(find));
  }

  /// Passes on the held blocks. If no two were in a row, the largest that has columns tells the schema.
  void release() {
    const auto size_of = [](const Find& find) { return find.block.schema().empty() ? 0 : find.end - find.begin; };
    const auto largest = std::ranges::max_element(held_, {}, size_of);
    if (!schema_ && largest != held_.end() && !largest->block.schema().empty()) schema_ = largest->block.schema();
    for (Find& find : std::exchange(held_, {})) {
      if (!loss_cause_) loss_cause_ = find.cause_before;
      if (!find.block.schema().empty() && find.block.schema() != schema_) {
        if (!loss_cause_) loss_cause_ = wrong_schema(find.block);
      } else if (find.begin >= passed_) {
        report_loss_until(find.begin);
        passed_ = find.end;
        stream_.forget_frames_before(passed_);
        ready_.push_back(std::move(find.block));
      }
    }
  }

  void report_loss_until(std::uint64_t offset) {
    const std::optional<Error> cause = std::exchange(loss_cause_, std::nullopt);
    if (offset <= passed_) return;
    const SalvageStream::Range range = stream_.in_file({passed_, offset});
    on_loss_({range.begin, range.end, cause.value_or(Error(ErrorCode::corrupt, "found no block"))});
  }

  void cross_gap() {
    if (!cause_) cause_ = stream_.gap_cause();
    offset_ = stream_.cross_gap();
    decoder_.reset();
  }

  void finish() {
    ended_ = true;
    release();
    if (!loss_cause_) loss_cause_ = cause_;
    report_loss_until(offset_);
  }

  Block select(const Block& block) const {
    if (wanted_.empty() || block.schema().empty()) return block;
    std::vector<Field> fields;
    std::vector<Column> columns;
    for (const std::string& name : wanted_) {
      columns.push_back(block.column(name));
      fields.push_back({name, columns.back().type()});
    }
    return {Schema(std::move(fields)), std::move(columns), block.info()};
  }

  SalvageStream stream_;
  std::vector<std::string> wanted_;
  DecodeOptions options_;
  std::function<void(const Loss&)> on_loss_;
  std::optional<Schema> schema_;

  // The search.
  std::uint64_t offset_ = 0;
  std::optional<Decoder> decoder_;  // Set while blocks follow each other.
  std::optional<Error> cause_;      // The first failure since the last find.
  std::vector<Find> held_;
  std::uint64_t deep_tries_ = 0;
  bool ended_ = false;

  // What has been passed on.
  std::uint64_t passed_ = 0;
  std::optional<Error> loss_cause_;
  std::deque<Block> ready_;
};

}  // namespace

Reader salvage(std::unique_ptr<Source> source, DecodeOptions options, std::function<void(const Loss&)> on_loss) {
  return Reader(std::make_unique<Salvager>(std::move(source), std::move(options), std::move(on_loss)));
}

}  // namespace colwire
