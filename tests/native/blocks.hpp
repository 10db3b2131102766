#pragma once

#include <colwire/native.hpp>

#include <cstdlib>
#include <memory>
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

/// The first `count` blocks from chunks that have one owner and adjoin. Bytes follow them, so that the last column can
/// be borrowed too.
inline std::vector<Block> decode_borrowing(const Chunks& chunks, std::size_t count, const DecodeOptions& options = {}) {
  const auto all = std::make_shared<std::string>();
  for (const std::string& chunk : chunks) *all += chunk;
  all->append(buffer_padding, '\xff');
  Decoder decoder(options);
  std::vector<Block> blocks;
  std::string_view rest = *all;
  for (const std::string& chunk : chunks) {
    decoder.feed(&chunk == &chunks.back() ? rest : rest.substr(0, chunk.size()), all);
    rest.remove_prefix(chunk.size());
    for (std::optional<Block> block; blocks.size() < count && (block = decoder.next());) blocks.push_back(*block);
    if (blocks.size() == count) break;
  }
  return blocks;
}

/// With COLWIRE_TEST_BORROWED set, the tests get columns that borrow their bytes. Each suite is run both ways.
inline std::vector<Block> decode(const Chunks& chunks, const DecodeOptions& options = {}) {
  std::vector<Block> blocks;
  decode_into(blocks, chunks, options);
  const bool borrows = std::getenv("COLWIRE_TEST_BORROWED") != nullptr && !blocks.empty();
  return borrows ? decode_borrowing(chunks, blocks.size(), options) : blocks;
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
