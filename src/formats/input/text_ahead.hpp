#pragma once

#include <colwire/block.hpp>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/workers.hpp"
#include "formats/input/kept_text.hpp"

// Text is cut into stretches of one size, and a block always ends with the first row that reaches a stretch's end.
// So a job can parse a stretch if it can guess where that row ends. The reader takes the job's blocks only if it has
// itself arrived exactly there, and otherwise parses the stretch again. A wrong guess costs time and nothing else.

namespace colwire::formats {

struct ParsedStretch {
  struct MarkedBlock {
    Block block;
    std::map<std::string, std::vector<std::uint8_t>> missing;  ///< What `on_missing` is to be told.
  };

  std::uint64_t begin = 0;  ///< The offsets of its rows.
  std::uint64_t end = 0;
  std::uint64_t lines = 0;
  bool is_utf8 = true;
  std::deque<MarkedBlock> blocks{};
};

/// Has jobs parse the stretches after the one that a reader is in.
class TextAhead {
 public:
  /// For the stretch that starts at `offset`, from `text` that starts one byte before it. Any thread may call it. It
  /// throws an `Error` at anything that only the reader can judge.
  using Parse = std::function<ParsedStretch(std::unique_ptr<Source> text, std::uint64_t offset)>;

  /// `text` must outlive this.
  TextAhead(KeptText& text, std::uint64_t stretch_bytes, unsigned threads, Parse parse);

  /// The rows from `offset` on, if a job has parsed just those. @pre A block starts there.
  std::optional<ParsedStretch> take(std::uint64_t offset);

 private:
  struct Job {
    explicit Job(const Parse* how) : parse(how) {}
    void run();

    const Parse* parse;
    std::uint64_t offset = 0;
    std::unique_ptr<Source> text;
    std::optional<ParsedStretch> result;
  };

  void start_jobs();

  KeptText* text_;
  std::uint64_t stretch_bytes_;
  std::size_t most_jobs_;
  Parse parse_;
  std::uint64_t next_ = 0;  // Where the first stretch starts that no job was given.
  Pipeline<Job> jobs_;
};

}  // namespace colwire::formats
