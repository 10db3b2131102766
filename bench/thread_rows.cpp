// What a second thread gains on `logs`, and what share of the work no thread can take from the first.

#include <ctime>
#include <future>

#include "bare.hpp"
#include "base/workers.hpp"
#include "row.hpp"
#include "streams.hpp"
#include "text.hpp"

namespace colwire::bench {
namespace {

using Work = std::function<void(unsigned threads)>;

std::shared_ptr<const std::string> zstd_frames(const Dataset& data) {
  return std::make_shared<const std::string>(encoded(data.blocks, {.compression = Compression::zstd}));
}

Work parse_in_threads(const Dataset& data, const std::string& format) {
  const auto text = std::make_shared<const std::string>(read_file(data.in_format(format).whole));
  const auto parse = [=, &data](unsigned threads) {
    return formats::open(memory_source(*text, text), parsing_options(data, format, threads));
  };
  data.require_checksum(consume(parse(2)));
  return [=](unsigned threads) { drain(parse(threads)); };
}

Work print_in_threads(const Dataset& data) {
  const auto options = [](unsigned threads) {
    formats::OutputOptions shared = text_options("JSONEachRow");
    shared.threads = threads;
    return shared;
  };
  require_same_text(data, options(2));
  return
      [=, &data](unsigned threads) { print(open(lasting_source(data.bytes), {.threads = threads}), options(threads)); };
}

Work decode_zstd_in_threads(const Dataset& data) {
  const auto decode = [frames = zstd_frames(data)](unsigned threads) {
    return open(memory_source(*frames, frames), {.compressed = true, .threads = threads});
  };
  data.require_checksum(consume(decode(2)));
  return [=](unsigned threads) { drain(decode(threads)); };
}

Work encode_zstd_in_threads(const Dataset& data) {
  const auto options = [](unsigned threads) {
    return EncodeOptions{.compression = Compression::zstd, .threads = threads};
  };
  data.require_checksum(consume(open(memory_source(encoded(data.blocks, options(2))), {.compressed = true})));
  return [=, &data](unsigned threads) { encode(data.blocks, *file_sink("/dev/null"), options(threads)); };
}

/// The most that two threads can give here: two CPUs may be one core's hyperthreads.
Work bare_zstd_in_threads(const Dataset& data) {
  const auto frames = zstd_frames(data);
  return [frames, bodies = frame_bodies(*frames)](unsigned threads) {
    const std::span<const FrameBody> all = bodies;
    if (threads == 1) return decompress_bare(Compression::zstd, all);
    auto other = std::async(std::launch::async, decompress_bare, Compression::zstd, all.first(all.size() / 2));
    decompress_bare(Compression::zstd, all.subspan(all.size() / 2));
    other.get();
  };
}

Result gain_against_control(const Work& work, const Work& control) {
  const auto both = [](const Work& each) {
    return std::vector{timing("two threads", [&] { each(2); }), timing("one thread", [&] { each(1); })};
  };
  const Result times = measure({0, both(work), both(control)});
  const auto time_left = [](const std::vector<Score>& scores) { return scores[0].cost / scores[1].cost; };
  return {Quantity::gain,
          0,
          {{.name = "colwire", .cost = time_left(times.ours)}},
          {{.name = "the control", .cost = time_left(times.theirs)}}};
}

Result serial_share(const Work& work) {
  const auto cpu_seconds = [&] {
    const std::clock_t start = std::clock();
    work(2);
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  const auto outside_jobs = [&] {
    const double before = seconds_in_jobs();
    const double all = cpu_seconds();
    return all - (seconds_in_jobs() - before);
  };
  return measure({0, {{"outside jobs", outside_jobs}}, {{"all CPU time", cpu_seconds}}}, Quantity::time);
}

}  // namespace

void add_thread_rows(Rows& rows) {
  const auto add = [&](const std::string& id, const std::string& label,
                       const std::function<Work(const Dataset&)>& work) {
    rows.push_back({"threads/gain/" + id, "gain from a second thread, " + label, 0.9,
                    [=] { return gain_against_control(work(load("logs")), bare_zstd_in_threads(load("logs"))); }});
    rows.push_back(
        {"threads/serial/" + id, "serial share, " + label, 0.1, [=] { return serial_share(work(load("logs"))); }});
  };
  add("csv_in", "CSV in", [](const Dataset& data) { return parse_in_threads(data, "CSV"); });
  add("json_in", "JSONEachRow in", [](const Dataset& data) { return parse_in_threads(data, "JSONEachRow"); });
  add("json_out", "JSONEachRow out", print_in_threads);
  add("zstd_in", "ZSTD in", decode_zstd_in_threads);
  add("zstd_out", "ZSTD out", encode_zstd_in_threads);
}

}  // namespace colwire::bench
