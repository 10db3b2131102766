cmake_minimum_required(VERSION 3.22)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/colwire/version.h)
file(STRINGS include/colwire/version.h version REGEX "^#define COLWIRE_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(colwire VERSION ${version} DESCRIPTION "Everything ClickHouse puts on a wire" LANGUAGES CXX)

include(cmake/options.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

foreach(component IN LISTS colwire_libraries)
  colwire_find_dependencies(${component} REQUIRED)
  colwire_add_library(${component})
endforeach()

# A line of layers.txt has a folder, the component that it belongs to, and the headers that it brings.
set(colwire_headers "")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS layers.txt)
file(STRINGS layers.txt layers REGEX "^[a-z]")
foreach(layer IN LISTS layers)
  separate_arguments(layer UNIX_COMMAND "${layer}")
  list(POP_FRONT layer folder component)
  if(component IN_LIST colwire_components)
    add_subdirectory(${folder})
    list(FILTER layer INCLUDE REGEX "^colwire/")
    list(APPEND colwire_headers ${layer})
  endif()
endforeach()

# The tests link it in any build, so that what it exports is always checked.
if(BUILD_SHARED_LIBS OR COLWIRE_BUILD_TESTS)
  colwire_add_shared_library()
endif()
foreach(component IN LISTS colwire_libraries)
  colwire_add_public_target(${component})
endforeach()

if(COLWIRE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()

if(COLWIRE_BUILD_TESTS OR COLWIRE_BUILD_FUZZER)
  add_subdirectory(fuzz)
endif()

if(COLWIRE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

colwire_group_sources_by_folder("${PROJECT_SOURCE_DIR}")

if(COLWIRE_INSTALL)
  include(cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/debian.cmake)
  endif()
endif()
