target_sources(colwire_core PRIVATE bodies.cpp decoder.cpp encoder.cpp json.cpp names.cpp source.cpp)
