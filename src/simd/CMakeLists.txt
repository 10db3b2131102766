target_sources(colwire_core PRIVATE base64.cpp checks.cpp strings.cpp utf8.cpp escape.cpp join.cpp)
