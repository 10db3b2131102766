target_sources(colwire_core PRIVATE export.cpp field.cpp import.cpp natural.cpp node.cpp shape.cpp stream.cpp
  strings.cpp values.cpp)
