# For tests/e2e/release_files.py.
add_executable(with_kinds with_kinds.cpp)
colwire_configure(with_kinds)
target_compile_options(with_kinds PRIVATE -O0)
target_link_libraries(with_kinds PRIVATE colwire_core)
set_target_properties(with_kinds PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

# For tests/e2e/python/test_releases.py. It links the shared library, and so checks what that exports.
if(TARGET colwire::client)
  add_executable(library_0.1.0 0.1.0/library.cpp)
  colwire_configure(library_0.1.0)
  target_compile_options(library_0.1.0 PRIVATE -O0)
  target_link_libraries(library_0.1.0 PRIVATE colwire_cpp)
  set_target_properties(library_0.1.0 PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endif()
