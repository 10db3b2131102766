if(NOT CMAKE_POSITION_INDEPENDENT_CODE AND NOT BUILD_SHARED_LIBS)
  message(STATUS "Leaving out the library for C: it needs CMAKE_POSITION_INDEPENDENT_CODE")
  return()
endif()

add_library(colwire_c SHARED colwire.cpp mapping.cpp)
colwire_configure(colwire_c)
target_compile_definitions(colwire_c PRIVATE COLWIRE_VERSION="${PROJECT_VERSION}")
target_include_directories(colwire_c PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(colwire_c PRIVATE colwire::client colwire::formats)
colwire_may_load_parquet(colwire_c)
# It is never unloaded, since a thread of its own may still be stopping a query.
target_link_options(colwire_c PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete")
set_target_properties(colwire_c PROPERTIES
  OUTPUT_NAME colwire
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
if(NOT PROJECT_IS_TOP_LEVEL AND NOT COLWIRE_INSTALL)
  set_target_properties(colwire_c PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
