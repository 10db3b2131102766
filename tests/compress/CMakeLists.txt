colwire_add_test(compress SOURCES codecs_test.cpp frames_test.cpp)
