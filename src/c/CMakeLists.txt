if(NOT CMAKE_POSITION_INDEPENDENT_CODE)
  message(STATUS "Leaving out the library for C: it needs CMAKE_POSITION_INDEPENDENT_CODE")
  return()
endif()

# The entry points, which the Python module has too.
add_library(colwire_c_objects OBJECT colwire.cpp mapping.cpp)
colwire_configure(colwire_c_objects)
target_link_libraries(colwire_c_objects PRIVATE colwire_client colwire_formats)
colwire_build_on_demand(colwire_c_objects)

add_library(colwire_c SHARED)
colwire_configure(colwire_c)
target_include_directories(colwire_c PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(colwire_c PRIVATE colwire_c_objects)
colwire_may_load_parquet(colwire_c)
colwire_limit_exports(colwire_c "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# It is never unloaded, since a thread of its own may still be stopping a query.
target_link_options(colwire_c PRIVATE "LINKER:-z,nodelete")
set_target_properties(colwire_c PROPERTIES
  OUTPUT_NAME colwire
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
colwire_build_on_demand(colwire_c)
