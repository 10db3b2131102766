// Writes a Native file from C++ values, and reads it back.

#include <colwire/colwire.hpp>

#include <iostream>

namespace cw = colwire;

namespace {

void write_events(const std::string& path) {
  cw::BlockBuilder builder(cw::Schema::parse("id UInt64, tags Array(LowCardinality(String)), doc JSON"));
  builder.column<std::uint64_t>("id").extend(std::vector<std::uint64_t>{1, 2});
  auto tags = builder.column<cw::List<std::string_view>>("tags");
  tags.append(std::vector<std::string>{"new", "mobile"});
  tags.append(std::vector<std::string>{});
  builder.column("doc").append_text(R"({"user": {"name": "ada"}})");
  builder.column("doc").append(cw::Value::object({{"user.name", "grace"}}));

  cw::Writer writer = cw::create(path, builder.schema(), {.compression = cw::Compression::zstd});
  writer.write(builder.finish());
  writer.finish();  // Only now does the file appear.
}

void read_events(const std::string& path) {
  cw::Reader reader = cw::open(path, {.compressed = true});
  while (std::optional<cw::Block> block = reader.next()) {
    std::span<const std::uint64_t> ids = block->column("id").values<std::uint64_t>();
    auto tags = block->column("tags").as<cw::List<std::string_view>>();  // The type is checked here, once.
    for (std::size_t row = 0; row < block->rows(); ++row) {
      const cw::Value doc = block->column("doc").at(row);  // Any type, at the price of allocating.
      std::cout << ids[row] << ' ' << doc.find("user.name")->string() << ' ' << tags[row].size() << '\n';
    }
  }
}

}  // namespace

int main() try {
  write_events("events.native");
  read_events("events.native");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
