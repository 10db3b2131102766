if(NOT TARGET colwire)
  message(STATUS "Leaving out the end-to-end tests: COLWIRE_COMPONENTS does not bring the command")
  return()
endif()

add_test(NAME e2e
  COMMAND "${PROJECT_SOURCE_DIR}/tools/python" -m pytest --quiet tests/e2e --ignore tests/e2e/python
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(e2e PROPERTIES LABELS server ENVIRONMENT "COLWIRE=${PROJECT_BINARY_DIR}/colwire")

if(COLWIRE_BUILD_PYTHON)
  add_test(NAME python
    COMMAND "${PROJECT_SOURCE_DIR}/tools/python" -m pytest --quiet tests/e2e/python
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(python PROPERTIES LABELS server ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;COLWIRE=${PROJECT_BINARY_DIR}/colwire;CXX=${CMAKE_CXX_COMPILER}")
endif()
