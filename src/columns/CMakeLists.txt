target_sources(colwire_core PRIVATE access.cpp append_value.cpp block.cpp builder.cpp column.cpp column_data.cpp
  concatenate.cpp dictionary.cpp holding.cpp row_form.cpp shapes.cpp slice.cpp spread.cpp take.cpp value.cpp)
