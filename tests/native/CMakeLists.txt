colwire_add_test(native BORROWED
  SOURCES examples_test.cpp in_place_test.cpp kernels_test.cpp property_test.cpp streams_test.cpp LIBRARIES hwy::hwy)
colwire_add_test(native_server SOURCES server_test.cpp LIBRARIES colwire_client LABEL server SERVERS 26.7 26.9)
