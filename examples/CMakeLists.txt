# Built as a user's program is: with the public headers and the shared library. tests/e2e/test_examples.py runs them.
function(colwire_add_example name)
  add_executable(${name} ${name}.cpp)
  target_compile_options(${name} PRIVATE -Wall -Wextra -O0)
  target_link_libraries(${name} PRIVATE colwire_cpp Threads::Threads)
endfunction()

colwire_add_example(events)
colwire_add_example(event_loop)
if(TARGET colwire::client)
  colwire_add_example(ingest)
  colwire_add_example(watch_query)
endif()
