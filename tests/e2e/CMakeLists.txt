add_test(NAME e2e
  COMMAND "${PROJECT_SOURCE_DIR}/tools/python" -m pytest --quiet tests/e2e
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(e2e PROPERTIES LABELS server ENVIRONMENT "COLWIRE=${PROJECT_BINARY_DIR}/colwire")
