find_package(CURL REQUIRED)

add_executable(colwire_bench
  bare.cpp chart.cpp checksum.cpp clickhouse.cpp client_rows.cpp dataset.cpp driver.cpp growth_rows.cpp main.cpp
  measure.cpp native_rows.cpp parquet_rows.cpp
  peak_memory.cpp peers.cpp report.cpp stream_rows.cpp streams.cpp struct_rows.cpp text.cpp
  text_rows.cpp thread_rows.cpp waiting_rows.cpp)
colwire_configure(colwire_bench)
colwire_may_load_parquet(colwire_bench)
target_compile_definitions(colwire_bench PRIVATE
  COLWIRE_BENCH_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}"
  COLWIRE_BENCH_OUTPUT="${CMAKE_CURRENT_BINARY_DIR}"
  COLWIRE_COMMAND="$<TARGET_FILE:colwire>"
  COLWIRE_BENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(colwire_bench PRIVATE
  colwire_core colwire_formats colwire_client CURL::libcurl hwy::hwy
  PkgConfig::colwire_lz4 PkgConfig::colwire_zstd)

add_executable(colwire_select_one select_one.cpp)
colwire_configure(colwire_select_one)
target_link_libraries(colwire_select_one PRIVATE colwire_client)
add_dependencies(colwire_bench colwire_select_one)

add_custom_target(run_benchmarks
  COMMAND "${PROJECT_SOURCE_DIR}/tools/clickhouse_server.py" --version 26.7 -- $<TARGET_FILE:colwire_bench>
  DEPENDS colwire colwire_bench
  USES_TERMINAL)
