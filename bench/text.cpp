#include "text.hpp"

#include <stdexcept>

#include "streams.hpp"

namespace colwire::bench {
namespace {

class ComparingSink final : public Sink {
 public:
  explicit ComparingSink(std::string_view expected) : expected_(expected) {}

  void write(std::string_view bytes) override {
    require(expected_.starts_with(bytes));
    expected_.remove_prefix(bytes.size());
  }

  void finish() override { require(expected_.empty()); }

 private:
  static void require(bool same) {
    if (!same) throw std::runtime_error("colwire's text differs from ClickHouse's");
  }

  std::string_view expected_;
};

}  // namespace

formats::OutputOptions text_options(const std::string& format) {
  return {.format = formats::Format::parse(format), .timezone = "UTC"};
}

void print(Reader reader, const formats::OutputOptions& options, std::unique_ptr<Sink> sink) {
  Writer writer = formats::create(std::move(sink), reader.schema(), options);
  while (const std::optional<Block> block = reader.next()) writer.write(*block);
  writer.finish();
}

formats::InputOptions parsing_options(const Dataset& data, const std::string& format, unsigned threads) {
  return {.format = formats::Format::parse(format), .structure = data.schema(), .timezone = "UTC", .threads = threads};
}

void require_same_text(const Dataset& data, const formats::OutputOptions& options) {
  const std::string expected = read_file(data.in_format(options.format->name()).whole);
  print(open(lasting_source(data.bytes)), options, std::make_unique<ComparingSink>(expected));
}

}  // namespace colwire::bench
