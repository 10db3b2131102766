#include "io/deflater.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "base/fail.hpp"

namespace colwire {
namespace {

constexpr std::size_t deflated_piece_bytes = std::size_t{1} << 20;

/// The method, no flags, no time, and Unix.
constexpr std::string_view gzip_header("\x1f\x8b\x08\0\0\0\0\0\0\x03", 10);

}  // namespace

void Deflater::Piece::run() {
  Buffer tables = Buffer::uninitialized(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.as<std::uint8_t>().data();
  stream->level_buf_size = tables.size();
  stream->flush = is_last ? NO_FLUSH : SYNC_FLUSH;
  stream->end_of_stream = is_last ? 1 : 0;
  stream->next_in = text.as<std::uint8_t>().data() + history;
  stream->avail_in = text.size() - history;

  int status = history == 0 ? COMP_OK : isal_deflate_set_dict(stream.get(), text.as<std::uint8_t>().data(), history);
  while (status == COMP_OK && stream->avail_out == 0) {
    constexpr std::size_t longest_ending = 1024;
    stream->next_out = reinterpret_cast<std::uint8_t*>(deflated.room(stream->avail_in + longest_ending));
    stream->avail_out = deflated.capacity() - deflated.size();
    status = isal_deflate(stream.get());
    deflated.commit(reinterpret_cast<char*>(stream->next_out));
  }
  if (status != COMP_OK || stream->avail_in != 0) fail(ErrorCode::io, "cannot compress as gzip: status {}", status);
}

void Deflater::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, deflated_piece_bytes - next_.text.size());
    bytes.remove_prefix(part.size());
    const std::size_t start = next_.text.size();
    next_.text.append(part);
    checksum_ = crc32_gzip_refl(checksum_, next_.text.as<std::uint8_t>().data() + start, part.size());
    size_ += part.size();
    if (next_.text.size() == deflated_piece_bytes) end_piece(false);
  }
}

void Deflater::flush(bool is_last) {
  if (is_last || next_.text.size() != next_.history) end_piece(is_last);
  while (!jobs_.empty()) write_oldest();
  const std::array ending{checksum_, size_};
  if (is_last) sink_->write(bytes_of(ending.data(), ending.size()));
}

void Deflater::end_piece(bool is_last) {
  if (jobs_.full()) write_oldest();
  Piece& piece = jobs_.vacant() = std::exchange(next_, {});
  piece.is_last = is_last;
  next_.history = std::min<std::size_t>(piece.text.size(), ISAL_DEF_HIST_SIZE);
  next_.text.room(piece.text.size());
  next_.text.append(piece.text.view().substr(piece.text.size() - next_.history));
  jobs_.start();
  if (!has_helpers_) write_oldest();
}

void Deflater::write_oldest() {
  const Piece piece = std::move(jobs_.finish());
  if (!std::exchange(has_header_, true)) sink_->write(gzip_header);
  sink_->write(piece.deflated.view());
}

}  // namespace colwire
