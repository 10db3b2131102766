colwire_add_test(io SOURCES compressed_files_test.cpp)
