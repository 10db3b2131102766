colwire_add_test(threads BORROWED SOURCES text_test.cpp threads_test.cpp LIBRARIES colwire_formats)
