target_sources(colwire_core PRIVATE base64.cpp checks.cpp strings.cpp escape.cpp join.cpp)
