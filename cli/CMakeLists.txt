colwire_find_target(CLI11::CLI11 CLI11 REQUIRED)

# CLI11 is slow to compile, so only this folder includes it. It is optimised only a little, but not
# less: the linker would take its slow copies of the standard library's inline functions for the whole program.
add_library(colwire_arguments OBJECT
  arguments/command_line.cpp arguments/describe.cpp arguments/groups.cpp arguments/values.cpp)
target_compile_options(colwire_arguments PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(colwire_arguments PRIVATE colwire_formats CLI11::CLI11)

# All but `main`, since the Python module has the command too.
add_library(colwire_command STATIC check.cpp completions.cpp compress.cpp copy.cpp copy_table.cpp diff.cpp
  diff_sides.cpp framing.cpp input.cpp insert.cpp inspect.cpp man_page.cpp messages.cpp output.cpp program.cpp
  progress.cpp query.cpp results.cpp serve.cpp)
target_link_libraries(colwire_command PRIVATE colwire_arguments colwire_client colwire_formats colwire_gateway)

add_executable(colwire main.cpp)
target_link_libraries(colwire PRIVATE colwire_command)
colwire_may_load_parquet(colwire)
set_target_properties(colwire PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

foreach(target colwire colwire_arguments colwire_command)
  colwire_configure(${target})
  target_include_directories(${target} PRIVATE .)
endforeach()
