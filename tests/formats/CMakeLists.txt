colwire_add_test(formats_output SOURCES output_test.cpp LIBRARIES colwire_formats hwy::hwy)
colwire_add_test(formats_options SOURCES options_test.cpp LIBRARIES colwire_formats)
colwire_add_test(formats_trailer SOURCES trailer_test.cpp LIBRARIES colwire_formats)
