colwire_find_target(Boost::headers Boost 1.74 REQUIRED)

# The program holds the page. /NAME serves each script, and /play the page itself.
set(PAGE_FILES "")
foreach(name play.html dom.js framing.js play.js query_history.js result_table.js run_view.js)
  file(READ page/${name} content)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  if(name STREQUAL "play.html")
    set(served [["/play", "text/html; charset=UTF-8"]])
  else()
    set(served "\"/${name}\", \"text/javascript; charset=UTF-8\"")
  endif()
  string(APPEND PAGE_FILES "\n    PageFile{${served}, R\"page(${content})page\"},")
endforeach()
configure_file(page.hpp.in "${PROJECT_BINARY_DIR}/generated/gateway/page.hpp" @ONLY)

# Only the command links it.
add_library(colwire_gateway STATIC
  access_log.cpp external_tables.cpp failure.cpp form.cpp format_defaults.cpp format_settings.cpp gateway.cpp http.cpp
  insert.cpp metrics.cpp origins.cpp pacer.cpp progress_lines.cpp request.cpp response.cpp response_body.cpp
  response_headers.cpp server.cpp session.cpp sessions.cpp socket.cpp spool.cpp sql.cpp upstream.cpp)
colwire_configure(colwire_gateway)
target_include_directories(colwire_gateway PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_link_libraries(colwire_gateway PUBLIC colwire_client
  PRIVATE colwire_formats Boost::headers PkgConfig::colwire_re2)
