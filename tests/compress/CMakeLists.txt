colwire_add_test(compress SOURCES frames_test.cpp)
