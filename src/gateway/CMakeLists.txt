colwire_find_target(Boost::headers Boost 1.74 REQUIRED)

file(READ play.html PLAY_HTML)
file(READ play.js PLAY_SCRIPT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS play.html play.js)
configure_file(page.hpp.in "${PROJECT_BINARY_DIR}/generated/gateway/page.hpp" @ONLY)

# Only the command links it.
add_library(colwire_gateway STATIC
  access_log.cpp external_tables.cpp failure.cpp form.cpp format_settings.cpp gateway.cpp http.cpp insert.cpp
  metrics.cpp origins.cpp pacer.cpp request.cpp response.cpp response_body.cpp server.cpp socket.cpp sql.cpp upstream.cpp)
colwire_configure(colwire_gateway)
target_include_directories(colwire_gateway PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(colwire_gateway PUBLIC colwire::client
  PRIVATE colwire::formats Boost::headers PkgConfig::colwire_re2)
