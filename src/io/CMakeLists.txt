target_sources(colwire_core PRIVATE files.cpp reader.cpp writer.cpp)
