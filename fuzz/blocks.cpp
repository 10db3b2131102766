// Native and Buffers at each revision: whole, in chunks, borrowed, with columns passed over, and salvaged.

#include <colwire/io.hpp>

#include "promises.hpp"
#include "targets.hpp"

namespace colwire::fuzz {
namespace {

/// What is passed over is checked less, so a selection may read further, but never less far.
void check_selection(const Reading& whole, std::unique_ptr<Source> source, DecodeOptions options) {
  const bool known = !whole.blocks.empty() && !whole.blocks.front().schema().empty();
  options.columns = {known ? whole.blocks.front().schema().fields().back().name : "a"};
  const Reading part = read_all(open(std::move(source), options));
  if (!known || hit_limit(part.error)) return;
  require(!part.blocks.empty(), "a selection failed where all columns are read");
  const Block& selected = part.blocks.front();
  check_same(Block(selected.schema(), {whole.blocks.front().column(options.columns.front())}), selected);
}

Reading salvage_all(std::unique_ptr<Source> source, const DecodeOptions& options) {
  return read_all(salvage(std::move(source), options,
                          [](const Loss& loss) { require(loss.begin <= loss.end, "a loss ends before it begins"); }));
}

}  // namespace

bool blocks(Case input) {
  DecodeOptions options{
      .revision = input.one_of(revisions), .binary_types = input.flag(), .compressed = input.flag(), .limits = limits};
  const bool buffers = input.flag();
  if (buffers && refusal_of([&] { options.buffers_schema = Schema::parse(input.line(), limits); })) return false;
  const bool salvaging = input.flag();
  const bool selecting = input.flag();
  const std::size_t chunk_size = input.one_of(chunk_sizes);
  const bool has_frames = options.compressed || options.revision >= 54478;
  const std::string bytes = !input.flag() && has_frames ? sealed(input.bytes()) : std::string(input.bytes());

  const Reading whole =
      salvaging ? salvage_all(in_chunks(bytes, chunk_size), options) : read_all(open(in_chunks(bytes, 0), options));
  for (const Block& block : whole.blocks) check_promises(block, input);
  if (!salvaging && chunk_size != 0) check_same(whole, read_all(open(in_chunks(bytes, chunk_size), options)), "chunks");
  if (!salvaging) {
    const Reading borrowed = read_all(open(to_borrow_from(bytes, chunk_size == 100 ? chunk_size : 0), options));
    check_same(whole, borrowed, "borrowing");
    for (const Block& block : borrowed.blocks) check_promises(block, input);
  }
  if (!salvaging && selecting) check_selection(whole, in_chunks(bytes, chunk_size), options);
  return !whole.error && !whole.blocks.empty();
}

}  // namespace colwire::fuzz
