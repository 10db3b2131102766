cmake_minimum_required(VERSION 3.22)
project(colwire VERSION 0.1.0 DESCRIPTION "Everything ClickHouse puts on a wire" LANGUAGES CXX)

option(COLWIRE_BUILD_TESTS "Build the tests" OFF)
option(COLWIRE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(COLWIRE_BUILD_PYTHON "Build the Python module; it needs CMAKE_POSITION_INDEPENDENT_CODE" OFF)
set(COLWIRE_SANITIZE "" CACHE STRING "What to give -fsanitize, such as address,undefined")

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

colwire_add_library(core)
target_link_libraries(colwire_core PRIVATE PkgConfig::lz4 PkgConfig::zstd ZLIB::ZLIB hwy::hwy cctz::cctz)

# The layers, in order: each includes only those before it.
foreach(layer base simd types states columns print parse compress native protocol framing io formats arrow client gateway)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(cli)

if(COLWIRE_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(COLWIRE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()

if(COLWIRE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

colwire_group_sources_by_folder("${PROJECT_SOURCE_DIR}")
