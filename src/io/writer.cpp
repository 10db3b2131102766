#include <colwire/io.hpp>

#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "io/schema_difference.hpp"

namespace colwire {

class Writer::Impl {
 public:
  enum class Part { rows, totals, extremes, end };

  Impl(Schema schema, std::unique_ptr<BlockSink> sink) : schema_(std::move(schema)), sink_(std::move(sink)) {}

  const Schema& schema() const { return schema_; }

  void write(Part part, void (BlockSink::*deliver)(const Block&), const Block& block) {
    if (!block.schema().empty() && block.schema() != schema_) {
      fail(ErrorCode::type_mismatch, "the block does not fit the output: {}",
           schema_difference(schema_, block.schema()));
    }
    enter(part);
    error_.guard([&] { (*sink_.*deliver)(block); });
  }

  void finish() {
    error_.guard([&] {
      if (part_ != Part::end) sink_->finish();
      part_ = Part::end;
    });
  }

 private:
  void enter(Part part) {
    if (part < part_ || (part == part_ && part != Part::rows)) {
      fail(ErrorCode::invalid_argument, "a writer takes rows, then totals, then extremes, and nothing after finish");
    }
    part_ = part;
  }

  Schema schema_;
  std::unique_ptr<BlockSink> sink_;
  Part part_ = Part::rows;
  FinalError error_;
};

Writer::Writer(Schema schema, std::unique_ptr<BlockSink> sink)
    : impl_(std::make_unique<Impl>(std::move(schema), std::move(sink))) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

const Schema& Writer::schema() const { return impl_->schema(); }
void Writer::write(const Block& block) { impl_->write(Impl::Part::rows, &BlockSink::write, block); }
void Writer::write_totals(const Block& totals) { impl_->write(Impl::Part::totals, &BlockSink::write_totals, totals); }

void Writer::write_extremes(const Block& extremes) {
  impl_->write(Impl::Part::extremes, &BlockSink::write_extremes, extremes);
}

void Writer::finish() { impl_->finish(); }

}  // namespace colwire
