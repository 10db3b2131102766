target_sources(colwire_formats PRIVATE file_reader.cpp file_writer.cpp int96.cpp library.cpp reader.cpp repack.cpp writer.cpp)
set_property(TARGET colwire_formats APPEND PROPERTY COMPILE_DEFINITIONS
  COLWIRE_PARQUET_LIBRARY="libcolwire_parquet.so.${colwire_soversion}")
