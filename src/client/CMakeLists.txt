colwire_find_target(Boost::headers Boost 1.74 REQUIRED)

target_sources(colwire_client PRIVATE
  assignments.cpp client.cpp description.cpp far_days.cpp http_channel.cpp http_connection.cpp http_native.cpp
  http_response.cpp http_settings.cpp http_text.cpp insert_target.cpp job.cpp kept_state.cpp match_columns.cpp
  parameter_text.cpp parameters.cpp pool.cpp quoting.cpp socket.cpp statement.cpp tcp_connection.cpp url.cpp)
target_link_libraries(colwire_client PUBLIC colwire::core PRIVATE colwire::formats $<BUILD_INTERFACE:Boost::headers>)
