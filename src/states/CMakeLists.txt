target_sources(colwire_core PRIVATE combinators.cpp functions.cpp scanner.cpp shape.cpp versions.cpp walker.cpp)
