#include "compress/method.hpp"

namespace colwire {

std::string_view method_name(Method method) {
  switch (method) {
    case Method::none: return "NONE";
    case Method::lz4: return "LZ4";
    case Method::zstd: return "ZSTD";
    case Method::multiple: return "Multiple";
    case Method::delta: return "Delta";
    case Method::t64: return "T64";
    case Method::double_delta: return "DoubleDelta";
    case Method::gorilla: return "Gorilla";
    case Method::aes_128: return "AES_128_GCM_SIV";
    case Method::aes_256: return "AES_256_GCM_SIV";
    case Method::fpc: return "FPC";
    case Method::deflate_qpl: return "DeflateQpl";
    case Method::gcd: return "GCD";
    case Method::zstd_qpl: return "ZSTD_QPL";
    case Method::alp: return "ALP";
    case Method::sz3: return "SZ3";
    case Method::quantized: return "Quantized";
    case Method::zxc: return "ZXC";
  }
  return {};
}

}  // namespace colwire
