target_sources(colwire_client PRIVATE
  assignments.cpp client.cpp complete.cpp curl_transfer.cpp description.cpp dial.cpp digest.cpp far_days.cpp hosts.cpp
  http_channel.cpp http_connection.cpp http_form.cpp http_native.cpp http_raw.cpp
  http_response.cpp http_server.cpp http_settings.cpp
  http_text.cpp insert_target.cpp job.cpp kept_state.cpp match_columns.cpp parameter_text.cpp parameters.cpp parting.cpp
  pending.cpp pool.cpp quoting.cpp run.cpp script.cpp statement.cpp tcp_connection.cpp tcp_events.cpp tcp_link.cpp url.cpp
  verdict.cpp watch.cpp)
target_link_libraries(colwire_client PUBLIC colwire_core PRIVATE colwire_formats)
