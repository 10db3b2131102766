if(NOT TARGET colwire)
  message(STATUS "Leaving out the end-to-end tests: COLWIRE_COMPONENTS does not bring the command")
  return()
endif()

# Each test is in one of the two: NAME for `make test`, or NAME_more_servers for `make test-servers`.
function(colwire_add_pytest name)
  set(pytest "${PROJECT_SOURCE_DIR}/tools/python" -m pytest --quiet ${ARGN})
  add_test(NAME ${name} COMMAND ${pytest} -m "not more_servers" WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  add_test(NAME ${name}_more_servers COMMAND ${pytest} -m more_servers WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS server)
  set_tests_properties(${name}_more_servers PROPERTIES LABELS more_servers)
  set_tests_properties(${name} ${name}_more_servers PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;COLWIRE=${PROJECT_BINARY_DIR}/colwire;CXX=${CMAKE_CXX_COMPILER}")
endfunction()

colwire_add_pytest(e2e tests/e2e --ignore tests/e2e/python)
if(COLWIRE_BUILD_PYTHON)
  colwire_add_pytest(python tests/e2e/python)
endif()

# The client and the gateway. The runs over every type are left out: the unit tests put those under the sanitizers.
# So is a bound on memory, as they keep what has been freed, and Parquet, which these builds lack.
if(COLWIRE_SANITIZE)
  add_test(NAME e2e_links WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tests/e2e"
    COMMAND "${PROJECT_SOURCE_DIR}/tools/python" -m pytest --quiet -m "not more_servers"
      -k "not (test_prints_a_result_as or test_rows_survive or is_not_in_memory or the_formats_of_arrow)"
      test_client.py test_reaching.py test_gateway.py test_gateway_forms.py test_gateway_inserts.py
      test_gateway_safety.py test_gateway_sessions.py)
  set_tests_properties(e2e_links PROPERTIES LABELS links ENVIRONMENT "COLWIRE=${PROJECT_BINARY_DIR}/colwire")
endif()
