target_sources(colwire_formats PRIVATE bad_rows.cpp block_filler.cpp column_names.cpp defaults.cpp document.cpp
  encoding.cpp head.cpp inference.cpp kept_text.cpp open.cpp preamble.cpp renaming.cpp resume.cpp
  row_binary_reader.cpp sample.cpp splitters.cpp summary_rows.cpp table_search.cpp text_ahead.cpp text_layout.cpp
  text_reader.cpp window.cpp)
