#include "peak_memory.hpp"

#include <fmt/core.h>

#include <fstream>
#include <iostream>

#include "driver.hpp"
#include "streams.hpp"
#include "text.hpp"

namespace colwire::bench {
namespace {

double peak_resident_bytes() {
  constexpr std::string_view key = "VmHWM:";
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stod(line.substr(key.size())) * 1024;
  }
  throw std::runtime_error("/proc/self/status does not give the peak memory");
}

class RepeatedFile final : public Source {
 public:
  RepeatedFile(std::filesystem::path path, int repeats) : path_(std::move(path)), left_(repeats) {}

  std::string_view read() override {
    const std::string_view bytes = file_->read();
    if (!bytes.empty() || --left_ <= 0) return bytes;
    file_ = file_source(path_);
    return file_->read();
  }

  Readiness readiness() const override { return Readiness::always; }

 private:
  std::filesystem::path path_;
  int left_;
  std::unique_ptr<Source> file_ = file_source(path_);
};

void pass_through_parquet(Reader reader, unsigned threads) {
  const std::filesystem::path file = COLWIRE_BENCH_OUTPUT "/peak.parquet";
  Writer writer = formats::create(file, reader.schema(), {.threads = threads});
  while (const std::optional<Block> block = reader.next()) writer.write(*block);
  writer.finish();
  drain(formats::open(file, {.threads = threads}));
  remove(file);
}

}  // namespace

double peak_memory_of(const std::filesystem::path& file, const std::string& format, const Schema& schema, int repeats) {
  Driver process({"/proc/self/exe", std::string(peak_memory_flag), file});
  return process.ask(fmt::format("{} {} {}", repeats, format, schema.to_string())).cost;
}

void serve_peak_memory(const std::filesystem::path& file) {
  constexpr unsigned threads = 2;
  int repeats = 0;
  std::string format;
  std::string structure;
  std::getline(std::cin >> repeats >> format, structure);
  if (format == "Parquet") {
    pass_through_parquet(open(std::make_unique<RepeatedFile>(file, repeats), {.threads = threads}), threads);
    return fmt::print("{} 0\n", peak_resident_bytes());
  }
  Reader reader = formats::open(
      std::make_unique<RepeatedFile>(file, repeats),
      {.format = formats::Format::parse(format), .structure = Schema::parse(structure), .threads = threads});
  formats::OutputOptions printing = text_options("JSONEachRow");
  printing.threads = threads;
  Writer text = formats::create(file_sink("/dev/null"), reader.schema(), printing);
  Writer frames = create("/dev/null", reader.schema(), {.compression = Compression::lz4, .threads = threads});
  while (const std::optional<Block> block = reader.next()) {
    text.write(*block);
    frames.write(*block);
  }
  fmt::print("{} 0\n", peak_resident_bytes());
}

}  // namespace colwire::bench
