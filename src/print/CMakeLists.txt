target_sources(colwire_core PRIVATE composites.cpp joiner.cpp json_text.cpp object.cpp printer.cpp scalars.cpp strings.cpp
  value_text.cpp)
