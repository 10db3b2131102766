#include "harness.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/bytes.hpp"
#include "compress/city_hash.hpp"
#include "compress/frame_header.hpp"

namespace colwire::fuzz {
namespace {

class ChunkSource final : public Source {
 public:
  ChunkSource(std::string_view bytes, std::size_t size) : rest_(bytes), size_(size == 0 ? bytes.size() : size) {}

  std::string_view read() override {
    const std::string_view next = rest_.substr(0, size_);
    rest_.remove_prefix(next.size());
    chunk_ = std::vector(next.begin(), next.end());
    return {chunk_.data(), chunk_.size()};
  }

 private:
  std::string_view rest_;
  std::size_t size_;
  std::vector<char> chunk_;
};

class AdjoiningSource final : public Source {
 public:
  AdjoiningSource(std::string_view bytes, std::size_t size)
      : all_(std::make_shared<std::vector<char>>(bytes.begin(), bytes.end())),
        rest_(all_->data(), all_->size()),
        size_(size == 0 ? bytes.size() : size) {}

  std::string_view read() override {
    const std::string_view next = rest_.substr(0, size_);
    rest_.remove_prefix(next.size());
    return next;
  }

  Owner owner() const override { return all_; }
  Readiness readiness() const override { return Readiness::always; }

 private:
  std::shared_ptr<std::vector<char>> all_;
  std::string_view rest_;
  std::size_t size_;
};

void seal(std::span<char> rest) {
  while (rest.size() >= frame_prefix_bytes) {
    const std::optional<FrameHeader> header = peek_frame_header({rest.data(), rest.size()});
    const bool whole = header && header->wire_bytes() <= rest.size();
    const std::span<char> body = whole ? rest.first(header->wire_bytes()).subspan(frame_prefix_bytes) : rest;
    const bool plain = whole && header->method == Method::none;
    if (!whole || (plain && body.size() != header->plain_bytes)) {
      rest = rest.subspan(1);
      continue;
    }
    if (plain) seal(body);  // It may hold the frames of a detached column.
    store(rest.data(), city_hash128({&rest[frame_checksum_bytes], frame_header_bytes}, {body.data(), body.size()}));
    rest = rest.subspan(header->wire_bytes());
  }
}

}  // namespace

Case::Case(std::string_view input) {
  if (input.size() < sizeof(choices_)) return;
  choices_ = load<std::uint64_t>(input.data());
  bytes_ = input.substr(sizeof(choices_));
}

std::size_t Case::pick(std::size_t count) {
  const std::size_t choice = choices_ % std::bit_ceil(count) % count;
  choices_ /= std::bit_ceil(count);
  return choice;
}

std::string_view Case::line() {
  const std::string_view line = bytes_.substr(0, bytes_.find('\n'));
  bytes_.remove_prefix(std::min(line.size() + 1, bytes_.size()));
  return line;
}

std::unique_ptr<Source> in_chunks(std::string_view bytes, std::size_t size) {
  return std::make_unique<ChunkSource>(bytes, size);
}

std::unique_ptr<Source> to_borrow_from(std::string_view bytes, std::size_t size) {
  return std::make_unique<AdjoiningSource>(bytes, size);
}

std::string sealed(std::string_view bytes) {
  std::string copy(bytes);
  seal(copy);
  return copy;
}

}  // namespace colwire::fuzz
