#include "states/versions.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "base/cursor.hpp"
#include "base/fail.hpp"
#include "states/combinators.hpp"
#include "types/kind_table.hpp"

namespace colwire::states {
namespace {

/// Removes from `rest`, and returns, what `walker` passes before it stops next.
std::pair<std::string_view, Walker::Stop> advance(Walker& walker, std::string_view& rest) {
  const std::string_view before = rest;
  const Walker::Stop stop = walker.walk(rest);
  if (stop == Walker::Stop::needs_bytes) fail(ErrorCode::truncated, "an aggregate state ends too early");
  return {before.substr(0, before.size() - rest.size()), stop};
}

[[noreturn]] void fail_too_large(const Type& narrow) {
  fail(ErrorCode::type_mismatch,
       "an aggregate state holds a sum that does not fit in {}, as version 0 of the state requires; "
       "write revision 54452 or later",
       narrow.name());
}

/// Sums of floats are rounded, as servers round them, but may not become infinite.
void resize_float(std::string_view value, const Type& to, Buffer& out) {
  if (to.kind() == TypeKind::float64) {
    const std::uint32_t bits =
        value.size() == 2 ? std::uint32_t{load<std::uint16_t>(value.data())} << 16 : load<std::uint32_t>(value.data());
    return out.append_fixed(double{std::bit_cast<float>(bits)});
  }
  const auto wide = load<double>(value.data());
  const auto narrow = static_cast<float>(wide);
  if (std::isinf(narrow) && !std::isinf(wide)) fail_too_large(to);
  out.append(bytes_of(&narrow, 1).substr(sizeof narrow - to.width()));
}

void resize_integer(std::string_view value, const Type& to, Buffer& out) {
  const std::string_view low = value.substr(0, to.width());
  const bool negative = is_signed_integer(to.stored_as()) && (low.back() & 0x80) != 0;
  const char fill = negative ? '\xff' : '\0';
  if (value.find_first_not_of(fill, low.size()) != std::string_view::npos) fail_too_large(to);
  out.append(low);
  out.append_fill(to.width() - low.size(), fill);
}

void resize(std::string_view value, const Type& to, Buffer& out) {
  if (to.kind() == TypeKind::nullable) {
    out.push(value.front());
    if (value.size() > 1) resize(value.substr(1), to.child(0), out);
  } else if (is_float(to.kind())) {
    resize_float(value, to, out);
  } else {
    resize_integer(value, to, out);
  }
}

/// Version 1 of uniq without its flags and its sample of 64-bit hashes.
std::string_view main_sample(std::string_view state) {
  Cursor in(state);
  in.bytes(2);
  in.bytes(in.varuint() * sizeof(std::uint32_t));
  return state.substr(1, state.size() - in.rest().size() - 1);
}

}  // namespace

std::optional<Versioned> versioned_family(const Type& type) {
  const std::optional<State> state = try_describe(type);
  return state && state->follows_revision ? state->family : std::nullopt;
}

VersionConverter::VersionConverter(const Type& from, const Type& to) : upwards_(to.node().state_version != 0) {
  State source = describe(from);
  const State target = describe(to);
  walker_ =
      std::make_unique<Walker>(std::move(source.shape), /*stops_at_marks=*/source.call.version != target.call.version);
  family_ = source.family;
  if (family_ != Versioned::sum_map) return;
  entry_from_ = map_entry(source.call);
  entry_to_ = map_entry(target.call);
  for (const Type& type : entry_from_) entry_walkers_.push_back(std::make_unique<Walker>(row_form(type), false));
}

void VersionConverter::convert(std::string_view state, Buffer& out) {
  for (;;) {
    const auto [part, stop] = advance(*walker_, state);
    if (stop == Walker::Stop::after_mark) {
      convert_marked(part, out);
    } else {
      out.append(part);
    }
    if (stop == Walker::Stop::at_end) break;
  }
  if (!state.empty()) fail(ErrorCode::corrupt, "found {} bytes after an aggregate state", state.size());
}

void VersionConverter::convert_marked(std::string_view part, Buffer& out) const {
  if (family_ == Versioned::sum_map) {
    convert_entries(part, out);
  } else if (family_ == Versioned::bitmap) {
    // Version 1 starts with a digit that says whether any bitmap has been seen. Merges pass over a state with '0'.
    if (upwards_) out.push(part == std::string_view("\0\0", 2) ? '0' : '1');
    out.append(part.substr(upwards_ ? 0 : 1));
  } else if (family_ == Versioned::quantile_deterministic) {
    // Version 1 ends with the skip degree, which servers take to be 0 where it is missing.
    out.append(part.substr(0, part.size() - (upwards_ ? 0 : 1)));
    if (upwards_) out.push(0);
  } else {
    constexpr char no_wide_sample = 2;
    if (upwards_) out.push(no_wide_sample);
    out.append(upwards_ ? part : main_sample(part));
  }
}

void VersionConverter::convert_entries(std::string_view part, Buffer& out) const {
  Cursor in(part);
  const std::uint64_t entries = in.varuint();
  out.append_varuint(entries);
  // Counting bytes, not entries, since an entry of empty tuples has none.
  for (std::string_view rest = in.rest(); !rest.empty();) {
    for (std::size_t i = 0; i < entry_from_.size(); ++i) {
      const std::string_view value = advance(*entry_walkers_[i], rest).first;
      if (entry_from_[i] == entry_to_[i]) {
        out.append(value);
      } else {
        resize(value, entry_to_[i], out);
      }
    }
  }
}

}  // namespace colwire::states
