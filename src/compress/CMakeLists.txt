target_sources(colwire_core PRIVATE
  city_hash.cpp
  decompressor.cpp
  frame_decoder.cpp
  frame_encoder.cpp
  frame_header.cpp
  method.cpp
  codecs/lz4.cpp
  codecs/zstd.cpp)
