target_sources(colwire_formats PRIVATE block_filler.cpp column_names.cpp defaults.cpp head.cpp inference.cpp open.cpp row_binary_reader.cpp sample.cpp splitters.cpp
  summary_rows.cpp text_layout.cpp text_reader.cpp window.cpp)
