colwire_add_test(cast SOURCES cast_test.cpp)

# For tests/e2e/python/test_cast.py.
if(TARGET colwire_client)
  add_executable(cast_routes cast_routes.cpp)
  colwire_configure(cast_routes)
  target_compile_options(cast_routes PRIVATE -O0)
  target_link_libraries(cast_routes PRIVATE colwire_client)
  set_target_properties(cast_routes PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endif()
