target_sources(colwire_formats PRIVATE binary_rows.cpp create.cpp json_document.cpp lines.cpp pretty.cpp row_printer.cpp
  row_sink.cpp shared_printing.cpp terminal_text.cpp)
