target_sources(colwire_core PRIVATE cast.cpp export.cpp field.cpp import.cpp node.cpp spread.cpp stream.cpp values.cpp)
