target_link_libraries(colwire_formats PUBLIC colwire_core PRIVATE ${CMAKE_DL_LIBS})
target_sources(colwire_formats PRIVATE format.cpp option_table.cpp options.cpp settings.cpp)

# By pattern, so that a new format is only its file and its row in the table.
file(GLOB sources CONFIGURE_DEPENDS input/*.cpp output/*.cpp)
target_sources(colwire_formats PRIVATE ${sources})

add_subdirectory(arrow_files)
