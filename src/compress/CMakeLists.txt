target_sources(colwire_core PRIVATE
  city_hash.cpp
  compressor.cpp
  decompressor.cpp
  frame_decoder.cpp
  frame_encoder.cpp
  frame_header.cpp
  frames_ahead.cpp
  method.cpp)

# By pattern, so that a new codec is only its file and its row in the table.
file(GLOB sources CONFIGURE_DEPENDS codecs/*.cpp)
target_sources(colwire_core PRIVATE ${sources})
