// cast_routes ROUTE TYPE: converts the one column of standard input by a route that only C++ has.

#include <colwire/client.hpp>
#include <colwire/colwire.hpp>

#include <iostream>
#include <string_view>

int main(int argc, char** argv) try {
  using namespace colwire;
  if (argc != 3) return 2;
  const Block block = open("-", {.binary_types = true}).next().value();
  const Schema schema({{block.schema()[0].name, Type::parse(argv[2])}});
  BlockBuilder builder(schema);
  for (std::size_t row = 0; std::string_view(argv[1]) == "Value::to" && row < block.rows(); ++row) {
    builder.append_row({block.column(0).at(row).to(schema[0].type)});
  }
  Writer writer = create("-", schema);
  writer.write(builder.rows() != 0 ? builder.finish() : match_columns(block, schema));
  writer.finish();
  return 0;
} catch (const colwire::Error& error) {
  std::cerr << error.what() << '\n';
  return error.code() == colwire::ErrorCode::type_mismatch ? 1 : 2;
} catch (const std::exception&) {
  return 2;
}
