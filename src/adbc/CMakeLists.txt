if(NOT TARGET colwire_c)
  return()
endif()

# adbc.h is the system's, or comes with the Python package adbc-driver-manager. Only a build that needs the tests' Python
# anyway asks that one, which would install itself.
set(needs_driver TRUE)
if(SKBUILD)
  set(python "${Python_EXECUTABLE}")
elseif(COLWIRE_BUILD_PYTHON OR (COLWIRE_BUILD_TESTS AND COLWIRE_SANITIZE AND NOT COLWIRE_BUILD_FUZZER))
  set(python "${PROJECT_SOURCE_DIR}/tools/python")
else()
  set(python python3)
  set(needs_driver FALSE)
endif()
execute_process(OUTPUT_VARIABLE package OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND "${python}" -c
  "import importlib.util as u; s = u.find_spec('adbc_driver_manager'); s and print(*s.submodule_search_locations)")
find_path(COLWIRE_ADBC_INCLUDE_DIR arrow-adbc/adbc.h HINTS ${package} DOC "The folder that has arrow-adbc/adbc.h")

if(COLWIRE_ADBC_INCLUDE_DIR)
  target_sources(colwire_c_objects PRIVATE connection.cpp driver.cpp ingest.cpp literal.cpp metadata.cpp
    operation.cpp options.cpp parameters.cpp placeholders.cpp runs.cpp statement.cpp status.cpp streams.cpp)
  target_include_directories(colwire_c_objects SYSTEM PRIVATE "${COLWIRE_ADBC_INCLUDE_DIR}")
elseif(needs_driver)
  message(FATAL_ERROR "Could not find arrow-adbc/adbc.h: install adbc-driver-manager, or set COLWIRE_ADBC_INCLUDE_DIR")
else()
  message(STATUS "Leaving out the ADBC driver: there is no arrow-adbc/adbc.h; see docs/adbc.md")
endif()
