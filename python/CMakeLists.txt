# A wheel's build brings its own Python and nanobind. Any other uses those of the tests.
if(NOT SKBUILD)
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/tools/python" -c "import sys; print(sys.executable, end='')"
    OUTPUT_VARIABLE Python_EXECUTABLE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(colwire_python NB_SUPPRESS_WARNINGS
  src/arrow_input.cpp src/client.cpp src/feeds.cpp src/files.cpp src/insert.cpp src/interpreter.cpp src/module.cpp
  src/objects.cpp src/object_json.cpp src/object_scalars.cpp src/parameters.cpp src/pending.cpp src/pyarrow.cpp
  src/rows.cpp src/sequences.cpp src/tuples.cpp)
colwire_configure(colwire_python)
# The one file also holds the command and the ADBC driver, so that a wheel has one copy of the code.
target_include_directories(colwire_python PRIVATE "${PROJECT_SOURCE_DIR}/cli")
target_link_libraries(colwire_python PRIVATE colwire_c_objects colwire_command colwire_client colwire_formats)
colwire_limit_exports(colwire_python "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(colwire_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY colwire)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Not ours to lint.

if(SKBUILD)
  install(TARGETS colwire_python LIBRARY DESTINATION colwire COMPONENT wheel)
else()
  # With this folder of the build tree on PYTHONPATH, the packages can be imported as they are.
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" colwire/*.py colwire/spark pyspark_colwire)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/colwire")
  foreach(source IN LISTS sources)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${source}" "${CMAKE_CURRENT_BINARY_DIR}/${source}" SYMBOLIC)
  endforeach()
endif()
