if(NOT TARGET colwire_gateway)
  message(STATUS "Leaving out the fuzz targets: COLWIRE_COMPONENTS does not bring the command")
  return()
endif()

set(sources
  arrow_arrays.cpp blocks.cpp frames.cpp framings.cpp gateway_requests.cpp harness.cpp promises.cpp
  tcp_packets.cpp text_formats.cpp types.cpp)
set(libraries colwire_formats colwire_gateway)

if(COLWIRE_BUILD_TESTS)
  find_package(GTest REQUIRED)
  colwire_add_test(fuzz SOURCES ${sources} replay_test.cpp LIBRARIES ${libraries})
  target_compile_definitions(fuzz_test PRIVATE COLWIRE_FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
endif()

if(COLWIRE_BUILD_FUZZER)
  add_executable(colwire_fuzzer ${sources} libfuzzer.cpp)
  colwire_configure(colwire_fuzzer)
  target_link_libraries(colwire_fuzzer PRIVATE ${libraries})
  target_link_options(colwire_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
