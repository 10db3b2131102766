#pragma once

#include <colwire/stream.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace colwire {

/// A source that may also be read at any place, as a Parquet file must be. Use it in order or by ranges, not both.
class RangedSource : public Source {
 public:
  /// Nothing if it can be read only in order after all, as a pipe can.
  virtual std::optional<std::uint64_t> size() = 0;

  /// Fills all of `room` or throws. @pre The range lies within `size`.
  virtual void read_at(std::uint64_t offset, std::span<char> room) = 0;

  /// After the last range. Throws if the ranges may have come from different versions of the file.
  virtual void confirm_unchanged() {}
};

/// `source`, if it can be read by ranges.
inline RangedSource* ranges_of(Source& source) {
  auto* const ranged = dynamic_cast<RangedSource*>(&source);
  return ranged != nullptr && ranged->size() ? ranged : nullptr;
}

/// A file that has no name and ends with the object. It is in the folder that TMPDIR names.
class SpoolFile {
 public:
  SpoolFile();

  Sink& sink() { return *sink_; }

  /// All that `sink` has taken. The source keeps the file.
  std::unique_ptr<Source> source() const;

 private:
  int descriptor_;
  std::unique_ptr<Sink> sink_;
};

}  // namespace colwire
