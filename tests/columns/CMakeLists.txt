colwire_add_test(columns SOURCES columns_test.cpp states_test.cpp)
