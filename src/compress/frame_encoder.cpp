#include <colwire/compression.hpp>

#include "base/final_error.hpp"
#include "base/workers.hpp"
#include "compress/compressor.hpp"
#include "compress/frame_header.hpp"

namespace colwire {
namespace {

struct CompressJob {
  CompressJob(Compression method, int level) : compressor(method, level) {}
  void run() { frame = compressor.compress(plain.view()); }

  Compressor compressor;
  Buffer plain;
  Compressor::Pieces frame{};
};

}  // namespace

class FrameEncoder::Impl {
 public:
  Impl(Sink& target, Compression method, int level, unsigned threads) : target_(&target), own_(method, level) {
    if (threads > 1) jobs_.emplace(threads, method, level);
  }

  // All frames but the last are full, however the writes are cut. A reader takes a short one for the end of a block.
  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, full_frame_bytes - pending_.size());
      bytes.remove_prefix(piece.size());
      if (piece.size() == full_frame_bytes && !jobs_) {
        own_.compress(piece).write_to(*target_);
      } else {
        pending_.append(piece);
        if (pending_.size() == full_frame_bytes) end_frame();
      }
    }
  }

  void flush() {
    if (!jobs_ || jobs_->empty()) return compress_here();  // No thread is woken for a small block.
    end_frame();
    while (!jobs_->empty()) jobs_->finish().frame.write_to(*target_);
  }

  FinalError& final_error() { return final_error_; }

 private:
  void end_frame() {
    if (!jobs_ || pending_.empty()) return compress_here();
    if (jobs_->full()) jobs_->finish().frame.write_to(*target_);
    std::swap(jobs_->vacant().plain, pending_);
    jobs_->start();
    pending_.clear();
  }

  void compress_here() {
    if (!pending_.empty()) own_.compress(pending_.view()).write_to(*target_);
    pending_.clear();
  }

  Sink* target_;
  Buffer pending_;
  Compressor own_;
  std::optional<Pipeline<CompressJob>> jobs_;
  FinalError final_error_;
};

FrameEncoder::FrameEncoder(Sink& target, Compression method, int level, unsigned threads)
    : impl_(std::make_unique<Impl>(target, method, level, thread_count(threads))) {}
FrameEncoder::~FrameEncoder() = default;

void FrameEncoder::write(std::string_view bytes) {
  impl_->final_error().guard([&] { impl_->write(bytes); });
}

void FrameEncoder::flush() {
  impl_->final_error().guard([&] { impl_->flush(); });
}

}  // namespace colwire
