target_link_libraries(colwire_formats PUBLIC colwire_core PRIVATE ${CMAKE_DL_LIBS})
target_sources(colwire_formats PRIVATE format.cpp option_table.cpp options.cpp settings.cpp)

add_subdirectory(arrow_files)
add_subdirectory(input)
add_subdirectory(output)
