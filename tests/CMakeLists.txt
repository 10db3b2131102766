find_package(GTest REQUIRED)

add_custom_target(unit_tests)  # All that the sanitizers run, and so all that they have to build.

# One program for each folder. `LABEL server` marks those that need a ClickHouse, and `SERVERS` runs the
# program once beside each of these versions.
function(colwire_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "SOURCES;LIBRARIES;SERVERS")
  foreach(library IN LISTS arg_LIBRARIES)
    if(library MATCHES "^colwire::" AND NOT TARGET ${library})
      message(STATUS "Leaving out ${name}_test: COLWIRE_COMPONENTS does not bring ${library}")
      return()
    endif()
  endforeach()
  if(NOT arg_LABEL)
    set(arg_LABEL unit)
  endif()
  add_executable(${name}_test ${arg_SOURCES})
  colwire_configure(${name}_test)
  # The library is tested as optimised; optimising the tests themselves would only slow the build.
  target_compile_options(${name}_test PRIVATE -O0)
  target_include_directories(${name}_test PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_definitions(${name}_test PRIVATE COLWIRE_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  target_link_libraries(${name}_test PRIVATE colwire::core GTest::gtest_main ${arg_LIBRARIES})
  foreach(version IN LISTS arg_SERVERS)
    add_test(NAME ${name}_${version} COMMAND "${PROJECT_SOURCE_DIR}/tools/clickhouse_server.py" --version ${version} --
      $<TARGET_FILE:${name}_test> --gtest_brief=1)
    set_tests_properties(${name}_${version} PROPERTIES LABELS ${arg_LABEL})
  endforeach()
  if(NOT arg_SERVERS)
    add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES LABELS ${arg_LABEL})
  endif()
  if(arg_LABEL STREQUAL unit)
    add_dependencies(unit_tests ${name}_test)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
