colwire_add_test(parse SOURCES parse_test.cpp short_ways_test.cpp LIBRARIES colwire::formats)
