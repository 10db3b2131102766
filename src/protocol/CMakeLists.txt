target_sources(colwire_core PRIVATE events.cpp trailer.cpp)
