colwire_find_target(CLI11::CLI11 CLI11 REQUIRED)

# CLI11 is slow to compile, so only this folder includes it. It is optimised only a little, but not
# less: the linker would take its slow copies of the standard library's inline functions for the whole program.
add_library(colwire_arguments OBJECT
  arguments/command_line.cpp arguments/describe.cpp arguments/groups.cpp arguments/values.cpp)
target_compile_options(colwire_arguments PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_link_libraries(colwire_arguments PRIVATE colwire::formats CLI11::CLI11)

add_executable(colwire check.cpp completions.cpp compress.cpp copy.cpp copy_table.cpp framing.cpp input.cpp insert.cpp
  inspect.cpp main.cpp man_page.cpp messages.cpp output.cpp progress.cpp query.cpp results.cpp serve.cpp)
target_sources(colwire PRIVATE diff/columns.cpp diff/comparison.cpp diff/diff.cpp diff/encoding.cpp diff/sides.cpp
  diff/sorted_rows.cpp)
target_link_libraries(colwire PRIVATE colwire_arguments colwire::client colwire::formats colwire_gateway)
colwire_may_load_parquet(colwire)
set_target_properties(colwire PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

foreach(target colwire colwire_arguments)
  colwire_configure(${target})
  target_include_directories(${target} PRIVATE .)
  target_compile_definitions(${target} PRIVATE COLWIRE_VERSION="${PROJECT_VERSION}")
endforeach()
