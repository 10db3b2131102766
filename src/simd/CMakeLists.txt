target_sources(colwire_core PRIVATE base64.cpp escape.cpp)
