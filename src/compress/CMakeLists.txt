target_sources(colwire_core PRIVATE
  city_hash.cpp
  decompressor.cpp
  frame_decoder.cpp
  frame_encoder.cpp
  frame_header.cpp
  method.cpp
  codecs/alp.cpp
  codecs/delta.cpp
  codecs/double_delta.cpp
  codecs/fpc.cpp
  codecs/gcd.cpp
  codecs/gorilla.cpp
  codecs/lz4.cpp
  codecs/multiple.cpp
  codecs/t64.cpp
  codecs/zstd.cpp)
