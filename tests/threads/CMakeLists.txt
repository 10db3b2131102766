colwire_add_test(threads SOURCES threads_test.cpp LIBRARIES colwire::formats)
