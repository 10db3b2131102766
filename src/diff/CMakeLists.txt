target_sources(colwire_core PRIVATE columns.cpp comparison.cpp diff.cpp encoding.cpp sorted_rows.cpp)
