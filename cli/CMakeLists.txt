find_package(CLI11 REQUIRED)

add_executable(colwire check.cpp compress.cpp copy.cpp framing.cpp input.cpp insert.cpp inspect.cpp main.cpp
  messages.cpp output.cpp progress.cpp query.cpp serve.cpp)
colwire_configure(colwire)
target_compile_definitions(colwire PRIVATE COLWIRE_VERSION="${PROJECT_VERSION}")
target_link_libraries(colwire PRIVATE colwire::client colwire::formats colwire_gateway CLI11::CLI11)
set_target_properties(colwire PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Parsing the arguments takes no time to run, and much to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
