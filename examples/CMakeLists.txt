# Built as a user's program is: with the public headers alone.
add_executable(example_events events.cpp)
target_link_libraries(example_events PRIVATE colwire::core)

add_test(NAME example_events COMMAND example_events)
set_tests_properties(example_events PROPERTIES LABELS example PASS_REGULAR_EXPRESSION "^1 ada 2\n2 grace 0\n$")
