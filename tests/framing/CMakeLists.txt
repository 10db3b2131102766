colwire_add_test(framing SOURCES base64_test.cpp framing_test.cpp trailer_test.cpp LIBRARIES hwy::hwy)
