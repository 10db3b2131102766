target_link_libraries(colwire_formats PUBLIC colwire::core)
target_sources(colwire_formats PRIVATE format.cpp option_table.cpp options.cpp settings.cpp)

add_subdirectory(input)
add_subdirectory(output)
