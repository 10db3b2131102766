target_sources(colwire_core PRIVATE arguments.cpp combinators.cpp functions.cpp scanner.cpp shape.cpp versions.cpp walker.cpp)
