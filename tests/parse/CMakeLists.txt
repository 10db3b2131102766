colwire_add_test(parse SOURCES bad_rows_test.cpp documents_test.cpp files_test.cpp options_test.cpp parse_test.cpp
  short_ways_test.cpp LIBRARIES colwire_formats)
