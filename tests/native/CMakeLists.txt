colwire_add_test(native SOURCES examples_test.cpp kernels_test.cpp property_test.cpp streams_test.cpp LIBRARIES hwy::hwy)
