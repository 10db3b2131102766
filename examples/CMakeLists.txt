# Built as a user's program is: with the public headers alone. tests/e2e/test_examples.py runs them.
function(colwire_add_example name)
  add_executable(${name} ${name}.cpp)
  target_compile_options(${name} PRIVATE -Wall -Wextra -O0)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

colwire_add_example(events colwire::core)
colwire_add_example(event_loop colwire::core)
if(TARGET colwire::client)
  colwire_add_example(ingest colwire::client Threads::Threads)
  colwire_add_example(watch_query colwire::client colwire::formats Threads::Threads)
endif()
