target_sources(colwire_formats PRIVATE create.cpp json_document.cpp lines.cpp row_sink.cpp binary_rows.cpp)
