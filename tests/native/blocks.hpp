#pragma once

#include <colwire/native.hpp>

#include <string>
#include <vector>

#include "print/printer.hpp"
#include "support/bytes.hpp"

// Blocks written by hand, and ways to decode and look at them.

namespace colwire::test {

using Lines = std::vector<std::string>;

/// The usual BlockInfo, as `revision` has it.
inline std::string block_info(std::uint64_t revision) {
  if (revision == 0) return {};
  return hex(revision < 54480 ? "01 00 02 ff ff ff ff 00" : "01 00 02 ff ff ff ff 03 00 00");
}

/// A block of one column, "c". From revision 54454, `body` starts with the byte that announces kinds.
inline std::string one_column(std::string_view type, std::uint64_t rows, const std::string& body,
                              std::uint64_t revision = 0) {
  return block_info(revision) + varuint(1) + varuint(rows) + str("c") + str(type) + body;
}

/// The end of a sparse column's runs.
inline std::string last_run(std::uint64_t defaults) { return varuint(defaults | std::uint64_t{1} << 62); }

inline std::string framed(std::string_view plain, Compression method = Compression::none) {
  std::string bytes;
  StringSink sink(bytes);
  FrameEncoder frames(sink, method);
  frames.write(plain);
  frames.finish();
  return bytes;
}

/// Adds to `blocks` as they come, so that they are there after an error too.
inline void decode_into(std::vector<Block>& blocks, const Chunks& chunks, const DecodeOptions& options = {}) {
  Decoder decoder(options);
  for (const std::string& chunk : chunks) {
    decoder.feed(chunk);
    while (std::optional<Block> block = decoder.next()) blocks.push_back(*block);
  }
  decoder.finish();
}

inline std::vector<Block> decode(const Chunks& chunks, const DecodeOptions& options = {}) {
  std::vector<Block> blocks;
  decode_into(blocks, chunks, options);
  return blocks;
}

inline Error decode_error(const Chunks& chunks, const DecodeOptions& options = {}) {
  return error_from([&] { decode(chunks, options); });
}

/// Each row as TSVRaw has it.
inline Lines texts_of(const Column& column) {
  const print::PrinterPtr printer = print::make_printer(column, {.style = print::Style::raw});
  Lines texts;
  for (std::size_t row = 0; row < column.size(); ++row) {
    const PaddedView text = printer->next(1).front();
    texts.emplace_back(text.data, text.size);
  }
  return texts;
}

}  // namespace colwire::test
