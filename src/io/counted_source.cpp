#include <colwire/io.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "io/ranged_source.hpp"

namespace colwire {
namespace {

class CountedSource final : public RangedSource {
 public:
  CountedSource(std::unique_ptr<Source> source, std::function<void(std::size_t)> on_bytes)
      : source_(std::move(source)), on_bytes_(std::move(on_bytes)) {}

  std::string_view read() override { return count(source_->read()); }
  std::string_view read_into(std::span<char> room) override { return count(source_->read_into(room)); }

  Owner owner() const override { return source_->owner(); }
  Readiness readiness() const override { return source_->readiness(); }
  std::string name() const override { return source_->name(); }

  std::optional<std::uint64_t> size() override {
    ranges_ = ranges_of(*source_);
    return ranges_ != nullptr ? ranges_->size() : std::nullopt;
  }

  void read_at(std::uint64_t offset, std::span<char> room) override {
    ranges_->read_at(offset, room);
    on_bytes_(room.size());
  }

  void confirm_unchanged() override { ranges_->confirm_unchanged(); }

 private:
  std::string_view count(std::string_view bytes) const {
    on_bytes_(bytes.size());
    return bytes;
  }

  std::unique_ptr<Source> source_;
  RangedSource* ranges_ = nullptr;
  std::function<void(std::size_t)> on_bytes_;
};

}  // namespace

std::unique_ptr<Source> counted_source(std::unique_ptr<Source> source, std::function<void(std::size_t)> on_read) {
  if (!on_read) return source;
  return std::make_unique<CountedSource>(std::move(source), std::move(on_read));
}

}  // namespace colwire
