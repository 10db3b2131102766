colwire_add_test(arrow SOURCES arrow_test.cpp untrusted_test.cpp LIBRARIES colwire_formats)
