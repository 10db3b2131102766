colwire_add_test(types SOURCES types_test.cpp)
