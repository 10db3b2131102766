#include "compress/frame_header.hpp"

#include "base/bytes.hpp"
#include "base/fail.hpp"
#include "compress/city_hash.hpp"

namespace colwire {
namespace {

constexpr std::uint32_t server_max_frame_bytes = 1U << 30;

bool is_plausible(const FrameHeader& header) {
  return !method_name(header.method).empty() && header.stored_bytes > frame_header_bytes &&
         header.stored_bytes <= server_max_frame_bytes && header.plain_bytes != 0 &&
         header.plain_bytes <= server_max_frame_bytes;
}

}  // namespace

FrameHeader FrameHeader::read(const char* header) {
  return {load<Method>(header), load<std::uint32_t>(header + 1), load<std::uint32_t>(header + 5)};
}

void FrameHeader::write(char* header) const { store(store(store(header, method), stored_bytes), plain_bytes); }

void FrameHeader::check(std::uint64_t max_frame_bytes) const {
  if (method_name(method).empty()) {
    fail(ErrorCode::corrupt, "expected a compression frame, found the unknown method byte {:#04x}",
         static_cast<unsigned>(method));
  }
  if (stored_bytes < frame_header_bytes) {
    fail(ErrorCode::corrupt, "expected a compressed size of at least {}, found {}", frame_header_bytes, stored_bytes);
  }
  if (plain_bytes == 0) fail(ErrorCode::corrupt, "expected a decompressed size of at least 1, found 0");
  if (const std::uint64_t body_bytes = stored_bytes - frame_header_bytes; body_bytes > max_frame_bytes) {
    fail_limit(fmt::format("a compression frame of {} bytes", body_bytes), "max_frame_bytes", max_frame_bytes);
  }
  if (plain_bytes > max_frame_bytes) {
    fail_limit(fmt::format("a frame that decompresses to {} bytes", plain_bytes), "max_frame_bytes", max_frame_bytes);
  }
}

std::optional<FrameHeader> peek_frame_header(std::string_view bytes) {
  if (bytes.size() < frame_prefix_bytes) return std::nullopt;
  const FrameHeader header = FrameHeader::read(bytes.data() + frame_checksum_bytes);
  return is_plausible(header) ? std::optional(header) : std::nullopt;
}

bool starts_with_intact_frame(std::string_view bytes) {
  if (bytes.size() < frame_prefix_bytes) return false;
  const std::string_view header = bytes.substr(frame_checksum_bytes, frame_header_bytes);
  const std::uint64_t size = FrameHeader::read(header.data()).wire_bytes();
  return size >= frame_prefix_bytes && size <= bytes.size() &&
         load<Hash128>(bytes.data()) == city_hash128(header, bytes.substr(0, size).substr(frame_prefix_bytes));
}

}  // namespace colwire
