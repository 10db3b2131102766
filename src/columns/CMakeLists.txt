target_sources(colwire_core PRIVATE block.cpp block_builder.cpp builder.cpp column.cpp column_data.cpp convert.cpp
  dictionary.cpp row_form.cpp slice.cpp take.cpp value.cpp)
