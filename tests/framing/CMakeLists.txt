colwire_add_test(framing SOURCES framing_test.cpp LIBRARIES hwy::hwy)
