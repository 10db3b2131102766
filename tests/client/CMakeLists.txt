colwire_add_test(client SOURCES client_test.cpp inserter_test.cpp loads_test.cpp offline_test.cpp pending_test.cpp
  pool_test.cpp
  LIBRARIES colwire_client
  LABEL server SERVERS 18.16 24.5 24.8 25.8 26.7 26.9)

if(TARGET client_test)
  add_executable(producers producers.cpp)
  colwire_configure(producers)
  target_link_libraries(producers PRIVATE colwire_client)
  set_property(TEST client_26.9 APPEND PROPERTY LABELS links)  # For the sanitizers.
endif()
