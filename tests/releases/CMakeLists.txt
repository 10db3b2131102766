# For tests/e2e/release_files.py.
add_executable(with_kinds with_kinds.cpp)
colwire_configure(with_kinds)
target_compile_options(with_kinds PRIVATE -O0)
target_link_libraries(with_kinds PRIVATE colwire_core)
set_target_properties(with_kinds PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
