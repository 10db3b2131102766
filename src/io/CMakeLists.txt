target_sources(colwire_core PRIVATE files.cpp frame_streams.cpp native_files.cpp reader.cpp salvage.cpp salvage_stream.cpp writer.cpp)
target_sources(colwire_core PRIVATE compressing_sink.cpp decompressing_source.cpp stream_codec.cpp)
