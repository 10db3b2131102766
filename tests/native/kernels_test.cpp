// The vector kernels against plain loops, on each instruction set that this machine has.

#include <algorithm>
#include <numeric>

#include "base/pool.hpp"
#include "simd/checks.hpp"
#include "simd/strings.hpp"
#include "support/bytes.hpp"
#include "support/targets.hpp"

namespace colwire::test {
namespace {

/// Strings with lengths on both sides of every step and of the two-byte length, in both forms.
struct StringRun {
  StringRun() {
    for (const std::size_t size :
         {0, 1, 31, 32, 33, 0, 63, 64, 65, 127, 128, 129, 191, 192, 193, 255, 256, 257, 16383, 700, 2, 0, 5}) {
      std::string text(size, '\0');
      std::iota(text.begin(), text.end(), static_cast<char>(size));
      add(text);
    }
  }

  void add(const std::string& text) {
    wire += str(text);
    bytes += text;
    wire_ends.push_back(wire.size());
    offsets.push_back(bytes.size());
  }

  std::size_t rows() const { return offsets.size() - 1; }

  std::string wire;
  std::string bytes;
  std::vector<std::uint64_t> wire_ends{0};
  std::vector<std::uint64_t> offsets{0};
};

constexpr std::array<std::uint64_t, 4> typical_lengths{0, 30, 60, 1000};

/// Searches the first `size` bytes, and returns how many rows that gave.
std::size_t check_find(const StringRun& run, std::size_t size, std::size_t rows, std::uint64_t typical) {
  const std::vector<char> in(run.wire.data(), run.wire.data() + size);
  std::vector<std::uint64_t> ends(rows);
  simd::StringSearch search{{in.data(), size}, rows, 0, ends.data()};
  simd::find_strings(search, typical);
  const std::size_t done = rows - search.rows;
  EXPECT_EQ(search.end, run.wire_ends.at(done));
  EXPECT_EQ(search.ends, ends.data() + done);
  EXPECT_TRUE(std::equal(ends.data(), ends.data() + done, run.wire_ends.data() + 1));
  return done;
}

std::size_t check_join(const StringRun& run, std::size_t room, std::uint64_t typical) {
  const std::string bytes = run.bytes + std::string(buffer_padding, '\0');
  std::vector<char> out(room + buffer_padding);
  simd::StringJoin join{bytes.data(), run.offsets.data(), run.rows(), out.data(), out.data() + room};
  simd::join_strings(join, typical);
  const std::size_t done = run.rows() - join.rows;
  EXPECT_EQ(join.offsets, run.offsets.data() + done);
  EXPECT_LE(run.wire_ends.at(done), room);
  EXPECT_TRUE(std::string(out.data(), join.out) == run.wire.substr(0, run.wire_ends[done]));
  return done;
}

TEST(Kernels, StringsAreFoundByTheirLengthsAndJoinedWhole) {
  const StringRun run;
  on_every_target([&] {
    for (const std::uint64_t typical : typical_lengths) {
      for (std::size_t row = 1; row <= run.rows(); ++row) {
        const std::size_t end = run.wire_ends[row];
        EXPECT_EQ(check_find(run, run.wire.size(), row, typical), row);
        const std::size_t start = run.wire_ends[row - 1];
        EXPECT_LT(check_find(run, start + 1, run.rows(), typical), row);
        EXPECT_EQ(check_find(run, start + 2, row, typical), row);
        EXPECT_LT(check_join(run, end - 1, typical), row);
        EXPECT_GE(check_join(run, end + 1, typical), row);
      }
    }
  });
}

TEST(Kernels, LengthsAreTakenOutOfStringsOfAnySize) {
  for (const std::size_t filler : {0, 400, 5000}) {  // Empty strings, which make the others less typical.
    StringRun run;
    for (const std::size_t size : {16384, 16385, 3}) run.add(std::string(size, 'x'));
    for (std::size_t i = 0; i < filler; ++i) run.add("");
    const std::string padded = run.wire + std::string(buffer_padding, '\0');
    on_every_target([&] {
      std::vector<char> bytes(padded.size());
      std::vector<std::uint64_t> offsets(run.offsets.size(), 1);
      simd::strip_lengths({padded.data(), run.wire.size()}, run.wire_ends, bytes.data(), offsets.data());
      EXPECT_EQ(offsets, run.offsets);
      EXPECT_TRUE(std::string(bytes.data(), run.bytes.size()) == run.bytes);
    });
  }
}

TEST(Kernels, StringsStopBeforeALengthWithAByteTooMany) {
  StringRun run;
  run.wire += hex("81 00 61 00 00");
  on_every_target([&] {
    for (const std::uint64_t typical : typical_lengths) {
      EXPECT_EQ(check_find(run, run.wire.size(), run.rows() + 3, typical), run.rows());
    }
  });
}

TEST(Kernels, StringsStopBeforeALengthOfThreeBytes) {
  StringRun run;
  const std::size_t short_ones = run.rows();
  run.add(std::string(simd::longest_kernel_string + 1, 'x'));
  run.add(std::string(600, 'y'));
  on_every_target([&] {
    for (const std::uint64_t typical : typical_lengths) {
      EXPECT_EQ(check_find(run, run.wire.size(), run.rows(), typical), short_ones);
      EXPECT_EQ(check_join(run, run.wire.size(), typical), short_ones);
    }
  });
}

TEST(Kernels, ADecreaseIsFoundAtAnyPositionAndAcrossTheSignBit) {
  on_every_target([] {
    for (std::size_t size = 0; size < 36; ++size) {
      std::vector<std::uint64_t> offsets(size);
      for (std::size_t i = 0; i < size; ++i) offsets[i] = (std::uint64_t{1} << 63) - 8 + i / 2;
      EXPECT_TRUE(simd::never_decreases(offsets));
      for (std::size_t at = 1; at < size; ++at) {
        std::vector<std::uint64_t> falling = offsets;
        falling[at] = falling[at - 1] - 1;
        EXPECT_FALSE(simd::never_decreases(falling)) << at << " of " << size;
      }
    }
  });
}

template <typename T>
void check_largest() {
  EXPECT_EQ(simd::largest_index({}, sizeof(T)), 0U);
  constexpr T large = std::numeric_limits<T>::max() - 1;
  for (const std::size_t size : {1, 7, 64, 131}) {
    for (std::size_t at = 0; at < size; ++at) {
      std::vector<T> values(size, 3);
      values[at] = large;
      EXPECT_EQ(simd::largest_index({reinterpret_cast<const char*>(values.data()), size * sizeof(T)}, sizeof(T)),
                large);
    }
  }
}

TEST(Kernels, TheLargestIndexIsFoundAtAnyPosition) {
  on_every_target([] {
    check_largest<std::uint8_t>();
    check_largest<std::uint16_t>();
    check_largest<std::uint32_t>();
    check_largest<std::uint64_t>();
  });
}

TEST(Kernels, EqualBytesAreCounted) {
  on_every_target([] {
    for (std::size_t size = 0; size < 800; size += 1 + size / 16) {
      std::vector<std::uint8_t> bytes(size);
      for (std::size_t i = 0; i < size; i += 3) bytes[i] = 255;
      EXPECT_EQ(simd::count_equal(bytes, 255), (size + 2) / 3);
      EXPECT_EQ(simd::count_equal(bytes, 0), size - (size + 2) / 3);
    }
  });
}

}  // namespace
}  // namespace colwire::test
