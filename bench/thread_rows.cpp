// Two threads against one, on `logs`.

#include <future>

#include "bare.hpp"
#include "row.hpp"
#include "streams.hpp"
#include "text.hpp"

namespace colwire::bench {
namespace {

Result two_against_one(const Dataset& data, const std::function<void(unsigned threads)>& work,
                       Kernels kernels = Kernels::both) {
  return measure({data.bytes.size(),
                  {timing("two threads", [&] { work(2); })},
                  {timing("one thread", [&] { work(1); })},
                  kernels});
}

Result decode_zstd_in_threads() {
  const Dataset& data = load("logs");
  const std::string frames = encoded(data.blocks, {.compression = Compression::zstd});
  return two_against_one(data, [&](unsigned threads) {
    data.require_checksum(consume(open(memory_source(frames), {.compressed = true, .threads = threads})));
  });
}

Result encode_zstd_in_threads() {
  const Dataset& data = load("logs");
  const auto options = [](unsigned threads) {
    return EncodeOptions{.compression = Compression::zstd, .threads = threads};
  };
  data.require_checksum(consume(open(memory_source(encoded(data.blocks, options(2))), {.compressed = true})));
  CopyingSink sink;
  return two_against_one(data, [&](unsigned threads) { encode(data.blocks, sink, options(threads)); });
}

Result print_in_threads() {
  const Dataset& data = load("logs");
  const auto options = [](unsigned threads) {
    formats::OutputOptions shared = text_options("JSONEachRow");
    shared.threads = threads;
    return shared;
  };
  require_same_text(data, options(2));
  return two_against_one(data, [&](unsigned threads) { print(open(memory_source(data.bytes)), options(threads)); });
}

/// The most that two threads can give here: two CPUs may be one core's hyperthreads.
Result bare_zstd_in_threads() {
  const Dataset& data = load("logs");
  const std::string frames = encoded(data.blocks, {.compression = Compression::zstd});
  const std::vector<FrameBody> bodies = frame_bodies(frames);
  const std::span<const FrameBody> all = bodies;
  const auto decompress = [&](unsigned threads) {
    if (threads == 1) return decompress_bare(Compression::zstd, all);
    auto other = std::async(std::launch::async, decompress_bare, Compression::zstd, all.first(all.size() / 2));
    decompress_bare(Compression::zstd, all.subspan(all.size() / 2));
    other.get();
  };
  return two_against_one(data, decompress, Kernels::neither);
}

}  // namespace

void add_thread_rows(Rows& rows) {
  rows.push_back({"threads/zstd_decode", "two threads, ZSTD decode, `logs`", 1.6, decode_zstd_in_threads});
  rows.push_back({"threads/zstd_encode", "two threads, ZSTD encode, `logs`", 1.6, encode_zstd_in_threads});
  rows.push_back({"threads/print", "two threads, Native to JSONEachRow, `logs`", 1.6, print_in_threads});
  rows.push_back({"threads/control", "two threads, bare libzstd decode, as a control", {}, bare_zstd_in_threads});
}

}  // namespace colwire::bench
