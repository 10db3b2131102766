// The table of codecs.

#include "compress/method.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"

namespace colwire {
namespace codecs {

// Each has its own file in codecs/.
ColumnDecoder decode_alp, decode_delta, decode_double_delta, decode_fpc, decode_gcd, decode_gorilla, decode_t64;

}  // namespace codecs
namespace {

struct CodecRow {
  Method method;
  std::string_view name;
  ColumnDecoder* decode = nullptr;
  std::string_view refusal{};
};

constexpr std::string_view encrypted = "the data is encrypted; export it through its server";
constexpr std::string_view experimental = "this experimental codec is not supported";
constexpr std::string_view removed = "ClickHouse has removed this codec, and it is not supported";

constexpr auto codec_table = std::to_array<CodecRow>({
    {Method::none, "NONE"},
    {Method::lz4, "LZ4"},
    {Method::zstd, "ZSTD"},
    {Method::multiple, "Multiple"},
    {Method{0x92}, "Delta", codecs::decode_delta},
    {Method{0x93}, "T64", codecs::decode_t64},
    {Method{0x94}, "DoubleDelta", codecs::decode_double_delta},
    {Method{0x95}, "Gorilla", codecs::decode_gorilla},
    {Method{0x96}, "AES_128_GCM_SIV", nullptr, encrypted},
    {Method{0x97}, "AES_256_GCM_SIV", nullptr, encrypted},
    {Method{0x98}, "FPC", codecs::decode_fpc},
    {Method{0x99}, "DeflateQpl", nullptr, removed},
    {Method{0x9a}, "GCD", codecs::decode_gcd},
    {Method{0x9b}, "ZSTD_QPL", nullptr, removed},
    {Method{0x9c}, "ALP", codecs::decode_alp},
    {Method{0x9d}, "SZ3", nullptr, experimental},
    {Method::quantized, "Quantized"},
    {Method{0x9f}, "ZXC", nullptr, experimental},
});

CodecRow codec_row(Method method) {
  const auto* const row = std::ranges::find(codec_table, method, &CodecRow::method);
  return row != codec_table.end() ? *row : CodecRow{method, {}};
}

}  // namespace

std::string_view method_name(Method method) { return codec_row(method).name; }

ColumnDecoder& column_decoder(Method method) {
  const CodecRow row = codec_row(method);
  if (row.decode == nullptr) fail(ErrorCode::unsupported, "{}", row.refusal);
  return *row.decode;
}

}  // namespace colwire
