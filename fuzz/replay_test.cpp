// Runs the fuzz targets on their seeds and on what they once found, with any compiler.

#include <colwire/io.hpp>

#include <gtest/gtest.h>

#include <filesystem>

#include "base/cursor.hpp"
#include "targets.hpp"

namespace colwire::fuzz {
namespace {

const std::filesystem::path folder = COLWIRE_FUZZ_FOLDER;

std::string contents_of(const std::filesystem::path& path) {
  const std::unique_ptr<Source> source = file_source(path);
  std::string contents;
  for (std::string_view bytes; !(bytes = source->read()).empty();) contents += bytes;
  return contents;
}

/// From an allocation of the input's exact size, as libFuzzer gives it.
bool replay(const Target& target, std::string_view input) {
  const std::vector<char> copy(input.begin(), input.end());
  return target.run(Case({copy.data(), copy.size()}));
}

// A seed that is refused starts the fuzzer at an error message instead of inside the parser.
TEST(Fuzz, EveryTargetReadsEachOfItsSeedsToTheEnd) {
  for (const Target& target : targets) {
    const std::string seeds = contents_of(folder / "seeds" / (std::string(target.name) + ".gz"));
    std::size_t number = 0;
    for (Cursor in(seeds); !in.at_end(); ++number) {
      const std::string_view seed = in.bytes(in.fixed<std::uint32_t>());
      SCOPED_TRACE(fmt::format("seed {} of {}: {}", number, target.name, excerpt(Case(seed).bytes())));
      EXPECT_NO_THROW(EXPECT_TRUE(replay(target, seed)));
    }
    EXPECT_GE(number, 10U) << target.name;
  }
}

TEST(Fuzz, NoFindingComesBack) {
  std::size_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder / "findings")) {
    const std::string name = file.path().filename();
    const auto* const target = std::ranges::find(targets, name.substr(0, name.find('-')), &Target::name);
    ASSERT_NE(target, targets.end()) << name << " does not start with the name of a target";
    EXPECT_NO_THROW(replay(*target, contents_of(file.path()))) << name;
    ++count;
  }
  EXPECT_GT(count, 0U);
}

}  // namespace
}  // namespace colwire::fuzz
