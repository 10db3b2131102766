target_sources(colwire_core PRIVATE
  compressing_sink.cpp counted_source.cpp decompressing_source.cpp files.cpp frame_streams.cpp deflater.cpp mapped_file.cpp
  native_files.cpp native_source.cpp reader.cpp salvage.cpp salvage_stream.cpp stream_codec.cpp writer.cpp)
