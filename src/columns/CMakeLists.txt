target_sources(colwire_core PRIVATE block.cpp builder.cpp column.cpp column_data.cpp convert.cpp
  dictionary.cpp row_form.cpp slice.cpp spread.cpp take.cpp value.cpp)
