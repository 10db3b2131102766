find_package(benchmark REQUIRED)
find_package(CURL REQUIRED)

add_executable(colwire_bench cases.cpp checksum.cpp clickhouse.cpp dataset.cpp main.cpp)
colwire_configure(colwire_bench)
target_compile_definitions(colwire_bench PRIVATE
  COLWIRE_BENCH_QUERIES="${CMAKE_CURRENT_SOURCE_DIR}/datasets.sql"
  COLWIRE_BENCH_DATA="${CMAKE_CURRENT_BINARY_DIR}/data")
target_link_libraries(colwire_bench PRIVATE colwire::core benchmark::benchmark CURL::libcurl)

add_custom_target(run_benchmarks
  COMMAND "${PROJECT_SOURCE_DIR}/tools/clickhouse_server.py" -- $<TARGET_FILE:colwire_bench>
  DEPENDS colwire_bench
  USES_TERMINAL)
